"""What every signal format is read into, and how a manifest's `channel` picks from it."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from beltwise.errors import BeltwiseError

RATE_NAME = re.compile(
    r"(fs|sr|rate|(sampl(e|ing)|samp)[ _]?(rate|freq(uency)?))[ _(\[]*(hz)?[)\]]?", re.IGNORECASE
)
_TIME_NAME = re.compile(r"(t|time(stamp)?|tempo|tiempo|temps|zeit|sec(ond)?s?)(?![a-z])", re.I)
_PER_SECOND = {"s": 1.0, "sec": 1.0, "ms": 1e3, "us": 1e6, "µs": 1e6, "μs": 1e6, "ns": 1e9}
_MOST_CHANNELS = 1024


class BadRecording(BeltwiseError):
    """One recording cannot be used. The message reads on from the name of its file."""


@dataclass(frozen=True)
class Channel:
    samples: NDArray[Any]
    names: tuple[str, ...] = ()
    """What the file calls it, the fullest name first."""
    rate_hz: float | None = None
    unit: str | None = None
    is_axis: bool = False
    """Set for times, sample counters and text, which keep their number but are no signal."""
    rate_assumes_seconds: bool = False
    """Set when the rate comes from a time column that does not state its unit."""
    fault: str | None = None


def choose_channel(channels: Sequence[Channel], wanted: str | None) -> Channel:
    """Find a channel by name, or by number from 1. A file's only signal needs neither."""
    signals = [channel for channel in channels if not channel.is_axis]
    if not signals:
        raise BadRecording("holds no signal")
    matches = _matching(channels, wanted) if wanted else signals
    if len(matches) == 1 and not matches[0].is_axis:
        return matches[0]
    choices = [
        f"{number} ({channel.names[0]})" if channel.names else str(number)
        for number, channel in enumerate(channels, 1)
        if not channel.is_axis
    ]
    listed = ", ".join(choices[:12]) + (", ..." if len(choices) > 12 else "")
    if not wanted:
        problem = f"has {len(signals)} signals and the manifest names no channel"
    elif len(matches) > 1:
        problem = f"has {len(matches)} channels called {wanted!r}"
    elif matches:
        problem = f"has times, a counter or text in channel {wanted!r}, not a signal"
    else:
        problem = f"has no channel {wanted!r}"
    raise BadRecording(f"{problem}; its signals are {listed}")


def channels_of_variables(variables: Mapping[str, NDArray[Any]]) -> list[Channel]:
    """Read named arrays: vectors and matrices are channels, and a scalar such as fs the rate."""
    numeric = {name: array for name, array in variables.items() if array.dtype.kind in "fiu"}
    rates = {
        float(array.item())
        for name, array in numeric.items()
        if array.size == 1 and RATE_NAME.fullmatch(name.rpartition(".")[2])
    }
    rate_hz = rates.pop() if len(rates) == 1 else None
    channels = [
        replace(channel, rate_hz=rate_hz)
        for name, array in numeric.items()
        if array.size > 16 or len(numeric) == 1
        for channel in channels_of_array(array, name)
    ]
    return with_time_axis(channels)


def channels_of_array(array: NDArray[Any], name: str = "") -> Iterator[Channel]:
    """Split an array into channels, with time along its longer side."""
    matrix = np.atleast_2d(array.squeeze())
    if matrix.ndim > 2 or min(matrix.shape) > _MOST_CHANNELS:
        return
    rows = matrix.T if matrix.shape[0] > matrix.shape[1] else matrix
    names = (name, name.rpartition(".")[2]) if name else ()
    for number, samples in enumerate(rows, 1):
        numbered = (f"{name}:{number}",) if name and len(rows) > 1 else ()
        yield Channel(samples, numbered + names)


def with_time_axis(channels: list[Channel]) -> list[Channel]:
    """Mark the channels that are times or counters, and give the others the rate of the times."""
    if len(channels) < 2:
        return channels
    marked = [replace(c, is_axis=True) if _counts_up(c) else c for c in channels]
    axes = [c for c in marked if c.is_axis and len(c.samples) > 1]
    clocks = [c for c in axes if _is_named_time(c)] or [
        c for c in axes if 0 < c.samples[-1] - c.samples[0] < 0.5 * len(c.samples) and _is_even(c)
    ]
    if not clocks:
        return marked
    clock = clocks[0]
    per_second = _PER_SECOND.get((clock.unit or _last_word(clock)).lower())
    rate_hz = float(f"{(per_second or 1.0) / _step(clock):.6g}") if _is_even(clock) else None
    fault = None if rate_hz else "has gaps or uneven steps in its time column"
    return [
        replace(c, rate_hz=rate_hz, rate_assumes_seconds=per_second is None, fault=fault)
        if len(c.samples) == len(clock.samples) and c.rate_hz is None
        else c
        for c in marked
    ]


def _matching(channels: Sequence[Channel], wanted: str) -> list[Channel]:
    # A spreadsheet saves a column of numbers with blanks in it as 1.0, 2.0.
    number = re.fullmatch(r"(\d{1,6})(\.0*)?", wanted)
    if number and 1 <= int(number[1]) <= len(channels):
        numbered = channels[int(number[1]) - 1]
        named = [c for c in channels if wanted in c.names and c is not numbered]
        return [numbered, *named]
    return [c for c in channels if wanted in c.names] or [
        c for c in channels if _plain(wanted) in map(_plain, c.names)
    ]


def _plain(name: str) -> str:
    return re.sub(r"[\W_]", "", name.casefold())


def _is_named_time(channel: Channel) -> bool:
    return any(_TIME_NAME.match(name) for name in channel.names)


def _last_word(channel: Channel) -> str:
    return re.split(r"[ _/]", channel.names[0])[-1] if channel.names else ""


def _counts_up(channel: Channel) -> bool:
    values = channel.samples
    return len(values) > 1 and values[-1] > values[0] and bool((values[1:] >= values[:-1]).all())


def _step(clock: Channel) -> float:
    """The least squares step, which times rounded on export hardly move."""
    index = np.arange(len(clock.samples)) - (len(clock.samples) - 1) / 2
    return float(index @ (clock.samples - clock.samples[0]) / (index @ index))


def _is_even(clock: Channel) -> bool:
    elapsed = (clock.samples - clock.samples[0]).astype(float)
    drift = elapsed - _step(clock) * np.arange(len(elapsed))
    return bool(np.ptp(drift) <= max(2 * _step(clock), 0.01 * elapsed[-1]))
