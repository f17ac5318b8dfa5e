"""Turn the files that sites keep into tables in Beltwise's columns and units."""

from beltwise.readers.files import read_file, settings_key
from beltwise.readers.result import FileReading, ReadingWarning, row_schema
from beltwise.readers.vocabulary import check_column_mapping

__all__ = [
    "FileReading",
    "ReadingWarning",
    "check_column_mapping",
    "read_file",
    "row_schema",
    "settings_key",
]
