"""Reading what the last run published."""

from beltwise.errors import BeltwiseError
from beltwise.site import Site
from beltwise.warehouse.store import Connection, connect


def open_published(site: Site) -> Connection:
    """Open the published tables read-only, whatever an analyst is doing with warehouse.duckdb.

    Use it in a `with` block: while it is open, this process sees no newer run.
    """
    if not site.snapshot.exists():
        raise BeltwiseError(f"{site.root} has no results yet. `beltwise run` makes them.")
    return connect(site.snapshot, read_only=True)


def published_tables(published: Connection) -> set[str]:
    """Names of the tables that exist. dbt's are absent until `transform` has run once."""
    return {name for (name,) in published.execute("show tables").fetchall()}
