"""Bytes to text."""

import io
from collections.abc import Callable
from typing import TextIO

from charset_normalizer import from_bytes

from beltwise.errors import RefusedFile

NOT_TEXT = "it is not text in UTF-8, UTF-16 or Windows-1252"


def text_opener(data: bytes) -> Callable[[], TextIO]:
    """Gives streams that decode as they are read, with every kind of line end as a newline."""
    # Tables are mostly digits and punctuation, which the default threshold takes for noise.
    match = from_bytes(data, cp_isolation=["utf_8", "utf_16", "cp1252"], threshold=10).best()
    if match is None:
        raise RefusedFile(NOT_TEXT)
    encoding = match.encoding
    return lambda: io.TextIOWrapper(io.BytesIO(data), encoding)


def open_text(data: bytes) -> TextIO:
    return text_opener(data)()
