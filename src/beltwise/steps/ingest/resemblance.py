"""Telling a workbook sent again from the workbook of another place on the same belt."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from functools import cached_property

# Two places on one belt agree in well under half of their readings, and a corrected survey
# agrees with its first version in nearly all.
_LIGHTLY_CORRECTED = 0.8


@dataclass(eq=False)
class Survey:
    """The readings of one belt, section and date in one file."""

    file_id: int
    survey_number: int
    first_path: str
    path: str
    source_sheet: str | None
    conveyor_key: str
    install_date: date
    test_date: date
    stated_section: str | None
    pass_number: int
    is_flat: bool
    reading_hashes: Sequence[int]
    """One for each position and its value."""
    section: str | None = None
    superseded: str | None = None
    superseded_by: int | None = None

    @cached_property
    def readings(self) -> frozenset[int]:
        return frozenset(self.reading_hashes)

    @property
    def belt(self) -> tuple[str, date]:
        return self.conveyor_key, self.install_date

    @property
    def place(self) -> tuple[str | None, str | None, int]:
        """What sets its section apart from the belt's others in the file."""
        if self.stated_section:
            return self.stated_section.upper(), None, self.pass_number
        return None, self.source_sheet, self.pass_number

    @property
    def names(self) -> tuple[str, str]:
        return self.first_path, self.path

    def agreement_with(self, other: "Survey") -> float:
        return len(self.readings & other.readings) / max(len(self.readings), len(other.readings))

    def is_repeated_by(self, other: "Survey") -> bool:
        same_key = (self.belt, self.test_date) == (other.belt, other.test_date)
        return same_key and self.readings == other.readings

    def supersede(self, file_id: int, *, is_repeated: bool) -> None:
        self.superseded = "duplicate" if is_repeated else "replaced"
        self.superseded_by = file_id


@dataclass(frozen=True)
class Resemblance:
    pairs: list[tuple[Survey, Survey]]
    """Each old survey that the new sheet gives again, on its date or a corrected one."""
    agreement: float
    """The share of equal readings, summed over the pairs."""
    is_resend: bool
    """Whether the readings alone show the two to be of one section."""


def compare(old: Sequence[Survey], new: Sequence[Survey]) -> Resemblance:
    pairs = _pairs(old, new)
    # Every place on a new belt reads the same, so that proves nothing.
    first_date = min(survey.test_date for survey in old)
    telling = [(a, b) for a, b in pairs if not (a.is_flat and a.test_date == first_date)]
    shares = [a.agreement_with(b) for a, b in telling]
    differing = [share for share in shares if share < 1]
    n_identical = len(shares) - len(differing)
    if not differing:
        return Resemblance(pairs, sum(shares), is_resend=n_identical > 0)
    is_light = min(differing) >= _LIGHTLY_CORRECTED and (n_identical > 0 or len(differing) == 1)
    is_resend = _is_whole(len(pairs), old) and (is_light or n_identical > len(differing))
    return Resemblance(pairs, sum(shares), is_resend)


def _pairs(old: Sequence[Survey], new: Sequence[Survey]) -> list[tuple[Survey, Survey]]:
    new_by_date = {survey.test_date: survey for survey in new}
    pairs = [(a, new_by_date[a.test_date]) for a in old if a.test_date in new_by_date]
    old_dates = {survey.test_date for survey in old}
    added = [survey for survey in new if survey.test_date not in old_dates]
    # With no date in common, a similar survey is just the next survey of a slow belt.
    needed = _LIGHTLY_CORRECTED if pairs else 1
    redated = []
    for a in old:
        if a.test_date not in new_by_date and added:
            b = max(added, key=a.agreement_with)
            if a.agreement_with(b) >= needed:
                redated.append((a, b))
                added.remove(b)
    return pairs + redated if pairs or _is_whole(len(redated), old) else []


def _is_whole(n_given_again: int, old: Sequence[Survey]) -> bool:
    return n_given_again >= len(old) - 1 and 2 * n_given_again > len(old)
