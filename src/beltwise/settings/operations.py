"""Settings for running unattended: the schedule, tracking and notifications."""

from datetime import time
from typing import Literal

from pydantic import Field, field_validator

from beltwise_ml.settings import Section

EventKind = Literal["failed_run", "refused_file", "new_alarm", "order_due"]


class ScheduleSettings(Section):
    """The nightly Airflow DAG, and how long runs wait for each other."""

    at: time = Field(time(2), description="When the nightly run starts, in site time.")
    retries: int = Field(2, ge=0, description="Further tries of a task that failed.")
    retry_delay_s: int = Field(300, ge=0, description="Pause between tries.")
    task_timeout_minutes: int = Field(120, ge=1, description="A longer task is stopped.")
    lock_wait_s: float = Field(
        3600, ge=0, description="How long a run waits for another that holds the site."
    )
    keep_logs_days: int = Field(60, ge=1, description="Older logs and replays are deleted.")

    @field_validator("at")
    @classmethod
    def _in_site_time(cls, at: time) -> time:
        if at.tzinfo:
            raise ValueError("give the time without an offset; it is site time")
        return at


class TrackingSettings(Section):
    """Where models and their scores are logged."""

    uri: str | None = Field(
        None,
        description="An MLflow tracking URI, such as http://127.0.0.1:5000. Without it or "
        "BELTWISE_TRACKING_URI, SQLite in the site's mlflow folder.",
    )
    ui_url: str | None = Field(
        None,
        description="The MLflow address that the report links to. Without it, the tracking "
        "server, or the one that `beltwise up` starts.",
    )


class NotifySettings(Section):
    """Who is told what, once for each event."""

    urls: list[str] = Field(
        [],
        description="Apprise addresses: mailto://... for email, json://... for a webhook. "
        "BELTWISE_NOTIFY_URLS adds more, for those that hold a password.",
    )
    events: list[EventKind] = Field(
        ["failed_run", "refused_file", "new_alarm", "order_due"],
        description="The kinds of event to send.",
    )
