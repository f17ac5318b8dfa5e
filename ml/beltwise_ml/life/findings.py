"""What the forecast found wrong in the surveys, for the site's list of data issues."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from beltwise_ml.life.arrays import date_of
from beltwise_ml.life.site_model import SiteModel
from beltwise_ml.life.stretches import Stretch

_WORTH_REPORTING_MM = 1.5


@dataclass(frozen=True)
class Finding:
    kind: str
    severity: str
    conveyor_id: str
    location: str
    message: str
    action: str


def survey_findings(model: SiteModel) -> list[Finding]:
    return [
        Finding(kind, severity, belt.conveyor.conveyor_id, _location(stretch), message, action)
        for belt, stretches in model.stretches.items()
        for stretch in stretches
        for kind, severity, message, action in _found(stretch, model)
    ]


def _location(stretch: Stretch) -> str:
    return f"belt of {date_of(stretch.belt.install_day)}, {stretch.section}"


def _found(stretch: Stretch, model: SiteModel) -> Iterator[tuple[str, str, str, str]]:
    life, surveys = stretch.life, stretch.surveys
    if life.changed_after_day is not None:
        yield (
            "unrecorded_changeout",
            "warning",
            f"The cover came back between {date_of(life.changed_after_day)} and "
            f"{date_of(surveys.days[0])}. The forecast takes that as a new belt.",
            "Give the later surveys the new belt's install date.",
        )
    for day in life.mirrored_days:
        yield (
            "mirrored_survey",
            "note",
            f"The survey of {date_of(day)} is a mirror image of the others. "
            "The forecast turns it round.",
            "Check which edge it was measured from, or whether the belt was turned.",
        )
    for day in life.stray_days:
        yield (
            "stray_survey",
            "warning",
            f"The survey of {date_of(day)} is far thicker than those before and after it. "
            "The forecast leaves it out.",
            "Check its conveyor and its date.",
        )
    if stretch.belt.in_service and (profile := model.profiles.get(stretch)):
        for k, p in np.argwhere(profile.wild & (abs(profile.residual_mm) > _WORTH_REPORTING_MM)):
            yield (
                "wild_reading",
                "note",
                f"Nothing bears out the {surveys.thickness_mm[k, p]:g} mm read at "
                f"{surveys.positions_mm[p]:g} mm on {date_of(surveys.days[k])}. "
                "The forecast gives it almost no weight.",
                "Check it against the survey sheet.",
            )
