"""The nightly run of the site in `BELTWISE_SITE`, built from the same graph as `beltwise run`."""

import os
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any

from airflow.sdk import DAG, CronTriggerTimetable, TriggerRule, get_current_context, task
from airflow.sdk.exceptions import AirflowFailException, AirflowSkipException

from beltwise.errors import UsageError
from beltwise.pipeline import tasks
from beltwise.pipeline.graph import INGEST, STEPS
from beltwise.pipeline.runner import Run
from beltwise.site import Site

if "BELTWISE_SITE" not in os.environ:
    raise UsageError("Set BELTWISE_SITE to the site's folder in Airflow's environment.")
site = Site.open(os.environ["BELTWISE_SITE"])
folder: Path = site.root
schedule = site.settings.schedule


def this_run() -> Run:
    dag_run = get_current_context()["dag_run"]
    # A run triggered by hand may have no logical date.
    return tasks.scheduled_run(folder, dag_run.logical_date or dag_run.run_after, dag_run.run_id)


@task
def list_vibration_shards() -> list[Any]:
    return tasks.list_shards(this_run())


@task
def extract_features(shard: Any) -> int:
    return tasks.extract(folder, shard)


# Every step starts whatever befell the earlier ones, and logs for itself that it was blocked.
@task(trigger_rule=TriggerRule.ALL_DONE)
def run_step(name: str) -> str:
    record = tasks.step_task(this_run(), name)
    if record.status == "blocked":
        raise AirflowSkipException(record.message)
    return record.message


@task(trigger_rule=TriggerRule.ALL_DONE)
def publish() -> None:
    # As the last task, this decides whether Airflow shows the run as failed.
    if failures := tasks.closing_task(this_run()):
        raise AirflowFailException(f"Published, but these steps failed: {failures}")


with DAG(
    "beltwise_nightly",
    doc_md=__doc__,
    schedule=CronTriggerTimetable(
        f"{schedule.at.minute} {schedule.at.hour} * * *", timezone=site.settings.timezone
    ),
    start_date=datetime(2000, 1, 1, tzinfo=UTC),
    catchup=False,
    max_active_runs=1,
    default_args={
        "retries": schedule.retries,
        "retry_delay": timedelta(seconds=schedule.retry_delay_s),
        "execution_timeout": timedelta(minutes=schedule.task_timeout_minutes),
    },
) as dag:
    steps = {s.name: run_step.override(task_id=s.name, doc=s.purpose)(s.name) for s in STEPS}
    for step in STEPS:
        for earlier in (*step.needs, *step.after):
            steps[earlier] >> steps[step.name]
    extract_features.expand(shard=list_vibration_shards()) >> steps[INGEST.name]
    steps[STEPS[-1].name] >> publish()
