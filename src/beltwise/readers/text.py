"""Bytes to text."""

import io
from typing import TextIO

from charset_normalizer import from_bytes

from beltwise.errors import RefusedFile


def open_text(data: bytes) -> TextIO:
    """Decode as it is read, with every kind of line end as a newline."""
    # Tables are mostly digits and punctuation, which the default threshold takes for noise.
    match = from_bytes(data, cp_isolation=["utf_8", "utf_16", "cp1252"], threshold=10).best()
    if match is None:
        raise RefusedFile("it is not text in UTF-8, UTF-16 or Windows-1252")
    return io.TextIOWrapper(io.BytesIO(data), match.encoding)
