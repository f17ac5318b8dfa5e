"""A toy rig whose faults are planted plainly, at any rate, length and speed."""

from itertools import product

import numpy as np
import pandas as pd
from scipy import fft

from beltwise.simulate.idlers import Batch

KNOCKS_PER_TURN = {"healthy": 0, "outer": 3.6, "inner": 5.4}


def record(mode, rpm, rng, rate_hz=12_000, duration_s=0.32, resonances_hz=(700, 1900, 3300)):
    """Both faults ring the same resonance, so only their rhythm tells them apart."""
    size = round(rate_hz * duration_s)
    frequency_hz = fft.rfftfreq(size, 1 / rate_hz)
    ringing = [1 / (1 + 20j * (frequency_hz / centre - 1)) for centre in resonances_hz]
    passes = np.arange(size) / rate_hz * rpm / 60 * KNOCKS_PER_TURN[mode] + rng.random()
    knocks = np.diff(np.floor(passes), append=np.floor(passes[-1])) * np.sqrt(rate_hz / 4)
    spectrum = fft.rfft(rng.normal(size=size)) * (sum(ringing) + 0.05)
    spectrum += fft.rfft(knocks) * ringing[-1]
    return (0.1 * fft.irfft(spectrum, size)).astype(np.float32)


def rig(seed=0, modes=tuple(KNOCKS_PER_TURN), speeds=(600, 900), repeats=4, **signal):
    rng = np.random.default_rng(seed)
    rows = pd.DataFrame(
        product(modes, speeds, range(repeats)), columns=["failure_mode", "rpm", "n"]
    )
    return rows.drop(columns="n").assign(
        idler_id=rows["failure_mode"] + f"-{seed}",
        recorded_at=pd.date_range("2026-01-01", periods=len(rows), freq="min"),
        sample_rate_hz=signal.get("rate_hz", 12_000),
        severity=None,
        side=None,
        specimen=None,
        samples=[record(mode, rpm, rng, **signal) for mode, rpm, _ in rows.to_numpy()],
    )


def write_batch(site, name, recordings, labelled=True):
    columns = ["idler_id", "recorded_at", "sample_rate_hz", "rpm"] + ["failure_mode"] * labelled
    batch = Batch(recordings[columns], np.stack(recordings["samples"]))
    batch.write(site.inbox / "vibration" / f"{name}.parquet")
