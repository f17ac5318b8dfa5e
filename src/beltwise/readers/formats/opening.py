"""Tell a file's format from its content, and open it as sheets."""

from collections.abc import Iterator
from contextlib import contextmanager

import pyarrow as pa

from beltwise.errors import RefusedFile
from beltwise.readers.formats.delimited import DelimitedText
from beltwise.readers.formats.workbooks import open_workbook
from beltwise.readers.sheets import Sheet
from beltwise.readers.vocabulary import Vocabulary
from beltwise.settings import Settings
from beltwise.text import NOT_TEXT

_WORKBOOK_SIGNATURES = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_NOT_TABLES = {
    (b"%pdf",): "it is a PDF; ask for the workbook that it was printed from",
    (b"\x89png", b"\xff\xd8\xff", b"gif8"): "it is a picture",
    (b"\x1f\x8b", b"7z\xbc", b"rar!"): "it is an archive; unpack it",
    (b"<?xml", b"<html", b"<!doctype", b"<table", b"mime-version"): (
        "it is a web page or XML; open it in a spreadsheet and save it as xlsx"
    ),
}


@contextmanager
def refusing(name: str) -> Iterator[None]:
    """Whatever goes wrong with the file inside is a refusal that names it."""
    try:
        yield
    except RefusedFile as error:
        raise RefusedFile(f"{name}: {error}") from None
    except UnicodeError:
        raise RefusedFile(f"{name}: {NOT_TEXT}") from None
    except (pa.ArrowException, OSError, OverflowError) as error:
        raise RefusedFile(f"{name}: it is damaged or incomplete ({error})") from None


def open_sheets(data: bytes, vocabulary: Vocabulary, settings: Settings) -> list[Sheet]:
    if data.startswith(_WORKBOOK_SIGNATURES):
        summed = any(column.name == "tonnes" for column in vocabulary.kind.columns)
        return open_workbook(data, settings.reading, repeat_numbers=not summed)
    if data.startswith(b"PAR1"):
        from beltwise.readers.formats.parquet import ParquetTable

        return [ParquetTable(data, settings.reading)]
    opening = data[:200].removeprefix(b"\xef\xbb\xbf").lstrip().lower()
    for signatures, reason in _NOT_TABLES.items():
        if opening.startswith(signatures):
            raise RefusedFile(reason)
    return [DelimitedText(data, vocabulary.meaning)]
