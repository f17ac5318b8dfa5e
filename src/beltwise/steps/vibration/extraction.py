"""Reading and measuring signals on every core, with a bounded number in memory."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import fields
from functools import partial
from itertools import groupby
from operator import call

import numpy as np
import pyarrow as pa
from joblib import cpu_count
from threadpoolctl import threadpool_limits

from beltwise.readers.signals import parquet
from beltwise.readers.signals.channels import BadRecording, Channel, choose_channel
from beltwise.readers.signals.files import read_channels
from beltwise.readers.signals.waveform import to_waveforms
from beltwise.site import Site
from beltwise.steps.vibration.batches import holds_samples
from beltwise.steps.vibration.feature_rows import FeatureRows, Wanted
from beltwise_ml.threads import map_in_order

_Job = Callable[[], pa.Table]
_MOST_THREADS = 8
_JOBS_PER_PART = 16
_MOST_FILES_PER_JOB = 128


def extract(site: Site, parts: Iterable[tuple[str, pa.Table]]) -> Iterator[pa.Table]:
    """Measure the given rows of each named batch, yielding a shard's rows in order."""
    jobs = (job for file, rows in parts for job in _jobs(site, file, rows))
    n_threads = min(cpu_count(), _MOST_THREADS)
    _keep_freed_memory()
    with threadpool_limits(1):
        yield from map_in_order(call, jobs, n_threads, most_ahead=2 * n_threads)


def _keep_freed_memory() -> None:
    """Once glibc has freed a block this large, it stops handing smaller ones back to the system.

    Faulting every working array in afresh would add a third to the time.
    """
    np.empty(30 << 20, np.uint8)


def _jobs(site: Site, file: str, rows: pa.Table) -> Iterator[_Job]:
    wanted = list(map(Wanted, *(rows[field.name].to_pylist() for field in fields(Wanted))))
    if holds_samples(file):
        yield from _list_jobs(site, wanted)
        return
    by_file = [list(group) for _, group in groupby(wanted, lambda one: one.path)]
    size = min(len(by_file) // _JOBS_PER_PART + 1, _MOST_FILES_PER_JOB)
    for start in range(0, len(by_file), size):
        yield partial(_measure_files, site, by_file[start : start + size])


def _list_jobs(site: Site, wanted: list[Wanted]) -> Iterator[_Job]:
    rows, done = np.array([one.source_line - 1 for one in wanted]), 0
    try:
        for lists in parquet.stream_samples(site.inbox / wanted[0].path, rows):
            yield partial(_measure_lists, site, wanted[done : done + len(lists)], lists)
            done += len(lists)
    except (OSError, pa.ArrowException, BadRecording):
        unread = FeatureRows(site)
        unread.reject(wanted[done:], "lies in a damaged part of the file")
        yield unread.finish


def _measure_files(site: Site, by_file: list[list[Wanted]]) -> pa.Table:
    measured = FeatureRows(site)
    for wanted in by_file:
        try:
            channels = read_channels(site.inbox / wanted[0].path, site.settings.vibration)
        except BadRecording as problem:
            measured.reject(wanted, problem)
            continue
        for one in wanted:
            _add(site, measured, [one], partial(choose_channel, channels, one.channel))
    return measured.finish()


def _measure_lists(site: Site, wanted: list[Wanted], lists: pa.Array) -> pa.Table:
    alike = defaultdict(list)
    for row, (one, length) in enumerate(zip(wanted, parquet.lengths_of(lists), strict=True)):
        alike[length, one.sample_rate_hz, one.unit].append(row)
    measured = FeatureRows(site)
    for rows in alike.values():
        matrix = parquet.as_matrix(lists, rows)
        _add(site, measured, [wanted[row] for row in rows], partial(Channel, matrix))
    return measured.finish()


def _add(
    site: Site, measured: FeatureRows, alike: list[Wanted], find: Callable[[], Channel]
) -> None:
    rate_hz, unit = alike[0].sample_rate_hz, alike[0].unit
    try:
        measured.add(alike, to_waveforms(find(), rate_hz, unit, site.settings.vibration))
    except BadRecording as problem:
        measured.reject(alike, problem)
