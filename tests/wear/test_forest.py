from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.tree import DecisionTreeRegressor
from sklearn.utils.estimator_checks import parametrize_with_checks

from beltwise_ml.wear.forest.estimator import RandomForest
from beltwise_ml.wear.forest.tuning import TunedForest, search


def whole_tree(X, y, **parameters):
    """One tree on every row once: with a single group, the bootstrap can draw nothing else."""
    forest = RandomForest(trees=1, mtry=X.shape[1], random_state=0, **parameters)
    return forest.fit(X, y, groups=np.zeros(len(y)))


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.SkipTestWarning")
@parametrize_with_checks([RandomForest(trees=20), TunedForest(trees=20, tuning_trees=5)])
def test_scikit_learn_conventions(estimator, check):
    check(estimator)


@settings(max_examples=40)
@given(st.integers(0, 10**6), st.integers(2, 300), st.integers(1, 12), st.sampled_from([4, 10**4]))
def test_splits_match_scikit_learns_tree(seed, n_rows, node_size, n_values):
    rng = np.random.default_rng(seed)
    X, y = rng.integers(n_values, size=(n_rows, 3)).astype(float), rng.normal(size=n_rows)
    theirs = DecisionTreeRegressor(min_samples_split=node_size + 1).fit(X, y)
    np.testing.assert_allclose(
        whole_tree(X, y, node_size=node_size).predict(X), theirs.predict(X), atol=1e-12
    )


def test_thresholds_lie_midway_as_scikit_learns_do():
    rng = np.random.default_rng(0)
    X, y = rng.integers(1000, size=(80, 1)).astype(float), rng.normal(size=80)
    between = np.arange(-5, 1005, 0.25)[:, None]
    theirs = DecisionTreeRegressor(min_samples_split=6).fit(X, y)
    np.testing.assert_allclose(whole_tree(X, y).predict(between), theirs.predict(between))


@settings(max_examples=25)
@given(st.integers(0, 10**6), st.integers(2, 10))
def test_a_category_is_split_into_the_best_of_all_subsets(seed, n_levels):
    rng = np.random.default_rng(seed)
    level, y = np.arange(60) % n_levels, rng.normal(size=60)
    stump = whole_tree(level[:, None], y, categorical=[0], node_size=59)
    subsets = (s for size in range(1, n_levels) for s in combinations(range(n_levels), size))
    sides = (np.isin(level, subset) for subset in subsets)
    best = min(y[side].var() * side.sum() + y[~side].var() * (~side).sum() for side in sides)
    assert np.sum((stump.predict(level[:, None]) - y) ** 2) == pytest.approx(best)


def test_text_columns_are_categories_and_an_unseen_level_follows_the_majority():
    table = pd.DataFrame({"duty": ["a"] * 10 + ["b"] * 5 + ["c"] * 10})
    tree = whole_tree(table, np.where(table["duty"] == "b", 1.0, 7.0))
    asked = pd.DataFrame({"duty": ["b", "c", "never seen", None]})
    np.testing.assert_allclose(tree.predict(asked), [1, 7, 7, 7])


def test_a_missing_number_is_taken_as_the_median():
    X = np.column_stack([np.arange(21.0), np.full(21, np.nan)])
    forest = RandomForest(30, mtry=2, random_state=0).fit(X, X[:, 0])
    missing, median = forest.predict([[np.nan, np.nan], [10, 3]])
    assert missing == median == pytest.approx(10, abs=1)


def test_rows_are_out_of_bag_as_often_as_a_bootstrap_leaves_them():
    rng = np.random.default_rng(0)
    forest = RandomForest(1, random_state=0).fit(rng.random((5000, 2)), rng.random(5000))
    assert np.isfinite(forest.oob_prediction_).mean() == pytest.approx(np.exp(-1), abs=0.02)


def test_a_grouped_bootstrap_does_not_let_a_group_predict_itself():
    rng = np.random.default_rng(0)
    group = np.repeat(np.arange(40), 8)
    X, y = rng.random((40, 3))[group], rng.normal(size=40)[group]
    assert RandomForest(200, random_state=0).fit(X, y).oob_mse_ < 0.2 * y.var()
    assert RandomForest(200, random_state=0).fit(X, y, group).oob_mse_ > 0.9 * y.var()


def test_a_seed_gives_the_same_forest_on_any_number_of_threads():
    rng = np.random.default_rng(0)
    X, y = rng.random((2000, 4)), rng.random(2000)
    asked = rng.random((45_000, 4))
    one, three = (RandomForest(60, random_state=5, n_jobs=n).fit(X, y) for n in (1, 3))
    np.testing.assert_array_equal(one.oob_prediction_, three.oob_prediction_)
    np.testing.assert_array_equal(one.predict(asked), three.predict(asked))
    assert RandomForest(60, random_state=6).fit(X, y).oob_mse_ != one.oob_mse_


def test_a_hundred_thousand_distinct_values_split_as_in_scikit_learn():
    rng = np.random.default_rng(0)
    X = rng.permutation(100_000)[:, None].astype(float)
    y = np.sin(X[:, 0] / 5000) + rng.normal(0, 0.1, len(X))
    theirs = DecisionTreeRegressor(min_samples_split=6).fit(X, y)
    np.testing.assert_allclose(whole_tree(X, y).predict(X), theirs.predict(X), atol=1e-9)


def test_a_hundred_thousand_rows_with_seventy_thousand_levels():
    rng = np.random.default_rng(0)
    level = np.arange(100_000) % 70_000
    y = rng.normal(size=70_000)[level]
    tree = whole_tree(level[:, None], y, categorical=[0], node_size=1)
    np.testing.assert_allclose(tree.predict(level[:, None]), y, atol=1e-6)
    assert sum(array.nbytes for array in tree.trees_[0]) < 100 * len(y)


def test_a_large_offset_does_not_blunt_the_splits():
    X = np.arange(100.0)[:, None]
    y = 1e12 + (X[:, 0] > 30)
    np.testing.assert_allclose(whole_tree(X, y).predict(X) - 1e12, y - 1e12, atol=1e-3)


@pytest.mark.parametrize("wrong", [{"mtry": 3}, {"mtry": 0}, {"trees": 0}, {"node_size": 0}])
def test_impossible_parameters_are_refused(wrong):
    with pytest.raises(ValueError, match=next(iter(wrong))):
        RandomForest(**wrong).fit(np.eye(2), [0, 1])


@pytest.mark.parametrize(
    ("errors", "tried", "best"),
    [
        ({1: 1.0, 2: 1.0, 4: 1.1}, [2, 1, 4], 2),
        ({1: 0.99, 2: 1.0, 4: 1.1}, [2, 1, 4], 1),
        ({1: 1.2, 2: 1.0, 4: 0.96}, [2, 1, 4], 4),
        ({1: 1.2, 2: 1.0, 4: 0.9, 8: 0.89}, [2, 1, 4, 8], 8),
        ({1: 0.8, 2: 1.0, 4: 0.9}, [2, 1, 4], 1),
    ],
)
def test_the_search_goes_on_only_while_it_gains_five_percent(errors, tried, best):
    asked = []
    assert search(lambda value: asked.append(value) or errors[value], 2, 8, 0.05) == best
    assert asked == tried


def test_tuning_finds_that_one_strong_predictor_needs_a_large_mtry():
    X = np.random.default_rng(0).random((150, 8))
    tuned = TunedForest(100, random_state=1, tuning_trees=30).fit(X, X[:, 0])
    plain = RandomForest(100, mtry=8, random_state=1).fit(X, X[:, 0])
    assert tuned.mtry_ == 8
    np.testing.assert_allclose(tuned.predict(X), plain.predict(X))


def test_tuning_finds_that_noise_needs_large_nodes():
    rng = np.random.default_rng(0)
    forest = TunedForest(100, node_size=2, random_state=0, improvement=0.005, tune_node_size=True)
    assert forest.fit(rng.random((300, 1)), rng.random(300)).node_size_ >= 16


def test_the_out_of_bag_curve_ends_at_the_forests_own_error():
    X = np.random.default_rng(0).random((100, 3))
    forest = RandomForest(200, random_state=0)
    few, many = forest.oob_curve(X, X.sum(axis=1), [5, 200])
    assert few > many == pytest.approx(forest.fit(X, X.sum(axis=1)).oob_mse_)
