"""Measuring waveforms into the rows that a shard holds."""

from collections import defaultdict
from dataclasses import dataclass, field

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from beltwise.readers.signals.waveform import Waveforms
from beltwise.site import Site
from beltwise.steps.vibration.listings import short_hash
from beltwise.steps.vibration.waveforms import keep_waveform
from beltwise_ml.idlers.alarms.tones import strongest_tones
from beltwise_ml.idlers.features.extract import FEATURE_VERSION, extract_features
from beltwise_ml.idlers.features.wavelets import BAND_NAMES

_SCALARS = (
    *("mean_g", "rms_g", "peak_g", "velocity_rms_mm_s", "envelope_rms_g"),
    *("kurtosis", "crest_factor", "clipped_fraction", "flat_fraction"),
)
_PACKED = ("spectrum", "envelope_spectrum", "signature")
_SAMPLES_AT_ONCE = 1 << 21

SHARD_SCHEMA = pa.schema(
    [
        ("source_key", pa.int64()),
        ("problem", pa.string()),
        ("signal_id", pa.int64()),
        ("sample_rate_hz", pa.float64()),
        ("n_samples", pa.int32()),
        *((name, pa.float32()) for name in (*_SCALARS, "tone_hz", "tone_db")),
        *((name, pa.float64()) for name in BAND_NAMES),
        *((name, pa.binary()) for name in (*_PACKED, "band_rms_g")),
    ]
)


@dataclass(frozen=True, slots=True)
class Wanted:
    """A signal to read, and how."""

    source_key: int
    path: str
    source_line: int
    channel: str | None
    sample_rate_hz: float | None
    unit: str | None
    failure_mode: str | None


@dataclass
class _Group:
    wanted: list[Wanted] = field(default_factory=list)
    matrices: list[NDArray[np.float32]] = field(default_factory=list)


class FeatureRows:
    """Collects waveforms, and measures those of one length and rate together."""

    def __init__(self, site: Site) -> None:
        self._site = site
        self._groups: dict[tuple[float, int], _Group] = defaultdict(_Group)
        self._held_samples = 0
        self._problems: list[dict[str, object]] = []
        self._tables: list[pa.Table] = []

    def reject(self, wanted: list[Wanted], problem: object) -> None:
        self._problems += [{"source_key": w.source_key, "problem": str(problem)} for w in wanted]

    def add(self, wanted: list[Wanted], waveforms: Waveforms) -> None:
        group = self._groups[waveforms.rate_hz, waveforms.samples_g.shape[1]]
        group.matrices.append(waveforms.samples_g)
        for one, problem in zip(wanted, waveforms.problems, strict=True):
            if problem:
                self.reject([one], problem)
            else:
                group.wanted.append(one)
        self._held_samples += waveforms.samples_g.size
        if self._held_samples >= _SAMPLES_AT_ONCE:
            self._measure_held()

    def finish(self) -> pa.Table:
        self._measure_held()
        return pa.concat_tables([*self._tables, pa.Table.from_pylist(self._problems, SHARD_SCHEMA)])

    def _measure_held(self) -> None:
        for (rate_hz, _), group in self._groups.items():
            if group.wanted:
                first, *more = group.matrices
                samples_g = np.concatenate(group.matrices) if more else first
                self._tables.append(self._measure(group.wanted, samples_g, rate_hz))
        self._groups.clear()
        self._held_samples = 0

    def _measure(self, wanted: list[Wanted], samples_g: NDArray[np.float32], hz: float) -> pa.Table:
        count, n_samples = samples_g.shape
        seed = short_hash(repr((FEATURE_VERSION, hz)).encode())
        signal_ids = [short_hash(samples.data, seed) for samples in samples_g]
        for row, one in enumerate(wanted):
            if one.failure_mode:
                keep_waveform(self._site, signal_ids[row], samples_g[row], hz)
        features = extract_features(samples_g, hz)
        tones = strongest_tones(features.envelope_spectrum, n_samples / hz)
        columns = {
            "source_key": [one.source_key for one in wanted],
            "problem": pa.nulls(count),
            "signal_id": signal_ids,
            "sample_rate_hz": np.full(count, hz),
            "n_samples": np.full(count, n_samples),
            "tone_hz": _numbers(tones.frequency_hz),
            "tone_db": _numbers(tones.prominence_db),
            "band_rms_g": _blobs(features.band_rms_g.astype("<f4")),
            **{name: _numbers(getattr(features, name)) for name in _SCALARS},
            **dict(zip(BAND_NAMES, map(_numbers, features.energy_shares.T), strict=True)),
            **{name: _blobs(getattr(features, name)) for name in _PACKED},
        }
        return pa.table(columns, SHARD_SCHEMA)


def _numbers(values: NDArray[np.floating]) -> pa.Array:
    return pa.array(values, mask=~np.isfinite(values))


def _blobs(rows: NDArray[np.generic]) -> pa.Array:
    buffers = [None, pa.py_buffer(np.ascontiguousarray(rows))]
    return pa.Array.from_buffers(pa.binary(rows[0].nbytes), len(rows), buffers).cast(pa.binary())
