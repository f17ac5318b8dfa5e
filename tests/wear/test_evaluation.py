import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.compose import make_column_transformer
from sklearn.linear_model import LinearRegression, Ridge
from sklearn.neighbors import KNeighborsRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler
from sklearn.tree import ExtraTreeRegressor

from beltwise_ml.errors import DataError
from beltwise_ml.wear.evaluation import evaluate
from beltwise_ml.wear.validation import permutation
from beltwise_ml.wear.validation.dataset import Dataset
from beltwise_ml.wear.validation.folds import deal_folds
from tests.wear.fleets import QUICK


def plots(n_groups=40):
    rng = np.random.default_rng(0)
    n = 3 * n_groups
    table = pd.DataFrame({"plot": np.arange(n) // 3, "cause": rng.random(n), "idle": rng.random(n)})
    table["echo"] = table["cause"] + rng.normal(0, 0.02, n)
    table["soil"] = np.where(table["plot"] % 2, "clay", "sand")
    table["crop"] = 5 + 3 * table["cause"] + (table["soil"] == "clay") + rng.normal(0, 0.1, n)
    return table


def run(table, **options):
    return evaluate(table, **{"target": "crop", "group": "plot", "settings": QUICK, **options})


def dataset(levels, group):
    rows = pd.Series(range(len(group)))
    return Dataset.of(pd.DataFrame({"duty": levels}), rows, pd.Series(group))


@pytest.fixture(scope="module")
def evaluation():
    by_name = make_column_transformer((OneHotEncoder(), ["soil"]), ("passthrough", ["cause"]))
    estimators = {
        "bare": LinearRegression(),
        "scaled": make_pipeline(StandardScaler(), Ridge()),
        "by_name": make_pipeline(by_name, LinearRegression()),
    }
    return run(plots(), estimators=estimators)


@settings(max_examples=40)
@given(st.integers(10, 60), st.integers(3, 10), st.integers(0, 1000))
def test_groups_are_dealt_evenly_and_every_shared_duty_is_in_two_folds(n_groups, n_folds, repeat):
    group = np.repeat(np.arange(n_groups), np.arange(n_groups) % 3 + 1)
    duty = np.array(["alone", "a", "a", "b", "b", "c", "c", *["yard"] * n_groups])[group]
    fold = pd.Series(deal_folds(dataset(duty, group), n_folds, repeat, seed=0))
    assert (fold.groupby(group).nunique() == 1).all()
    assert np.ptp(np.bincount(fold.groupby(group).first(), minlength=n_folds)) <= 1
    assert (fold.groupby(duty).nunique().drop("alone") >= 2).all()


def test_dealing_ends_when_a_valid_deal_is_all_but_impossible():
    group = np.arange(200)
    fold = deal_folds(dataset((group // 2).astype(str), group), 2, repeat=0, seed=0)
    assert np.bincount(fold).tolist() == [100, 100]


def test_fold_scores_are_those_worked_by_hand(evaluation):
    table = plots()
    data = Dataset.of(table[["soil"]], table["crop"], table["plot"])
    tested = deal_folds(data, QUICK.folds, repeat=1, seed=QUICK.seed) == 2
    squares = (table["crop"][tested] - table["crop"][~tested].mean()) ** 2
    row = evaluation.fold_scores.set_index(["algorithm", "repeat_number", "fold_number"]).loc[
        "null", 2, 3
    ]
    assert row["rmse"] == pytest.approx(np.sqrt(squares.mean()))
    assert row["r2"] == pytest.approx(1 - squares.mean() / table["crop"][tested].var(ddof=0))


def test_scores_find_the_noise_level_and_pair_the_folds(evaluation):
    scores = evaluation.scores.set_index("algorithm")
    assert scores.loc["linear", "rmse_mean"] == pytest.approx(0.1, rel=0.15)
    assert scores.loc[["random_forest", "champion"], "n_folds"].tolist() == [10, 5]
    first = evaluation.fold_scores.query("repeat_number == 1").groupby("algorithm")["rmse"].mean()
    gain = 100 * (1 - first["champion"] / first["null"])
    assert scores.loc["champion", "improvement_over_null_pct"] == pytest.approx(gain)
    assert evaluation.tuning.query("algorithm == 'random_forest'")["n_folds"].sum() == 10


def test_any_regressor_or_pipeline_gets_the_same_folds_and_shuffles(evaluation):
    rmse = evaluation.scores.set_index("algorithm")["rmse_mean"]
    assert rmse["bare"] == pytest.approx(rmse["linear"])
    assert rmse[["scaled", "by_name"]].max() < 0.15
    rise = evaluation.importance.pivot(
        index="variable", columns="algorithm", values="delta_rmse_mean"
    )
    np.testing.assert_allclose(rise["bare"], rise["linear"], atol=1e-9)
    assert rise["by_name"][["idle", "echo"]].tolist() == pytest.approx([0, 0])


def test_conditional_importance_discounts_only_the_correlated_predictors(evaluation):
    forest = evaluation.importance.query("algorithm == 'random_forest'").set_index("variable")
    plain, conditional = forest["delta_rmse_mean"], forest["conditional_delta_rmse_mean"]
    assert abs(plain["idle"]) < 0.03 < 0.1 < plain["echo"]
    assert conditional["echo"] < 0.2 * plain["echo"]
    assert conditional["soil"] == pytest.approx(plain["soil"], rel=0.3)


def test_no_algorithm_can_learn_a_group_from_itself():
    rng = np.random.default_rng(0)
    groups = pd.DataFrame(rng.random((60, 3)), columns=["a", "b", "crop"]).rename_axis("plot")
    table = groups.loc[groups.index.repeat(4)].reset_index()
    scores = run(table, estimators={"nearest": KNeighborsRegressor(1)}).scores
    assert scores["improvement_over_null_pct"].max() < 5


def test_results_depend_on_neither_threads_nor_batch_size(monkeypatch):
    options = {"estimators": {"unseeded": ExtraTreeRegressor()}, "predictors": ["cause", "idle"]}
    one = run(plots(12), **options)
    three = run(plots(12), **options, settings=QUICK.model_copy(update={"threads": 3}))
    pd.testing.assert_frame_equal(one.importance, three.importance, check_exact=True)
    pd.testing.assert_frame_equal(one.fold_scores, three.fold_scores, check_exact=True)
    monkeypatch.setattr(permutation, "_CELLS_AT_ONCE", 100)
    pd.testing.assert_frame_equal(one.importance, run(plots(12), **options).importance)


def test_gaps_useless_columns_and_a_target_of_either_sign_are_no_obstacle():
    table = plots(20).assign(empty=np.nan, same=0.1, label=[f"row {n}" for n in range(60)])
    table["crop"] -= 7
    table.loc[::7, "idle"] = table.loc[::9, "soil"] = table.loc[5, "crop"] = None
    found = run(table.convert_dtypes(), estimators={"ridge": Ridge()})
    assert found.n_rows == 59
    assert "log_linear" not in set(found.scores["algorithm"])
    assert (found.scores.query("algorithm != 'null'")["improvement_over_null_pct"] > 20).all()


@pytest.mark.parametrize(
    ("table", "options", "message"),
    [
        (plots(3), {}, "Too few groups: plot has 3"),
        (plots(4), {}, "ask for 4 folds or fewer"),
        (plots().assign(crop=2.0), {}, "crop is the same in every row"),
        (plots(), {"target": "yield"}, "no column 'yield'. The columns are 'plot', 'cause'"),
        (plots(), {"predictors": ["rain"]}, "no column 'rain'"),
        (plots(), {"predictors": ["crop"]}, "crop is the target"),
        (plots(), {"target": "soil"}, "must be numbers, but it holds 'sand'"),
        (plots()[["plot", "crop"]], {}, "no predictors"),
        (plots(), {"estimators": {"linear": Ridge()}}, "'linear' is taken"),
    ],
)
def test_a_table_that_cannot_be_evaluated_says_why(table, options, message):
    with pytest.raises(DataError, match=message):
        run(table, **options)
