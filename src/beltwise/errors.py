"""Errors whose message is written for the user and shown without a traceback."""


class BeltwiseError(Exception):
    """Something failed, for a reason that the message gives in full."""

    exit_status = 1


class UsageError(BeltwiseError):
    """The command line or site.toml is wrong."""

    exit_status = 2


class RefusedFile(BeltwiseError):
    """A whole input file cannot be read."""

    exit_status = 3


class TrackingError(BeltwiseError):
    """MLflow could not be reached, or did not take what was logged."""
