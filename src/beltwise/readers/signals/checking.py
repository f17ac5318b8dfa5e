"""Read signals as a run would, and describe the result for a person."""

from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import lru_cache, partial
from itertools import chain
from pathlib import Path
from typing import Any

import pyarrow as pa

from beltwise.errors import RefusedFile
from beltwise.readers.signals import parquet
from beltwise.readers.signals.channels import BadRecording, Channel, choose_channel
from beltwise.readers.signals.files import locate, read_channels
from beltwise.readers.signals.waveform import to_waveforms
from beltwise.site import Site

_Source = tuple[dict[str, Any], Callable[[], Channel]]


@dataclass(frozen=True)
class CheckedSignals:
    sizes: Counter[tuple[int, float]]
    """How many usable recordings have each number of samples and rate."""
    rejections: list[str]

    def describe(self) -> Iterator[str]:
        for (n_samples, rate_hz), count in self.sizes.most_common(5):
            yield f"Signals of {n_samples:,} samples at {rate_hz:g} Hz: {count:,}"


def check_signals(batch: Path, rows: pa.Table, site: Site, *, is_parquet: bool) -> CheckedSignals:
    """Read the signal of each of a batch's rows."""
    checked = CheckedSignals(Counter(), [])
    for row, find in _in_lists(batch, rows) if is_parquet else _in_files(batch, rows, site):
        try:
            read = to_waveforms(find(), row["sample_rate_hz"], row["unit"], site.settings.vibration)
            if problem := read.problems[0]:
                raise BadRecording(problem)
            checked.sizes[read.samples_g.shape[1], read.rate_hz] += 1
        except BadRecording as error:
            name = row["file"] or "the signal"
            checked.rejections.append(f"Rejected, line {row['source_line']}: {name} {error}")
    return checked


def describe_signal_file(path: Path, site: Site) -> str:
    """Its channels, as a manifest would name them."""
    try:
        channels = read_channels(path, site.settings.vibration)
    except BadRecording as error:
        raise RefusedFile(f"{path} {error}") from None
    lines = [f"{path}: a signal file, which is read once a manifest lists it"]
    for number, channel in enumerate(channels, 1):
        if not channel.is_axis:
            name = f" ({channel.names[0]})" if channel.names else ""
            rate = f"at {channel.rate_hz:g} Hz" if channel.rate_hz else "with no sample rate"
            held = f"{channel.samples.size:,} samples {rate}, in {channel.unit or 'no stated unit'}"
            lines.append(f"  Channel {number}{name}: {channel.fault or held}")
    return "\n".join(lines)


def _in_files(manifest: Path, rows: pa.Table, site: Site) -> Iterator[_Source]:
    folder, inbox = manifest.absolute().parent.resolve(), site.inbox.resolve()
    top = inbox if folder.is_relative_to(inbox) else folder

    @lru_cache(maxsize=1)
    def channels_of(listed: str) -> list[Channel]:
        path = top / locate(top, folder.relative_to(top).as_posix(), listed)
        return read_channels(path, site.settings.vibration)

    def find(row: dict[str, Any]) -> Channel:
        return choose_channel(channels_of(row["file"]), row["channel"])

    return ((row, partial(find, row)) for row in rows.to_pylist())


def _in_lists(batch: Path, rows: pa.Table) -> Iterator[_Source]:
    pieces = parquet.stream_samples(batch, rows["source_line"].to_numpy() - 1)
    signals = chain.from_iterable(
        (parquet.as_matrix(lists, [index]) for index in range(len(lists))) for lists in pieces
    )
    for row, samples in zip(rows.to_pylist(), signals, strict=True):
        yield row, partial(Channel, samples)
