"""A conveyor's idlers as a line of frames in walking order."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby

from beltwise.report.tables import Row

_WORST_FIRST = ("alarm", "watch", "not_assessed", "silent", "learning", "normal", "specimen")
_LONGEST_SPELT_OUT = 3


@dataclass(frozen=True)
class Stretch:
    """One frame, or a run of neighbours in the same state that needs no visit."""

    state: str
    first: str
    last: str
    n_frames: int
    idler_id: str
    """The worst idler of the first frame."""


@dataclass(frozen=True)
class Walk:
    conveyor_id: str | None
    stretches: list[Stretch]
    counts: list[tuple[str, int]]
    """Idlers in each state, worst first."""


def walk_along(idlers: Sequence[Row]) -> Walk:
    """A frame takes the state of its worst roll. An idler with no frame stands for its own."""
    frames = [
        (name, min(rolls, key=lambda roll: _WORST_FIRST.index(roll["state"])))
        for name, rolls in groupby(idlers, key=lambda idler: idler["frame"] or idler["idler_id"])
    ]
    stretches = []
    for state, grouped in groupby(frames, key=lambda frame: frame[1]["state"]):
        run = list(grouped)
        if state in ("alarm", "watch") or len(run) <= _LONGEST_SPELT_OUT:
            stretches += [Stretch(state, name, name, 1, worst["idler_id"]) for name, worst in run]
        else:
            stretches.append(Stretch(state, run[0][0], run[-1][0], len(run), run[0][1]["idler_id"]))
    counts = Counter(idler["state"] for idler in idlers)
    in_order = [(state, counts[state]) for state in _WORST_FIRST if counts[state]]
    return Walk(idlers[0]["conveyor_id"], stretches, in_order)
