"""`runs`: what each step of each run did."""

from dataclasses import astuple, dataclass
from datetime import date, datetime
from typing import Literal

from beltwise.warehouse.store import Connection, transaction

_COLUMNS = "run_id, step, as_of, status, started_at, duration_s, summary, error, input_problems"


@dataclass(frozen=True)
class StepRecord:
    run_id: str
    step: str
    as_of: date
    status: Literal["ok", "skipped", "failed", "blocked"]
    started_at: datetime
    duration_s: float | None = None
    summary: str | None = None
    error: str | None = None
    input_problems: int = 0

    @property
    def wrote_tables(self) -> bool:
        return self.summary is not None

    @property
    def message(self) -> str:
        return " ".join(part for part in (self.summary, self.error) if part)


def record_step(store: Connection, record: StepRecord) -> None:
    with transaction(store):
        store.execute("delete from runs where run_id = ? and step = ?", astuple(record)[:2])
        store.execute(
            f"insert into runs ({_COLUMNS}, sequence_number) "
            "select ?, ?, ?, ?, ?, ?, ?, ?, ?, coalesce(max(sequence_number), 0) + 1 from runs",
            astuple(record),
        )


def step_records(connection: Connection) -> list[StepRecord]:
    """Every step that has run, oldest first."""
    rows = connection.execute(f"select {_COLUMNS} from runs order by sequence_number").fetchall()
    return [StepRecord(*row) for row in rows]


def forget_runs_after(store: Connection, as_of: date) -> None:
    store.execute("delete from runs where as_of > ?", [as_of])
