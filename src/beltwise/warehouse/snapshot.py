"""Writing warehouse.duckdb.

The tables are copied into a closed snapshot, and a copy of that is renamed into place. So a
reader sees one whole run or the next, and nothing that a reader does can hold up a run.
"""

import os
import shutil
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from beltwise.site import Site
from beltwise.warehouse.store import Connection, identifier, literal, read_sql, transaction


@dataclass(frozen=True)
class Relation:
    """A table or view to be published."""

    database: str
    name: str
    comment: str | None
    column_comments: dict[str, str | None]

    @property
    def built_by_dbt(self) -> bool:
        return self.database == "marts"


def publishable(store: Connection) -> list[Relation]:
    rows = store.execute(read_sql("publish/relations")).fetchall()
    return [
        Relation(database, name, comment, dict(zip(columns, comments, strict=True)))
        for database, name, comment, columns, comments in rows
    ]


def write_snapshot(
    site: Site, store: Connection, relations: Collection[Relation], stale: Mapping[str, str]
) -> None:
    """Make the snapshot afresh. `stale` gives the reason for each table that is out of date."""
    with _replacing(site.snapshot, site) as draft:
        _copy_relations(store, draft, relations, stale)


def amend_snapshot(site: Site, store: Connection, relations: Collection[Relation]) -> None:
    """Replace a few tables of the snapshot, which costs far less than making it again."""
    with _replacing(site.snapshot, site) as draft:
        shutil.copyfile(site.snapshot, draft)
        _copy_relations(store, draft, relations, stale={})


def release_snapshot(site: Site) -> None:
    with _replacing(site.warehouse, site) as draft:
        shutil.copyfile(site.snapshot, draft)
        draft.chmod(0o444)
        # Left by someone who wrote to the old file; DuckDB would try it on the new one.
        site.warehouse.with_name(site.warehouse.name + ".wal").unlink(missing_ok=True)


@contextmanager
def _replacing(target: Path, site: Site) -> Iterator[Path]:
    draft = site.state / "draft.duckdb"

    def discard() -> None:
        for leftover in site.state.glob(draft.name + "*"):
            leftover.unlink()

    discard()
    try:
        yield draft
        with draft.open("rb") as written:
            os.fsync(written.fileno())
        draft.replace(target)
    finally:
        discard()


def _copy_relations(
    store: Connection, draft: Path, relations: Collection[Relation], stale: Mapping[str, str]
) -> None:
    store.execute(f"attach {literal(draft)} as draft (storage_version 'v1.0.0')")
    with transaction(store):
        for relation in relations:
            store.execute(";".join(_copy_statements(relation, stale.get(relation.name))))
    # Detaching would hide a failed checkpoint, and leave rows behind in the log.
    store.execute("checkpoint draft; detach draft")


def _copy_statements(relation: Relation, stale_reason: str | None) -> Iterator[str]:
    name = identifier(relation.name)
    source = f"{identifier(relation.database)}.main.{name}"
    warning = f"STALE: {stale_reason} " if stale_reason else ""
    yield f"create or replace table draft.{name} as from {source}"
    yield f"comment on table draft.{name} is {literal(warning + (relation.comment or ''))}"
    for column, comment in relation.column_comments.items():
        if comment:
            yield f"comment on column draft.{name}.{identifier(column)} is {literal(comment)}"
