"""Read one file of any kind and format."""

import csv
import io
import json
from datetime import UTC, date, datetime
from zoneinfo import ZoneInfo

import pyarrow as pa

from beltwise.readers.kinds import KINDS, Kind
from beltwise.readers.result import REJECTED_SCHEMA, FileReading, row_schema
from beltwise.settings import Settings


def settings_key(kind: Kind | str, settings: Settings) -> str:
    name = kind if isinstance(kind, str) else kind.name
    return json.dumps([settings.timezone, settings.date_order, settings.columns.get(name)])


def read_file(kind: Kind | str, name: str, data: bytes, settings: Settings) -> FileReading:
    kind = KINDS[kind] if isinstance(kind, str) else kind

    def utc(text: str) -> datetime:
        time = datetime.fromisoformat(text)
        time = time if time.tzinfo else time.replace(tzinfo=ZoneInfo(settings.timezone))
        return time.astimezone(UTC).replace(tzinfo=None)

    def route(text: str) -> str:
        return ",".join(part.strip() for part in text.upper().split(",") if part.strip())

    parsers = {"number": float, "date": date.fromisoformat, "time": utc, "list": route}
    rows = [
        {c.name: parsers.get(c.type, str)(row[c.name]) for c in kind.columns if row.get(c.name)}
        | {"source_line": line, "is_bound": False, "measure": "cover"}
        for line, row in enumerate(csv.DictReader(io.StringIO(data.decode())), 2)
    ]
    return FileReading(pa.Table.from_pylist(rows, row_schema(kind)), REJECTED_SCHEMA.empty_table())
