"""The steps and their dependencies, declared once for `beltwise run` and the DAG."""

from dataclasses import dataclass
from fnmatch import fnmatch


@dataclass(frozen=True)
class Step:
    name: str
    purpose: str
    needs: tuple[str, ...] = ()
    """Steps whose tables it reads. If one of them fails to write, this one is blocked."""
    after: tuple[str, ...] = ()
    """Steps that it waits for but can do without."""
    tables: tuple[str, ...] = ()
    """Patterns for the tables that it writes to the store."""
    reads_warehouse: bool = False
    """The earlier steps' results are published before it starts."""


INGEST = Step(
    "ingest",
    "Read new and changed files from the inbox.",
    tables=("ingested_files", "rejected_rows", "idler_features", "idlers"),
)
TRANSFORM = Step("transform", "Build throughput and wear rates with dbt.", needs=("ingest",))

STEPS = (
    INGEST,
    TRANSFORM,
    Step(
        "train",
        "Compare wear models, register the best, and predict every conveyor's rate.",
        needs=("transform",),
        tables=("wear_model_*", "wear_predictions", "wear_anomalies"),
    ),
    Step(
        "forecast",
        "Forecast each belt's life, and plan its replacement.",
        needs=("transform",),
        after=("train",),
        tables=("belt_forecast*", "replacement_plan"),
    ),
    Step(
        "score",
        "Raise idler alarms, and diagnose new recordings.",
        needs=("ingest",),
        tables=("idler_*",),
    ),
    Step(
        "report",
        "Write the morning report and the work list.",
        after=("forecast", "score"),
        reads_warehouse=True,
    ),
)
STEP_BY_NAME = {step.name: step for step in STEPS}


def writer_of(table: str, *, built_by_dbt: bool) -> Step | None:
    """The step that writes `table`, or None for tables such as `runs` that no one step does."""
    if built_by_dbt:
        return TRANSFORM
    return next((step for step in STEPS if any(fnmatch(table, p) for p in step.tables)), None)
