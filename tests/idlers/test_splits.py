import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from beltwise_ml.idlers.splits import choose_grouping, held_out_folds, shuffled_fold, speed_groups
from beltwise_ml.idlers.windows import Examples, spread_evenly


@pytest.mark.parametrize(
    ("columns", "split"),
    [
        ({"specimen": ["a", "b", "c", "d"], "rpm": [600, 900, 600, 900]}, "held_out_specimen"),
        ({"specimen": ["a", " A", "c", "c"], "rpm": [600, 900, 600, 900]}, "held_out_speed"),
        ({"idler_id": ["a", "b", "c", "d"], "rpm": [600, 601, 599, 600]}, "held_out_idler"),
        ({}, "held_out_recording"),
    ],
)
def test_the_most_demanding_unit_is_held_out(columns, split):
    recordings = pd.DataFrame({"idler_id": ["x"] * 4, "specimen": None, "rpm": np.nan} | columns)
    assert choose_grouping(recordings, np.array([0, 0, 1, 1])).split == split


def test_many_speeds_become_a_few_ranges():
    groups = speed_groups(np.arange(400.0, 700))
    assert len(set(groups)) == 6
    assert (np.diff(groups) >= 0).all()


@given(st.lists(st.integers(2, 5), min_size=2, max_size=5))
def test_folds_keep_groups_whole_and_test_each_row_once(groups_per_class):
    label = np.repeat(np.arange(len(groups_per_class)), groups_per_class).repeat(3)
    rows = np.arange(len(label))
    folds = held_out_folds(Examples(rows, rows, rows, rows, label, rows, rows // 3), 4)
    assert sorted(np.concatenate([fold.test for fold in folds])) == list(rows)
    for fold in folds:
        assert not set(fold.train // 3) & set(fold.test // 3)
        assert set(label[fold.train]) == set(label)


def test_a_class_of_one_group_is_never_tested():
    label, rows = np.array([0, 0, 1, 1, 2]), np.arange(5)
    folds = held_out_folds(Examples(rows, rows, rows, rows, label, rows, rows % 2), 4)
    assert sorted(np.concatenate([fold.test for fold in folds])) == [0, 1, 2, 3]


def test_the_shuffled_split_tests_a_quarter_of_each_class():
    labels = np.repeat([0, 1, 2], [40, 40, 1])
    fold = shuffled_fold(labels, 0.25, np.random.default_rng(0))
    assert list(np.bincount(labels[fold.test])) == [10, 10]


def test_sampling_is_bounded_and_keeps_all_of_a_rare_class():
    labels = np.repeat([0, 1], [100_000, 7])
    chosen = spread_evenly(labels, 300)
    assert list(np.bincount(labels[chosen])) == [293, 7]
    assert np.diff(chosen[:293]).max() < 350
