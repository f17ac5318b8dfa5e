"""`beltwise sql`."""

from __future__ import annotations

import argparse
import os
import sys
from pathlib import Path
from typing import TYPE_CHECKING, TextIO

from beltwise.errors import UsageError
from beltwise.report.plain_text import table_lines, write_csv
from beltwise.site import Site

if TYPE_CHECKING:
    from duckdb import DuckDBPyRelation

_FORMATS = ("table", "csv", "parquet")
_NUMERIC_TYPES = ("int", "integer", "float", "double", "decimal")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("site", metavar="SITE", help="the site's folder")
    parser.add_argument(
        "query",
        metavar="QUERY",
        nargs="?",
        help="SQL, the name of a ready query, or - to read SQL from standard input; "
        "without it, the ready queries are listed",
    )
    parser.add_argument(
        "--format",
        choices=_FORMATS,
        help="default: what the name of the output file ends in, or a table",
    )
    parser.add_argument("-o", "--output", type=Path, metavar="FILE", help="write here")


def run(args: argparse.Namespace) -> int:
    from beltwise.warehouse import queries
    from beltwise.warehouse.published import open_published

    site = Site.open(args.site)
    if args.query is None:
        listed = [(query.name, query.question) for query in queries.ready_queries().values()]
        print(*table_lines(("query", "question"), listed, (False, False)), sep="\n")
        return 0
    file_format = _choose_format(args.format, args.output)
    sql = queries.resolve(sys.stdin.read() if args.query == "-" else args.query)
    target = _outside_site_data(args.output, site) if args.output else None
    with open_published(site) as published, queries.query_errors():
        sql = queries.single_query(published, sql)
        queries.forbid_files(published, but=_draft_of(target) if target else None)
        for caution in queries.cautions(published, sql):
            print(f"beltwise: {caution}", file=sys.stderr)
        if target:
            _save(published.sql(sql), file_format, target)
        else:
            _write_text(published.sql(sql), file_format, sys.stdout)
    return 0


def _choose_format(asked: str | None, output: Path | None) -> str:
    if output is None:
        if asked == "parquet":
            raise UsageError("Parquet needs a file: add --output FILE.parquet.")
        return asked or "table"
    chosen = asked or output.suffix.lower().removeprefix(".")
    if chosen not in _FORMATS:
        raise UsageError(f"Name the output .csv or .parquet, not {output.name}, or add --format.")
    return chosen


def _outside_site_data(output: Path, site: Site) -> Path:
    target = output.expanduser().resolve()
    kept = (site.inbox, site.state, site.mlflow, site.history, site.warehouse, site.settings_file)
    if any(target.is_relative_to(path.resolve()) for path in kept):
        raise UsageError(f"{output} is among the site's own data. Write the result elsewhere.")
    if not target.parent.is_dir() or (target.exists() and not target.is_file()):
        raise UsageError(f"{output} is not a file in a folder that exists.")
    return target


def _draft_of(target: Path) -> Path:
    return target.with_name(f".beltwise-{os.getpid()}.draft")


def _save(result: DuckDBPyRelation, file_format: str, target: Path) -> None:
    """A query that fails half-way leaves an earlier file of that name as it was."""
    draft = _draft_of(target)
    try:
        if file_format == "parquet":
            result.write_parquet(str(draft))
        else:
            with draft.open("w", encoding="utf-8", newline="") as file:
                _write_text(result, file_format, file)
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)


def _write_text(result: DuckDBPyRelation, file_format: str, file: TextIO) -> None:
    as_text = result.project("columns(*)::varchar")
    if file_format == "csv":
        write_csv(file, result.columns, as_text.iter_rows())
        return
    numeric = [column_type.id.endswith(_NUMERIC_TYPES) for column_type in result.types]
    rows = as_text.fetchall()
    file.writelines(line + "\n" for line in table_lines(result.columns, rows, numeric))
    file.write(f"({len(rows):,} {'row' if len(rows) == 1 else 'rows'})\n")
