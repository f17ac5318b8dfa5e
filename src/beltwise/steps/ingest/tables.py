"""Ingest of every kind of input but vibration."""

from beltwise.site import Site
from beltwise.steps.ingest.arrivals import enter_arrivals
from beltwise.steps.ingest.findings import count_problems
from beltwise.steps.ingest.loading import load_files
from beltwise.steps.ingest.supersession import reconcile
from beltwise.steps.result import StepResult
from beltwise.warehouse.store import open_store


def ingest_tables(site: Site) -> StepResult:
    with open_store(site) as store:
        enter_arrivals(site, store)
        loaded = [version for version in load_files(site, store) if version.status == "loaded"]
        reconcile(store)
        [(n_refused, n_waiting)] = store.execute(
            "select count(*) filter (status = 'refused'), count(*) filter (status = 'waiting') "
            "from ingested_files where kind is distinct from 'vibration'"
        ).fetchall()
        counts = [
            (len(loaded), "file", "loaded"),
            (sum(version.rows_read for version in loaded), "row", "read"),
            (sum(version.rows_rejected for version in loaded), "row", "unreadable"),
            (n_refused, "file", "refused"),
            (n_waiting, "file", "still being copied"),
        ]
        summary = ", ".join(f"{n:,} {noun}{'s' * (n > 1)} {what}" for n, noun, what in counts if n)
        return StepResult(summary, input_problems=count_problems(store))
