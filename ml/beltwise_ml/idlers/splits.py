"""Dividing examples into those that train and those that test."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from beltwise_ml.idlers.labels import Ints
from beltwise_ml.idlers.windows import Examples

SHUFFLED = "shuffled"

_SAME_SPEED = 1.02
_MOST_SINGLE_FOLDS = 6
"""Up to this many groups are held out one at a time."""


@dataclass(frozen=True)
class Fold:
    train: Ints
    test: Ints


@dataclass(frozen=True)
class Grouping:
    split: str
    """The name under which its scores are reported."""
    groups: Ints


def choose_grouping(recordings: pd.DataFrame, labels: Ints) -> Grouping:
    """Group recordings by the most demanding unit of which most classes have two or more."""
    idlers = recordings["idler_id"].astype("string").str.strip().str.upper()
    specimens = recordings["specimen"].astype("string").str.strip().str.upper()
    candidates = {
        "held_out_speed": speed_groups(recordings["rpm"].to_numpy(float, na_value=np.nan)),
        "held_out_idler": pd.factorize(idlers, sort=True)[0],
        "held_out_recording": np.arange(len(labels)),
    }
    if specimens.notna().any():
        known = pd.factorize(specimens.fillna(idlers), sort=True)[0]
        candidates = {"held_out_specimen": known, **candidates}
    for split, groups in candidates.items():
        if _can_hold_out(labels, groups):
            return Grouping(split, groups)
    return Grouping("held_out_half_recording", np.arange(len(labels)))


def speed_groups(rpm: NDArray[np.float64]) -> Ints:
    """Number each speed, or each range of speeds if there are many. No speed is one more."""
    starts: list[float] = []
    for speed in np.unique(rpm[rpm > 0]):
        if not starts or speed > _SAME_SPEED * starts[-1]:
            starts.append(speed)
    groups = np.searchsorted(starts, np.nan_to_num(rpm), side="right") - 1
    if len(starts) > _MOST_SINGLE_FOLDS:
        groups = groups * _MOST_SINGLE_FOLDS // len(starts)
    return np.asarray(groups + 1)


def held_out_folds(examples: Examples, n_folds: int) -> list[Fold]:
    """Folds that keep groups whole; failing that recordings, or else halves of recordings.

    A class that would be missing from a fold's training rows stays in them, untested.
    """
    for groups in (examples.group, examples.recording, _halves(examples.recording)):
        if _can_hold_out(examples.label, groups):
            return _deal(examples.label, groups, n_folds)
    return []


def shuffled_fold(labels: Ints, test_share: float, rng: np.random.Generator) -> Fold:
    """The paper's split: a random share of each class's windows, wherever they came from."""
    is_test = np.zeros(len(labels), dtype=bool)
    for label in np.unique(labels):
        rows = rng.permutation(np.flatnonzero(labels == label))
        is_test[rows[: min(int(np.ceil(test_share * len(rows))), len(rows) - 1)]] = True
    return Fold(np.flatnonzero(~is_test), np.flatnonzero(is_test))


def _can_hold_out(labels: Ints, groups: Ints) -> bool:
    groups_per_class = pd.Series(groups).groupby(labels).nunique()
    return bool((groups_per_class > 1).mean() >= 0.5)


def _halves(recording: Ints) -> Ints:
    by_recording = pd.Series(recording).groupby(recording)
    is_late = 2 * by_recording.cumcount() >= by_recording.transform("size")
    return np.asarray(2 * recording + is_late)


def _deal(labels: Ints, groups: Ints, n_folds: int) -> list[Fold]:
    _, first_row, position = np.unique(groups, return_index=True, return_inverse=True)
    if len(first_row) <= _MOST_SINGLE_FOLDS:
        n_folds = len(first_row)
    # Dealing class by class spreads each class's groups over the folds.
    turn = np.argsort(np.argsort(labels[first_row], kind="stable"))
    folds = []
    for fold in range(n_folds):
        is_test = turn[position] % n_folds == fold
        is_test &= np.isin(labels, labels[~is_test])
        if is_test.any():
            folds.append(Fold(np.flatnonzero(~is_test), np.flatnonzero(is_test)))
    return folds
