"""What one header means: its column, and the unit, measure or clock that it names."""

import difflib
import re
from dataclasses import dataclass, replace
from functools import lru_cache

from beltwise.errors import UsageError
from beltwise.readers.cells import Cell, tidy
from beltwise.readers.kinds import KINDS, Column, Kind
from beltwise.readers.units import spelling_key
from beltwise.readers.values.dates import parse_zone
from beltwise.settings import Settings

_LONGEST_HEADER = 120
_ASIDE = re.compile(r"[(\[]([^)\]]*)[)\]]")
_ZONE_SUFFIX = re.compile(r"(.*?)[ _](utc|gmt|local|local time)$", re.IGNORECASE)
# Words that may stand in brackets after a quantity without changing what it is.
_HARMLESS = re.compile(
    r"new|when|nominal|from|edge|the|belt|left|right|remaining|top|cover|net|in|of|"
)
_ZONE_LIKE = re.compile(
    r"(?i:z|(?:utc|gmt) ?(?:[+-].*)?)|[+-][0-9:]+|[A-Z]{2,3}T|[A-Z][a-z]+/[A-Z]\w+"
)
_MAPPED, _OWN_NAME, _DOUBTFUL = 0, 1, 1000


@dataclass(frozen=True)
class Meaning:
    column: Column
    rank: int = _OWN_NAME
    """Of two headers for one column, the lower is used."""
    factor: float | None = None
    """From the unit that the header names to the column's."""
    measure: str | None = None
    zone: str | None = None
    """The clock that times are on, as it is written."""
    date_order: str | None = None
    problem: str | None = None


class Vocabulary:
    """The headers of one kind of input, at one site."""

    def __init__(self, kind: Kind, site_headers: tuple[tuple[str, str], ...]) -> None:
        self.kind = kind
        self._meanings: dict[str, Meaning] = {}
        for column in kind.columns:
            for key, meaning in _spellings(column):
                self._meanings.setdefault(key, meaning)
        for name, header in site_headers:
            self._meanings[spelling_key(tidy(header))] = self._mapped(kind.column(name), header)
        self._look_up = lru_cache(maxsize=1 << 12)(self._work_out)

    def meaning(self, cell: Cell) -> Meaning | None:
        if isinstance(cell, str) and 0 < len(cell) <= _LONGEST_HEADER:
            return self._look_up(cell)
        return None

    def name(self, cell: Cell) -> str | None:
        meaning = self.meaning(cell)
        return meaning.column.name if meaning else None

    def _mapped(self, column: Column, header: str) -> Meaning:
        known = self._meanings.get(spelling_key(header))
        if known and known.column is column:
            return replace(known, rank=_MAPPED)
        last_word = re.split(r"[ _]", _ASIDE.sub("", header).strip())[1:][-1:]
        return Meaning(
            column,
            _MAPPED,
            # A bare "in" at the end is more often a direction than inches.
            next((column.units.get(spelling_key(w)) for w in last_word if w.lower() != "in"), None),
            zone=next((word for word in last_word if parse_zone(word) is not None), None),
        )

    def _work_out(self, cell: str) -> Meaning | None:
        text = tidy(cell)
        asides = _ASIDE.findall(text)
        bare = _ASIDE.sub("", text).strip()
        if suffixed := _ZONE_SUFFIX.match(bare):
            bare, asides = suffixed[1], [*asides, suffixed[2]]
        whole = self._meanings.get(spelling_key(text))
        if whole and (whole.rank > _MAPPED or not asides):
            return whole
        meaning = whole or self._meanings.get(spelling_key(bare))
        for aside in asides if meaning else ():
            meaning = meaning and _qualified(meaning, aside)
        return meaning


def _spellings(column: Column) -> list[tuple[str, Meaning]]:
    name = spelling_key(column.name)
    own_units = [unit for unit, factor in column.units.items() if factor == 1 and unit != name]
    stem = min((name.removesuffix(unit) for unit in own_units), key=len, default=name)
    spellings = []
    for place, alias in enumerate([stem, *column.aliases.split(), *column.measures]):
        meaning = Meaning(column, _OWN_NAME + 3 * place + 1, measure=column.measures.get(alias))
        key = spelling_key(alias)
        spellings.append((key, meaning))
        for unit, factor in column.units.items():
            with_unit = replace(
                meaning, factor=factor, rank=meaning.rank + (-1 if factor == 1 else 1)
            )
            spellings += [(key + unit, with_unit), (f"{key}in{unit}", with_unit)]
    return spellings


def _qualified(meaning: Meaning, aside: str) -> Meaning:
    """Apply what a header says in brackets."""
    column = meaning.column
    if column.type == "number":
        return _with_unit(meaning, aside)
    if column.type not in ("date", "time"):
        return replace(meaning, rank=meaning.rank and meaning.rank + 1)
    if order := re.match(r"(d+)\Wm+\Wy|m+\Wd+\Wy", aside.lower()):
        return replace(meaning, date_order="day-first" if order[1] else "month-first")
    return replace(meaning, zone=aside if _ZONE_LIKE.fullmatch(aside) else meaning.zone)


def _with_unit(meaning: Meaning, aside: str) -> Meaning:
    column = meaning.column
    if (key := spelling_key(aside)) in column.units:
        if meaning.factor in (None, column.units[key]):
            return replace(meaning, factor=column.units[key])
        return replace(meaning, problem="two different units are given; leave only the right one")
    if key in ("wear", "total") and column.measures:
        return replace(meaning, measure=key, rank=meaning.rank and _DOUBTFUL)
    words = {word for word in map(spelling_key, aside.split()) if not _HARMLESS.fullmatch(word)}
    if len(words) <= 1 and words <= column.units.keys():
        return replace(meaning, factor=column.units[words.pop()]) if words else meaning
    if meaning.rank == _MAPPED:
        return meaning
    problem = (
        f"'{aside}' is not a unit that Beltwise knows for {column.name}; change the header, "
        "or map it in site.toml to have its numbers taken as they are"
    )
    return replace(meaning, rank=_DOUBTFUL, problem=problem)


def vocabulary_of(kind: Kind, settings: Settings) -> Vocabulary:
    check_column_mapping(settings)
    return _vocabulary(kind, tuple(settings.columns.get(kind.name, {}).items()))


def check_column_mapping(settings: Settings) -> None:
    """Raise UsageError if site.toml maps a kind or a column that does not exist."""
    for name, headers in settings.columns.items():
        _check_known(name, list(KINDS), f"[columns.{name}] is not a kind of input")
        for column in headers:
            known = [column.name for column in KINDS[name].columns]
            _check_known(column, known, f"[columns.{name}] has no column {column}")


_vocabulary = lru_cache(maxsize=64)(Vocabulary)


def _check_known(name: str, known: list[str], complaint: str) -> None:
    if name not in known:
        nearest = difflib.get_close_matches(name, known, n=1)
        advice = f"did you mean {nearest[0]}?" if nearest else f"choose from {', '.join(known)}"
        raise UsageError(f"site.toml: {complaint}; {advice}")
