"""A site's folder: every path in it, and its settings."""

from __future__ import annotations

from dataclasses import dataclass
from datetime import date, datetime
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from beltwise.errors import UsageError

if TYPE_CHECKING:
    from beltwise.settings import Settings


def bundled(folder: Literal["sql", "dags", "dbt_project"]) -> Path:
    """Find a folder that ships inside the wheel, and at the top of a checkout."""
    package = Path(__file__).parent
    in_wheel = package / "_bundled"
    return (in_wheel if in_wheel.is_dir() else package.parents[1]) / folder


@dataclass(frozen=True)
class Site:
    root: Path
    replay_of: date | None = None
    """Set for a run of a past date, which reads the inbox but writes to a folder of its own."""

    @classmethod
    def open(cls, path: str | Path) -> Site:
        site = cls(Path(path).expanduser().resolve())
        if not any(part.exists() for part in (site.inbox, site.settings_file, site.state)):
            raise UsageError(f"{path} is not a site: it has no inbox. `beltwise init` makes one.")
        return site

    @cached_property
    def settings(self) -> Settings:
        from beltwise.settings import load_settings

        return load_settings(self.settings_file)

    def now(self) -> datetime:
        """The time on the site's clocks."""
        from zoneinfo import ZoneInfo

        return datetime.now(ZoneInfo(self.settings.timezone)).replace(tzinfo=None)

    def today(self) -> date:
        return self.now().date()

    @property
    def settings_file(self) -> Path:
        return self.root / "site.toml"

    @property
    def inbox(self) -> Path:
        return self.root / "inbox"

    @property
    def archive(self) -> Path:
        """Ingested files by content hash. Replays share it, since nothing in it ever changes."""
        return self.root / "state" / "archive"

    @property
    def lock(self) -> Path:
        return self.root / "state" / "site.lock"

    @property
    def lock_holder(self) -> Path:
        """Says who took the lock, until they finish."""
        return self.root / "state" / "site.holder"

    @property
    def airflow_home(self) -> Path:
        return self.root / "state" / "airflow"

    @property
    def replays(self) -> Path:
        return self.root / "replays"

    @property
    def output(self) -> Path:
        """The folder under which this run writes."""
        return self.replays / self.replay_of.isoformat() if self.replay_of else self.root

    @property
    def warehouse(self) -> Path:
        return self.output / "warehouse.duckdb"

    @property
    def reports(self) -> Path:
        return self.output / "reports"

    @property
    def history(self) -> Path:
        return self.output / "history"

    @property
    def mlflow(self) -> Path:
        return self.output / "mlflow"

    @property
    def state(self) -> Path:
        return self.output / "state"

    @property
    def logs(self) -> Path:
        return self.state / "logs"

    @property
    def store(self) -> Path:
        return self.state / "store.duckdb"

    @property
    def marts(self) -> Path:
        return self.state / "marts.duckdb"

    @property
    def snapshot(self) -> Path:
        """Beltwise's own copy of the warehouse, which no analyst can lock or change."""
        return self.state / "published.duckdb"
