"""site.toml: every key, its default and its meaning."""

import difflib
import tomllib
from pathlib import Path
from typing import Any, Literal
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from pydantic import Field, ValidationError, field_validator
from pydantic_core import ErrorDetails

from beltwise.errors import RefusedFile, UsageError
from beltwise.settings.operations import NotifySettings, ScheduleSettings, TrackingSettings
from beltwise.settings.reading import ReadingSettings
from beltwise.settings.vibration import VibrationSettings
from beltwise.settings.wear_rates import WearRateSettings
from beltwise.text import open_text
from beltwise_ml.idlers.alarms.settings import AlarmSettings
from beltwise_ml.idlers.settings import IdlerSettings
from beltwise_ml.life.settings import ForecastSettings
from beltwise_ml.settings import Section
from beltwise_ml.wear.settings import WearModelSettings


class Settings(Section):
    """The site as a whole."""

    name: str | None = Field(None, description="Shown on the report. Without it, the folder's.")
    timezone: str = Field("UTC", description="Site time, as a name such as Australia/Perth.")
    date_order: Literal["day-first", "month-first"] | None = Field(
        None,
        description='"day-first" or "month-first", for files whose dates fit both orders.',
    )
    simulated: bool = Field(False, description="Label every result as from simulated data.")
    columns: dict[str, dict[str, str]] = Field(
        {},
        description="The site's own headers, for each kind of input, such as "
        '{ movements = { tonnes = "Net Weight" } }. A [columns.movements] table does the same.',
    )
    reading: ReadingSettings = ReadingSettings()
    wear_rates: WearRateSettings = WearRateSettings()
    wear_model: WearModelSettings = WearModelSettings()
    forecast: ForecastSettings = ForecastSettings()
    vibration: VibrationSettings = VibrationSettings()
    idlers: IdlerSettings = IdlerSettings()
    alarms: AlarmSettings = AlarmSettings()
    schedule: ScheduleSettings = ScheduleSettings()
    tracking: TrackingSettings = TrackingSettings()
    notify: NotifySettings = NotifySettings()

    @field_validator("timezone")
    @classmethod
    def _known_zone(cls, name: str) -> str:
        try:
            ZoneInfo(name)
        except (ZoneInfoNotFoundError, ValueError, OSError):
            raise ValueError(f"{name!r} is not a time zone name such as Australia/Perth") from None
        return name


def load_settings(path: Path) -> Settings:
    """Read site.toml, or give the defaults where there is none."""
    if not path.exists():
        return Settings()
    try:
        return Settings.model_validate(tomllib.loads(open_text(path.read_bytes()).read()))
    except (RefusedFile, tomllib.TOMLDecodeError) as error:
        raise UsageError(f"{path}: {error}") from None
    except ValidationError as error:
        raise UsageError("\n".join(f"{path}: {_explain(e)}" for e in error.errors())) from None


def _explain(error: ErrorDetails) -> str:
    key = ".".join(str(part) for part in error["loc"])
    if error["type"] != "extra_forbidden":
        return f"{key}: {error['msg'].removeprefix('Value error, ')}"
    known = list(_dotted_keys(Settings().model_dump()))
    # A right key under the wrong table is as common as a typo.
    misplaced = [name for name in known if name.rpartition(".")[2] == error["loc"][-1]]
    nearest = misplaced or difflib.get_close_matches(key, known, n=1)
    return f"unknown key {key}" + (f"; did you mean {nearest[0]}?" if nearest else "")


def _dotted_keys(table: dict[str, Any]) -> list[str]:
    nested = [
        f"{name}.{key}" for name, keys in table.items() if isinstance(keys, dict) for key in keys
    ]
    return [*table, *nested]
