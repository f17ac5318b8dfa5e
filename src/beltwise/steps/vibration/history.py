"""Keeping the warehouse to recent recordings, and older months as Parquet files beside it."""

from datetime import date
from pathlib import Path

from beltwise.site import Site
from beltwise.steps.vibration.drafts import replacing
from beltwise.warehouse.store import Connection, literal, read_sql


def set_window(store: Connection, site: Site, as_of: date) -> None:
    """Say which recordings count, and which of those are published."""
    limits = site.settings.vibration
    store.execute(
        read_sql("vibration/set_window"),
        [as_of, limits.published_days, limits.published_recordings],
    )


def export_history(
    store: Connection, site: Site, table: str, source: str, watched: str | None = None
) -> None:
    """Write each month of `source` before the published ones, unless it is there unchanged.

    A month has changed if its rows in `watched` have, a narrower relation that decides it.
    """
    sql = read_sql("vibration/month_checksums").replace("private.recordings", watched or source)
    wanted = dict(store.execute(sql).fetchall())
    written = dict(
        store.execute(
            "select first_day, checksum from private.history_months where table_name = ?", [table]
        ).fetchall()
    )
    for month in sorted(wanted.keys() | written.keys()):
        path, checksum = site.history / table / f"{month:%Y-%m}.parquet", wanted.get(month)
        if checksum == written.get(month) and path.exists():
            continue
        # Until the file is right, its month stays listed with a checksum that nothing matches.
        _note(store, table, month, "being written")
        if checksum:
            _write_month(store, source, month, path)
        else:
            path.unlink(missing_ok=True)
        _note(store, table, month, checksum)


def _note(store: Connection, table: str, month: date, checksum: str | None) -> None:
    if checksum:
        sql = "insert or replace into private.history_months values (?, ?, ?)"
        store.execute(sql, [table, month, checksum])
    else:
        sql = "delete from private.history_months where table_name = ? and first_day = ?"
        store.execute(sql, [table, month])


def _write_month(store: Connection, source: str, month: date, path: Path) -> None:
    rows = f"from {source} where recorded_at >= $1 and recorded_at < $1 + interval 1 month"
    with replacing(path) as draft:
        store.execute(f"copy ({rows}) to {literal(draft)} (format parquet, codec zstd)", [month])
