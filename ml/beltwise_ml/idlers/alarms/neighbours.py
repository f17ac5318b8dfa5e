"""The latest recordings along one conveyor, which show what load and speed are doing to all."""

import numpy as np
from numpy.typing import NDArray

from beltwise_ml.compiling import compiled
from beltwise_ml.idlers.alarms.records import DAY_S, N_INDICATORS, Record, Records, Rules

REMEMBERED = 32
COMPARED = 9
_OLDEST_S = 35 * DAY_S
_MAD_TO_SD = 1.4826


@compiled
def offer(recent: Records, reading: Record, series: Record, is_usable: bool) -> None:
    """Put a reading first among `recent`, in place of its series' last one or of the oldest."""
    slot = 0
    while slot < len(recent) - 1 and recent[slot].series_id != reading.series_id:
        slot += 1
    for index in range(slot, 0, -1):
        recent[index] = recent[index - 1]
    entry = recent[0]
    entry.series_id, entry.idler = reading.series_id, reading.idler
    entry.time_s, entry.rate_class = reading.time_s, reading.rate_class
    entry.is_usable, entry.has_baseline = is_usable, series.n_learnt > 0
    for k in range(N_INDICATORS):
        entry.values[k] = reading.values[k]
        entry.deviations[k] = reading.values[k] - series.baseline[k]


@compiled
def gather(
    recent: Records,
    reading: Record,
    rules: Rules,
    of_deviations: bool,
    company: Record,
    work: NDArray[np.float32],
) -> None:
    """Summarise other idlers' values, or their deviations from their own baselines.

    The first idler of a round has none from this hour, and makes do with the last round's.
    """
    count, company.is_fresh = 0, True
    for entry in recent:
        age_s = reading.time_s - entry.time_s
        is_fresh = age_s <= 3600 * rules.neighbour_hours
        if count == COMPARED or age_s > _OLDEST_S or (count and company.is_fresh and not is_fresh):
            break
        is_alike = entry.rate_class == reading.rate_class and entry.idler != reading.idler
        if entry.is_usable and is_alike and (entry.has_baseline or not of_deviations):
            for k in range(N_INDICATORS):
                work[count, k] = entry.deviations[k] if of_deviations else entry.values[k]
            count, company.is_fresh = count + 1, is_fresh
    company.count, company.is_fresh = count, company.is_fresh and count > 0
    if count:
        _medians(work, count, company.median)
        for row in range(count):
            for k in range(N_INDICATORS):
                work[row, k] = _MAD_TO_SD * abs(work[row, k] - company.median[k])
        _medians(work, count, company.scatter)


@compiled
def _medians(work: NDArray[np.float32], count: int, medians: NDArray[np.float32]) -> None:
    # A sorting network has no branches, so it sorts all the columns at once.
    for end in range(1, count):
        for row in range(end, 0, -1):
            for k in range(N_INDICATORS):
                above, below = work[row - 1, k], work[row, k]
                work[row - 1, k], work[row, k] = min(above, below), max(above, below)
    for k in range(N_INDICATORS):
        medians[k] = (work[(count - 1) // 2, k] + work[count // 2, k]) / 2
