"""From a file's channel and its manifest row to a checked waveform in g."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from beltwise.readers.signals.channels import BadRecording, Channel
from beltwise.readers.signals.units import G, Unit, find_unit, to_g
from beltwise.settings.vibration import VibrationSettings

_RATE_TOLERANCE = 0.01
_RATE_RANGE_HZ = (100.0, 10e6)
# Loggers mark a lost sample with a huge number, and its fourth power would overflow.
_LARGEST_G = 1e7


@dataclass(frozen=True)
class Waveforms:
    """Recordings of one length and rate."""

    samples_g: NDArray[np.float32]
    """One row for each recording that has no problem."""
    rate_hz: float
    problems: list[str | None]
    """One entry for every recording."""


def to_waveforms(
    channel: Channel, rate_hz: float | None, unit: str | None, settings: VibrationSettings
) -> Waveforms:
    """Apply the manifest's rate and unit, which must agree with any that the file states.

    The channel holds one recording, or a matrix with one in each row.
    """
    samples = np.atleast_2d(channel.samples)
    count = samples.shape[1]
    if channel.fault:
        raise BadRecording(channel.fault)
    if count < settings.min_samples:
        raise BadRecording(f"is cut short: {count} samples, under {settings.min_samples}")
    if count > settings.max_samples:
        raise BadRecording(f"has {count:,} samples, over the limit of {settings.max_samples:,}")
    rate_hz = _agreed_rate(channel, rate_hz)
    samples_g = to_g(samples, _agreed_unit(channel, unit), rate_hz)
    is_sound = (samples_g.max(axis=1) < _LARGEST_G) & (samples_g.min(axis=1) > -_LARGEST_G)
    problems = [
        None if sound else _describe_bad_values(samples[row])
        for row, sound in enumerate(is_sound.tolist())
    ]
    return Waveforms(samples_g if is_sound.all() else samples_g[is_sound], rate_hz, problems)


def _agreed_rate(channel: Channel, listed_hz: float | None) -> float:
    rate_hz = listed_hz or channel.rate_hz
    if rate_hz is None:
        raise BadRecording("carries no sample rate, and the manifest gives no sample_rate_hz")
    if listed_hz and channel.rate_hz:
        scales = (1, 1e3, 1e6, 1e9) if channel.rate_assumes_seconds else (1,)
        fits = (
            math.isclose(listed_hz, channel.rate_hz * s, rel_tol=_RATE_TOLERANCE) for s in scales
        )
        # A "time" column that steps by one counts samples, and says nothing of the rate.
        if not any(fits) and channel.rate_hz != 1:
            raise BadRecording(
                f"was sampled at {channel.rate_hz:g} Hz, but the manifest says {listed_hz:g} Hz"
            )
    if not _RATE_RANGE_HZ[0] <= rate_hz <= _RATE_RANGE_HZ[1]:
        raise BadRecording(
            f"has a sample rate of {rate_hz:g} Hz, which no vibration recording has; "
            "give sample_rate_hz in hertz"
        )
    return rate_hz


def _agreed_unit(channel: Channel, listed: str | None) -> Unit:
    stated = find_unit(channel.unit) if channel.unit else None
    if not listed:
        return stated or G
    unit = find_unit(listed)
    if unit is None:
        raise BadRecording(f"has the unit {listed!r}; use g, mg, m/s2, mm/s2, m/s, mm/s or in/s")
    if stated and stated != unit:
        raise BadRecording(f"is in {channel.unit}, but the manifest says {listed}")
    return unit


def _describe_bad_values(samples: NDArray[Any]) -> str:
    bad = np.flatnonzero(~np.isfinite(samples))
    if len(bad) == 0:
        return f"has values beyond {_LARGEST_G:,.0f} g"
    return f"has {len(bad):,} missing or non-finite values, the first at sample {bad[0] + 1:,}"
