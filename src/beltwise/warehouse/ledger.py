"""The ledger: every version of every table file, and what became of it."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from typing import Any

import pyarrow as pa

from beltwise.warehouse.store import Connection, append_rows


@dataclass(frozen=True)
class FileVersion:
    """One distinct content in one kind's folder: a row of `raw.files`."""

    file_id: int
    kind: str
    content_hash: str
    first_path: str
    path: str
    size_bytes: int
    modified_ns: int
    arrival: int
    arrived_at: datetime
    status: str = "waiting"
    reason: str | None = None
    notes: str | None = None
    settings_key: str | None = None
    rows_read: int = 0
    rows_rejected: int = 0
    rows_superseded: int = 0
    was_ever_loaded: bool = False
    is_reconciled: bool = False

    def unread(self, status: str) -> FileVersion:
        """This version with a new status, and without all that came of reading it."""
        return replace(
            self,
            status=status,
            reason=None,
            notes=None,
            settings_key=None,
            rows_read=0,
            rows_rejected=0,
            rows_superseded=0,
            is_reconciled=False,
        )


def file_versions(store: Connection) -> list[FileVersion]:
    """Every version, oldest first."""
    rows = store.execute("from raw.files order by modified_ns, arrival").fetchall()
    return [FileVersion(*row) for row in rows]


def save_versions(store: Connection, versions: Sequence[FileVersion]) -> None:
    _delete(store, "raw.files", [version.file_id for version in versions])
    append_rows(store, "raw.files", as_table(versions))


def delete_contents(store: Connection, versions: Collection[FileVersion]) -> None:
    """Delete everything that was read from these files."""
    for kind in {version.kind for version in versions}:
        file_ids = [version.file_id for version in versions if version.kind == kind]
        surveys = ["surveys"] if kind == "thickness" else []
        for table in (kind, *surveys, "rejected_rows", "reading_warnings"):
            _delete(store, f"raw.{table}", file_ids)
        _delete(store, "private.excluded_rows", file_ids)


def as_table(records: Collection[Any]) -> pa.Table:
    """A table with a row for each dataclass instance."""
    return pa.Table.from_pylist([vars(record) for record in records])


def _delete(store: Connection, table: str, file_ids: Sequence[int]) -> None:
    if file_ids:
        # Written out, the ids let DuckDB skip every block that holds none of them.
        store.execute(f"delete from {table} where file_id in ({', '.join(map(str, file_ids))})")
