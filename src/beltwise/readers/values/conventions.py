"""Settle, from all of a file's values, whether 01/02/2024 is in January and what 1,234 is."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Generic, TypeVar

from beltwise.errors import RefusedFile
from beltwise.readers.cells import Unreadable
from beltwise.settings import Settings

T = TypeVar("T")

# Values that fit only one convention must outnumber their rivals so, for these to pass as slips.
_CLEAR_MAJORITY = 9


@dataclass(frozen=True)
class Readings(Generic[T]):
    """A value under each convention that it fits."""

    text: str
    under: Mapping[str, T]
    presumed: str | None = None
    """The convention to take if nothing in the file speaks for another."""


@dataclass
class Poll:
    """Counts the conventions that a file's values fit.

    Values are read under the convention that leads so far, so that a large file is normally
    read once. `settle` says whether that was right.
    """

    conventions: tuple[str, ...]
    setting_name: str
    setting: str | None
    rejects_strays: bool
    """Whether a value that fits only another convention is more likely a slip than a habit."""
    settled: str | None = None
    votes: Counter[frozenset[str]] = field(default_factory=Counter)
    examples: dict[frozenset[str], str] = field(default_factory=dict)
    places: dict[frozenset[str], str] = field(default_factory=dict)
    presumed: set[str | None] = field(default_factory=set)
    assumed: set[str] = field(default_factory=set)

    def vote(self, readings: Readings[T]) -> None:
        fits = frozenset(readings.under)
        self.votes[fits] += 1
        if len(fits) > 1:
            self.presumed.add(readings.presumed)
        self.examples.setdefault(fits, readings.text)

    def place_examples(self, find: Callable[[str], str]) -> None:
        for fits in self.examples.keys() - self.places.keys():
            self.places[fits] = find(self.examples[fits])

    def ranking(self) -> list[str]:
        """The conventions, likeliest first."""
        if self.settled:
            return sorted(self.conventions, key=lambda name: name != self.settled)
        return sorted(
            self.conventions, key=lambda name: (-self._count(name), name != self._fallback())
        )

    def choose(self, readings: Readings[T], ranking: list[str]) -> T:
        convention = next(name for name in ranking if name in readings.under)
        if self.rejects_strays and self.settled not in (None, convention):
            raise Unreadable(f"is {convention}, but the file is read as {self.settled}")
        if len(readings.under) > 1:
            self.assumed.add(convention)
        return readings.under[convention]

    def settle(self) -> bool:
        """Fix the convention, and say whether the file must be read again under it."""
        leader, *rivals = self.ranking()
        open_rivals = [rival for rival in rivals if not self._beats(leader, rival)]
        if not self.assumed and not (self.rejects_strays and self._strays(leader)):
            return False
        if open_rivals and self._fallback() not in (leader, *open_rivals):
            raise RefusedFile(self._explain(leader, open_rivals[0]))
        self.settled = (self._fallback() if open_rivals else None) or leader
        strays = self.rejects_strays and self._strays(self.settled)
        return strays or not self.assumed <= {self.settled}

    def _count(self, fitting: str, but_not: str | None = None) -> int:
        return sum(n for fits, n in self.votes.items() if fitting in fits and but_not not in fits)

    def _strays(self, convention: str) -> bool:
        return any(convention not in fits for fits in self.votes)

    def _beats(self, leader: str, rival: str) -> bool:
        support = self._count(leader, but_not=rival)
        return support > 0 and support >= _CLEAR_MAJORITY * self._count(rival, but_not=leader)

    def _fallback(self) -> str | None:
        undisputed = len(self.presumed) == 1 and all(len(fits) > 1 for fits in self.votes)
        return (next(iter(self.presumed)) if undisputed else None) or self.setting

    def _example(self, fitting: set[str], but_not: str | None = None) -> str:
        fits = next(f for f in self.examples if fitting <= f and but_not not in f)
        place = self.places.get(fits)
        return f"'{self.examples[fits]}'" + (f" ({place})" if place else "")

    def _explain(self, leader: str, rival: str) -> str:
        choices = " or ".join(f'"{name}"' for name in self.conventions[:2])
        fix = f"set {self.setting_name} to {choices} in site.toml"
        if self._count(rival, but_not=leader):
            return (
                f"{self._example({leader}, rival)} must be {WORDS[leader]} but "
                f"{self._example({rival}, leader)} must be {WORDS[rival]}; "
                f"correct the file, or {fix}"
            )
        either = f"{WORDS[leader]} or {WORDS[rival].removeprefix('written with ')}"
        return (
            f"{self._example({leader, rival})} could be {either}, "
            f"and nothing else in the file settles it; {fix}"
        )


WORDS = {
    "day-first": "day-first",
    "month-first": "month-first",
    "year-first": "year-first",
    "point": "written with a decimal point",
    "comma": "written with a decimal comma",
}


def date_order_poll(settings: Settings) -> Poll:
    orders = ("day-first", "month-first", "year-first")
    return Poll(orders, "date_order", settings.date_order, rejects_strays=True)


def decimal_mark_poll(settings: Settings) -> Poll:
    mark = settings.reading.decimal_mark
    return Poll(("point", "comma"), "reading.decimal_mark", mark, rejects_strays=False)
