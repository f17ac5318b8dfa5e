"""Analysts' queries of the published tables: their own, and the ready ones under sql/queries."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import duckdb

from beltwise.errors import UsageError
from beltwise.site import bundled
from beltwise.warehouse.store import Connection, literal

_ONE_WORD = re.compile(r"[\w-]+")


@dataclass(frozen=True)
class ReadyQuery:
    name: str
    sql: str

    @property
    def question(self) -> str:
        """What it answers, from the comment on its first line."""
        return self.sql.splitlines()[0].removeprefix("--").strip()


def ready_queries() -> dict[str, ReadyQuery]:
    files = sorted((bundled("sql") / "queries").glob("*.sql"))
    return {file.stem: ReadyQuery(file.stem, file.read_text(encoding="utf-8")) for file in files}


def resolve(query: str) -> str:
    """The SQL that `query` stands for: a ready query's if it is a name, otherwise itself."""
    if not _ONE_WORD.fullmatch(query.strip()):
        return query
    ready = ready_queries()
    name = query.strip().lower().replace("-", "_")
    if name not in ready:
        raise UsageError(
            f"{query!r} is neither SQL nor a ready query. The ready ones: {', '.join(ready)}."
        )
    return ready[name].sql


def single_query(published: Connection, sql: str) -> str:
    """`sql` without its closing semicolon, if it is one statement that only reads."""
    kinds = [statement.type.name for statement in published.extract_statements(sql)]
    if len(kinds) != 1:
        raise UsageError(f"Give one query; this has {len(kinds)} statements.")
    # A PIVOT is parsed as MULTI.
    if kinds[0] not in ("SELECT", "MULTI"):
        raise UsageError("Only queries that read are run, such as SELECT, DESCRIBE and SUMMARIZE.")
    encoded = sql.encode()
    starts = [start for start, kind in duckdb.tokenize(sql) if kind.name != "comment"]
    return encoded[: starts[-1]].decode() if encoded.startswith(b";", starts[-1]) else sql


def forbid_files(published: Connection, but: Path | None) -> None:
    """Even a SELECT on a read-only connection can hold a COPY that writes over a file."""
    if but:
        published.execute(f"set allowed_paths = [{literal(but)}]")
    published.execute("set enable_external_access = false")


@contextmanager
def query_errors() -> Iterator[None]:
    try:
        yield
    except duckdb.IOException as error:
        raise OSError(str(error)) from None
    except duckdb.Error as error:
        raise UsageError(str(error).strip()) from None


def cautions(published: Connection, sql: str) -> list[str]:
    """Why the answer to `sql` should not be taken as the site's state today."""
    words = set(re.findall(r"\w+", sql.lower()))
    stale = published.execute("select table_name, reason from table_freshness where is_stale")
    found = [f"{table} is stale: {reason}" for table, reason in stale.fetchall() if table in words]
    if published.execute("from site_info where simulated").fetchall():
        found.append("This site's data is simulated.")
    return found
