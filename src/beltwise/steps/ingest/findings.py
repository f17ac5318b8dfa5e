"""What ingest has to tell people, drawn afresh from the ledger."""

from beltwise.warehouse.issues import replace_issues
from beltwise.warehouse.store import Connection, read_sql, transaction


def record_findings(store: Connection) -> None:
    issues = store.sql(read_sql("ingest/findings")).to_arrow_table()
    with transaction(store):
        replace_issues(store, "ingest", issues)


def count_problems(store: Connection) -> int:
    """Table files that stand refused, plus unreadable rows of those still in the inbox."""
    [(problems,)] = store.execute(
        "select coalesce(sum(if(status = 'refused', 1, if(in_inbox, rows_rejected, 0))), 0) "
        "from ingested_files where kind is distinct from 'vibration'"
    ).fetchall()
    return int(problems)
