"""The ingest step: from the inbox to the `raw` schema."""

import logging
from collections.abc import Callable
from datetime import date

from beltwise.errors import UsageError
from beltwise.site import Site
from beltwise.steps.result import StepResult


def run(site: Site, as_of: date) -> StepResult:
    """Load every file whatever its dates; it is the later steps that stop at `as_of`."""
    halves = [
        _attempt("tables", lambda: _ingest_tables(site)),
        _attempt("vibration", lambda: _ingest_batches(site, as_of)),
    ]
    _record_findings(site)
    return StepResult(
        "; ".join(half.summary for half in halves if half.summary) or "no new files",
        input_problems=sum(half.input_problems for half in halves),
        failure="; ".join(half.failure for half in halves if half.failure) or None,
    )


def _attempt(what: str, half: Callable[[], StepResult]) -> StepResult:
    """Belts and idlers are separate branches, so a crash in one half must not stop the other."""
    try:
        return half()
    except UsageError:
        raise
    except Exception as error:
        logging.getLogger(__name__).exception("Ingesting %s failed", what)
        return StepResult("", failure=f"ingesting {what} failed: {error}")


# The imports wait, since the workers that read files and the vibration half import this package.
def _ingest_tables(site: Site) -> StepResult:
    from beltwise.steps.ingest.tables import ingest_tables

    return ingest_tables(site)


def _ingest_batches(site: Site, as_of: date) -> StepResult:
    from beltwise.steps.vibration import ingest_vibration

    done = ingest_vibration(site, as_of)
    return StepResult(done.summary, input_problems=done.input_problems)


def _record_findings(site: Site) -> None:
    from beltwise.steps.ingest.findings import record_findings
    from beltwise.warehouse.store import open_store

    with open_store(site) as store:
        record_findings(store)
