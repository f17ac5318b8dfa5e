"""Bytes to text."""

import io
from collections.abc import Callable
from typing import TextIO

from charset_normalizer import from_bytes

from beltwise.errors import RefusedFile

NOT_TEXT = "it is not text in UTF-8, UTF-16 or Windows-1252"


def text_opener(data: bytes) -> Callable[[], TextIO]:
    """Gives streams that decode as they are read, with every kind of line end as a newline."""
    # Tables are not prose. Judged on more than a byte, UTF-8's `≤3` loses to Windows' `â‰¤3`.
    encodings = ["utf_8", "utf_16", "cp1252"]
    match = from_bytes(data, cp_isolation=encodings, steps=1, chunk_size=1, threshold=10).best()
    if match is None:
        raise RefusedFile(NOT_TEXT)
    encoding = match.encoding.replace("utf_8", "utf_8_sig")
    return lambda: io.TextIOWrapper(io.BytesIO(data), encoding)


def open_text(data: bytes) -> TextIO:
    return text_opener(data)()
