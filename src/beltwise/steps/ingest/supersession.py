"""Mark the rows that a newer file repeats or replaces.

The marks follow from the loaded files and their order alone. So any sequence of runs ends as
one run would, and forgetting a file brings back what it had replaced.
"""

import pyarrow as pa

from beltwise.steps.ingest.lineage import trace_lineage
from beltwise.steps.ingest.movements import supersede_movements
from beltwise.steps.ingest.resemblance import Survey
from beltwise.warehouse.store import Connection, read_sql, transaction

_REGISTER_IDS = {"conveyors": "conveyor_id", "idlers": "idler_id"}
_VERDICT = ("file_id", "survey_number", "section", "superseded", "superseded_by")


def reconcile(store: Connection) -> None:
    """Bring the marks up to date for each kind whose files have changed."""
    kinds = store.execute("select distinct kind from raw.files where not is_reconciled").fetchall()
    for (kind,) in kinds:
        with transaction(store):
            if kind == "thickness":
                _supersede_surveys(store)
            elif kind == "movements":
                supersede_movements(store)
            elif kind in _REGISTER_IDS:
                _supersede_register(store, kind)
            else:
                store.execute(read_sql(f"ingest/supersede_{kind}"))
            _count_superseded(store, kind)


def _count_superseded(store: Connection, kind: str) -> None:
    table, n_rows = ("surveys", "sum(n_readings)") if kind == "thickness" else (kind, "count(*)")
    store.execute(
        f"create or replace temp table superseded_rows as select file_id, {n_rows} as n_rows "
        f"from raw.{table} where superseded is not null group by file_id"
    )
    store.execute("set variable kind = ?", [kind])
    store.execute(read_sql("ingest/finish_reconciling"))


def _supersede_register(store: Connection, kind: str) -> None:
    store.execute(
        "create or replace temp table register as "
        f"select rowid as row_id, file_id, upper({_REGISTER_IDS[kind]}) as id_key from raw.{kind}"
    )
    replaced = read_sql("ingest/replaced_in_register")
    store.execute(f"update raw.{kind} set superseded = if(rowid in ({replaced}), 'replaced', null)")


def _supersede_surveys(store: Connection) -> None:
    surveys = [Survey(*row) for row in store.execute(read_sql("ingest/surveys")).fetchall()]
    if not surveys:
        return
    trace_lineage(surveys)
    verdicts = {name: [getattr(survey, name) for survey in surveys] for name in _VERDICT}
    store.register("verdicts", pa.table(verdicts))
    store.execute(read_sql("ingest/supersede_surveys"))
    store.unregister("verdicts")
