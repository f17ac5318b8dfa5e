"""The one error that the models raise on purpose."""


class DataError(ValueError):
    """The data cannot support what was asked; the message says why in plain words."""
