"""Load the files that are new, or were last read with other settings."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from importlib.metadata import version as release

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from beltwise.errors import RefusedFile
from beltwise.progress import track
from beltwise.readers import FileReading, settings_key
from beltwise.readers.kinds import KINDS
from beltwise.site import Site
from beltwise.steps.ingest.archive import archive_folder
from beltwise.steps.ingest.reading import Read, read_versions
from beltwise.warehouse import ledger
from beltwise.warehouse.ledger import FileVersion
from beltwise.warehouse.store import Connection, append_rows, read_sql, transaction

# A commit costs far more than a small file, so files share one. None is ever split over two.
_ROWS_PER_COMMIT = 250_000


def load_files(site: Site, store: Connection) -> list[FileVersion]:
    """Return the files that were read, each with its outcome."""
    # A new release may read what an old one refused or misread.
    keys = {kind: f"{release('beltwise')} {settings_key(kind, site.settings)}" for kind in KINDS}
    archive = archive_folder(site)
    due = [
        version
        for version in ledger.file_versions(store)
        if version.status != "forgotten"
        and version.settings_key != keys[version.kind]
        and (archive / version.content_hash).exists()
    ]
    reads = track(read_versions(due, archive, site.settings), "Reading files", len(due))
    done = []
    for group in _groups(reads):
        read_before = [version for version, _ in group if version.status == "loaded"]
        versions = [_with_outcome(version, result, keys) for version, result in group]
        readings = [(v, result) for v, result in group if isinstance(result, FileReading)]
        with transaction(store):
            ledger.delete_contents(store, read_before)
            ledger.save_versions(store, versions)
            _write_contents(store, readings, site.settings.timezone)
        done += versions
    return done


def _groups(reads: Iterable[Read]) -> Iterator[list[Read]]:
    group, rows = [], 0
    for version, result in reads:
        group.append((version, result))
        rows += result.rows_read if isinstance(result, FileReading) else 0
        if rows >= _ROWS_PER_COMMIT:
            yield group
            group, rows = [], 0
    if group:
        yield group


def _with_outcome(
    version: FileVersion, result: FileReading | RefusedFile, keys: dict[str, str]
) -> FileVersion:
    key = keys[version.kind]
    if isinstance(result, RefusedFile):
        return replace(version.unread("refused"), settings_key=key, reason=str(result))
    return replace(
        version.unread("loaded"),
        settings_key=key,
        rows_read=result.rows_read,
        rows_rejected=len(result.rejected),
        notes="\n".join(result.notes) or None,
    )


def _write_contents(
    store: Connection, readings: Sequence[tuple[FileVersion, FileReading]], timezone: str
) -> None:
    for kind in dict.fromkeys(version.kind for version, _ in readings):
        rows = _stacked({v.file_id: reading.rows for v, reading in readings if v.kind == kind})
        _write_rows(store, kind, rows, timezone)
    if rejected := {v.file_id: read.rejected for v, read in readings if len(read.rejected)}:
        renamed = _stacked(rejected).rename_columns({"column": "column_name"})
        append_rows(store, "raw.rejected_rows", renamed)
    warnings = [
        {"file_id": version.file_id, **vars(warning)}
        for version, reading in readings
        for warning in reading.warnings
    ]
    append_rows(store, "raw.reading_warnings", pa.Table.from_pylist(warnings))


def _stacked(tables: dict[int, pa.Table]) -> pa.Table:
    """One table, with the `file_id` of each row."""
    file_ids = np.repeat(np.array(list(tables), np.int32), [len(t) for t in tables.values()])
    stacked = pa.concat_tables(tables.values())
    # DuckDB pays for each chunk that it scans.
    stacked = stacked.combine_chunks() if len(tables) > 10 else stacked
    return stacked.append_column("file_id", pa.array(file_ids))


def _write_rows(store: Connection, kind: str, rows: pa.Table, timezone: str) -> None:
    if kind == "thickness":
        store.register("readings", rows.append_column("row_order", pa.arange(0, len(rows))))
        store.execute(read_sql("ingest/insert_thickness"))
        store.unregister("readings")
        return
    if kind == "movements":
        rows = _with_site_times(rows.drop_columns(["source", "destination"]), timezone)
    append_rows(store, f"raw.{kind}", rows.drop_columns("source_cell"))


def _with_site_times(movements: pa.Table, timezone: str) -> pa.Table:
    for name in ("start_time", "end_time"):
        local = pc.local_timestamp(movements[name].cast(pa.timestamp("us", timezone)))
        movements = movements.rename_columns({name: f"{name}_utc"}).append_column(name, local)
    return movements
