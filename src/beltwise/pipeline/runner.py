"""Running steps. The command calls these in order; the DAG calls one in each task."""

import importlib
import time
import traceback
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from datetime import date

from beltwise.errors import BeltwiseError, UsageError
from beltwise.pipeline.graph import INGEST, STEP_BY_NAME, STEPS, Step
from beltwise.pipeline.housekeeping import prune_old_files
from beltwise.pipeline.lock import hold_site
from beltwise.pipeline.notify import notify, notify_crash
from beltwise.pipeline.publishing import publish, publish_run_log
from beltwise.pipeline.replay import start_replay
from beltwise.readers import check_column_mapping
from beltwise.site import Site
from beltwise.steps.result import StepResult
from beltwise.tracking.location import follow_moved_site
from beltwise.warehouse.run_log import StepRecord, record_step, step_records
from beltwise.warehouse.store import open_store


@dataclass(frozen=True)
class Run:
    site: Site
    as_of: date
    run_id: str


def run_steps(
    run: Run, names: Collection[str], on_step: Callable[[StepRecord], None]
) -> list[StepRecord]:
    """Run the named steps in the graph's order, and publish whatever ran."""
    # A wrong [columns] table is a fault in the settings, not a step that failed.
    check_column_mapping(run.site.settings)
    records = []
    with reporting_failure(run), hold_site(run.site, "beltwise run"):
        for step in STEPS:
            if step.name in names:
                records.append(run_step(run, step))
                on_step(records[-1])
        finish_run(run)
    return records


@contextmanager
def reporting_failure(run: Run) -> Iterator[None]:
    """Tell people of a failure outside any step, such as a disk too full to log or publish."""
    try:
        yield
    except UsageError:
        raise
    except Exception as error:
        message = f"{_describe(error)} The warehouse is as it was last published."
        notify_crash(run.site, run.as_of, message)
        raise BeltwiseError(message) from error


def run_step(run: Run, step: Step) -> StepRecord:
    """Run one step and log it. Its failure is returned, not raised. The caller holds the site."""
    site = run.site
    if site.replay_of and (step is INGEST or not site.store.exists()):
        start_replay(site, run.as_of)
    follow_moved_site(site)
    if step.reads_warehouse:
        publish(site)
    # Logged as a failure first, which is what stands if the process is killed.
    record = StepRecord(
        run.run_id,
        step.name,
        run.as_of,
        "failed",
        site.now().replace(microsecond=0),
        error="It was interrupted.",
    )
    with open_store(site) as store:
        record_step(store, record)
        unwritten = [
            earlier.step
            for earlier in step_records(store)
            if earlier.run_id == run.run_id
            and earlier.step in step.needs
            and not earlier.wrote_tables
        ]
    if unwritten:
        reason = f"It needs {unwritten[0]}, which did not finish."
        record = replace(record, status="blocked", duration_s=0.0, error=reason)
    else:
        record = _attempt(run, step, record)
    with open_store(site) as store:
        record_step(store, record)
    return record


def finish_run(run: Run, expected: Collection[str] = ()) -> dict[str, str]:
    """Publish, send the news and tidy. The caller holds the site.

    Returns why each step failed, counting the `expected` steps that never started.
    """
    with open_store(run.site) as store:
        records = [record for record in step_records(store) if record.run_id == run.run_id]
    started = {record.step for record in records}
    failures = {name: "It did not start." for name in expected if name not in started}
    failures |= {record.step: record.message for record in records if record.status == "failed"}
    if records and STEP_BY_NAME[records[-1].step].reads_warehouse:
        publish_run_log(run.site)
    else:
        publish(run.site)
    notify(run.site, run.as_of, failures)
    prune_old_files(run.site)
    return failures


def _attempt(run: Run, step: Step, started: StepRecord) -> StepRecord:
    clock = time.perf_counter()
    try:
        result: StepResult = importlib.import_module(f"beltwise.steps.{step.name}").run(
            run.site, run.as_of
        )
    except Exception as error:
        explanation = _describe(error) + _keep_traceback(run, step, error)
        return replace(started, duration_s=time.perf_counter() - clock, error=explanation)
    return replace(
        started,
        status="failed" if result.failure else "skipped" if result.skipped else "ok",
        duration_s=time.perf_counter() - clock,
        summary=result.summary,
        error=result.failure,
        input_problems=result.input_problems,
    )


def _describe(error: Exception) -> str:
    return str(error) if isinstance(error, BeltwiseError) else f"{type(error).__name__}: {error}"


def _keep_traceback(run: Run, step: Step, error: Exception) -> str:
    """Save the traceback of an error that nobody foresaw, and say where."""
    if isinstance(error, BeltwiseError | OSError):
        return ""
    log = run.site.logs / f"{run.as_of}-{step.name}.log"
    log.parent.mkdir(parents=True, exist_ok=True)
    log.write_text("".join(traceback.format_exception(error)), encoding="utf-8")
    return f" (details in {log.relative_to(run.site.root)})"
