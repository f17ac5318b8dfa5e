"""A run cut into tasks for a scheduler. Each holds the site only while it works."""

from __future__ import annotations

from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING
from zoneinfo import ZoneInfo

from beltwise.errors import BeltwiseError
from beltwise.pipeline.graph import STEP_BY_NAME
from beltwise.pipeline.lock import hold_site
from beltwise.pipeline.replay import site_for
from beltwise.pipeline.runner import Run, finish_run, reporting_failure, run_step
from beltwise.site import Site
from beltwise.warehouse.run_log import StepRecord

if TYPE_CHECKING:
    from beltwise.steps.vibration.shards import Shard


def scheduled_run(folder: Path, moment: datetime, run_id: str) -> Run:
    """The run whose as-of date is the site's date at `moment`."""
    site = Site.open(folder)
    as_of = moment.astimezone(ZoneInfo(site.settings.timezone)).date()
    return Run(site_for(site, as_of), as_of, run_id)


def list_shards(run: Run) -> list[Shard]:
    """Vibration work to share out. A single shard is left to `ingest`, which does what is left."""
    from beltwise.steps.vibration.shards import pending_shards

    if run.site.replay_of:
        return []
    with hold_site(run.site, f"Airflow run {run.run_id}"):
        shards = pending_shards(run.site)
    return shards if len(shards) > 1 else []


def extract(folder: Path, shard: Shard) -> int:
    """Work out one shard's features into shared storage, on any machine and with no lock."""
    from beltwise.steps.vibration.shards import extract_shard

    return extract_shard(Site.open(folder), shard)


def step_task(run: Run, name: str) -> StepRecord:
    with hold_site(run.site, f"Airflow run {run.run_id}, {name}"):
        record = run_step(run, STEP_BY_NAME[name])
    if record.status == "failed":
        raise BeltwiseError(record.message)
    return record


def closing_task(run: Run) -> dict[str, str]:
    """Publish and notify, whatever happened before. Returns why each step failed."""
    with reporting_failure(run), hold_site(run.site, f"Airflow run {run.run_id}, publish"):
        return finish_run(run, expected=STEP_BY_NAME)
