"""The private database: opening it, keeping its schema current, and writing frames to it."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

import duckdb

from beltwise.errors import UsageError
from beltwise.site import Site, bundled

if TYPE_CHECKING:
    import pandas as pd
    import pyarrow as pa

Connection = duckdb.DuckDBPyConnection


def connect(
    path: Path | None = None, *, read_only: bool = False, for_1x_clients: bool = False
) -> Connection:
    """Open a DuckDB file, or an empty database in memory, that never reaches for the network."""
    config: dict[str, str | bool | int | float | list[str]] = {
        "autoinstall_known_extensions": False,
        # Otherwise a missing table would resolve to a Python variable of the same name.
        "python_enable_replacements": False,
    }
    if for_1x_clients:
        config["storage_compatibility_version"] = "v1.0.0"
    connection = duckdb.connect(path or ":memory:", read_only=read_only, config=config)
    connection.execute("set TimeZone = 'UTC'; set enable_progress_bar = false")
    return connection


def identifier(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


def literal(text: str | Path) -> str:
    """Quote text for the statements that take no parameters, such as ATTACH and COMMENT."""
    return "'" + str(text).replace("'", "''") + "'"


@cache
def read_sql(name: str) -> str:
    """The text of sql/NAME.sql."""
    return (bundled("sql") / f"{name}.sql").read_text(encoding="utf-8")


@contextmanager
def open_store(site: Site) -> Iterator[Connection]:
    """Open the store for writing, with dbt's output attached read-only as `marts`."""
    site.state.mkdir(parents=True, exist_ok=True)
    if not site.store.exists():
        _create(site.store)
    with connect(site.store) as store:
        _migrate(store)
        if site.marts.exists():
            store.execute(f"attach {literal(site.marts)} as marts (read_only)")
        yield store


@contextmanager
def transaction(store: Connection) -> Iterator[None]:
    store.begin()
    try:
        yield
    except BaseException:
        store.rollback()
        raise
    store.commit()


def append_rows(store: Connection, table: str, rows: pd.DataFrame | pa.Table) -> None:
    """Insert by column name. NaN and infinity become NULL."""
    if len(rows) == 0:
        return
    store.register("incoming_rows", rows)
    described = store.execute("describe incoming_rows").fetchall()
    columns = ", ".join(_finite(name, sql_type) for name, sql_type, *_ in described)
    store.execute(f"insert into {table} by name select {columns} from incoming_rows")
    store.unregister("incoming_rows")


def replace_rows(store: Connection, table: str, rows: pd.DataFrame | pa.Table) -> None:
    """Empty `table` and fill it. Call it inside a transaction."""
    store.execute(f"delete from {table}")
    append_rows(store, table, rows)


def refuse_newer_store(site: Site) -> None:
    """Raise, having changed nothing, if a later release wrote this site."""
    if site.store.exists():
        with connect(site.store, read_only=True) as store:
            _pending_migrations(store)


def _finite(name: str, sql_type: str) -> str:
    column = identifier(name)
    if sql_type in ("DOUBLE", "FLOAT"):
        return f"case when isfinite({column}) then {column} end as {column}"
    return column


def _create(path: Path) -> None:
    # Made aside, since a kill or a full disk can leave half a header that never opens.
    draft = path.with_name("new-" + path.name)
    for leftover in path.parent.glob(draft.name + "*"):
        leftover.unlink()
    with connect(draft) as store:
        store.execute("create schema private")
        store.execute("create table private.schema_version as select 0 as version")
    draft.replace(path)


def _pending_migrations(store: Connection) -> list[Path]:
    [(stored,)] = store.execute("select version from private.schema_version").fetchall()
    migrations = sorted((bundled("sql") / "migrations").glob("[0-9]*"))
    if stored > len(migrations):
        raise UsageError(
            f"This site was written by a newer Beltwise (stored format {stored}; this release "
            f"reads up to {len(migrations)}). Nothing was changed. Upgrade Beltwise to run it."
        )
    return migrations[stored:]


def _migrate(store: Connection) -> None:
    for migration in _pending_migrations(store):
        with transaction(store):
            for script in sorted(migration.glob("*.sql")):
                store.execute(script.read_text(encoding="utf-8"))
            store.execute(f"update private.schema_version set version = {int(migration.name)}")
