"""Write the pages that come from the code's own descriptions: `make docs`."""

import tempfile
from pathlib import Path

from beltwise.cli.main import main
from beltwise.settings.reference import tables
from beltwise.site import Site
from beltwise.warehouse.published import open_published

DOCS = Path(__file__).parent

_SETTINGS_HEAD = """# Settings

`site.toml` sits in the site's folder. The file and every key in it are optional, and an unknown
key is an error. `beltwise init` writes one with each key commented out. `make docs` generates
this page.
"""
_TABLES_HEAD = """# Tables

These are in the default schema of `warehouse.duckdb`, and the same descriptions are the
database's comments. `mt` is megatonnes. Times are site time unless marked UTC. A value that does
not exist is NULL, never NaN. `make docs` generates this page.
"""


def settings_page() -> str:
    lines = [_SETTINGS_HEAD]
    for table in tables():
        lines += [f"## `[{table.name}]`" if table.name else "## Top level", ""]
        lines += [table.description, "", "| Key | Default | Meaning |", "|---|---|---|"]
        for key in table.keys:
            default = f"`{key.default}`" if key.default else "unset"
            lines.append(f"| `{key.name}` | {default} | {_cell(key.description)} |")
        lines.append("")
    return "\n".join(lines)


def tables_page(site: Site) -> str:
    """Describe the warehouse of `site`, whose last run must have gone through every step."""
    with open_published(site) as published:
        described = published.execute(
            "select table_name, t.comment, list((column_name, data_type, c.comment) "
            "order by column_index) from duckdb_tables() as t "
            "join duckdb_columns() as c using (table_oid, table_name) "
            "group by all order by table_name"
        ).fetchall()
    lines = [_TABLES_HEAD, ", ".join(f"[{name}](#{name})" for name, *_ in described), ""]
    for name, comment, columns in described:
        lines += [
            f"## {name}",
            "",
            _cell(comment),
            "",
            "| Column | Type | Meaning |",
            "|---|---|---|",
        ]
        lines += [
            f"| `{column}` | {kind.lower()} | {_cell(text)} |" for column, kind, text in columns
        ]
        lines.append("")
    return "\n".join(lines)


def _cell(text: str) -> str:
    return " ".join(text.split()).replace("|", "\\|").replace("<", "&lt;")


if __name__ == "__main__":
    (DOCS / "settings.md").write_text(settings_page(), encoding="utf-8")
    with tempfile.TemporaryDirectory() as folder:
        if main(["init", folder]) or main(["run", folder]):
            raise SystemExit("An empty site did not run.")
        (DOCS / "tables.md").write_text(tables_page(Site.open(folder)), encoding="utf-8")
