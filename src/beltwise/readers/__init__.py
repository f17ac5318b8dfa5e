"""Turn the files that sites keep into tables in Beltwise's columns and units."""

from beltwise.readers.files import read_file, settings_key
from beltwise.readers.result import FileReading, ReadingWarning, row_schema

__all__ = ["FileReading", "ReadingWarning", "read_file", "row_schema", "settings_key"]
