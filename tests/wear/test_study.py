import numpy as np
import pandas as pd
import pytest

from beltwise_ml.errors import DataError
from beltwise_ml.wear import exploration
from beltwise_ml.wear.predictors import NUMERIC, PREDICTORS, TARGET
from beltwise_ml.wear.ranges import Ranges, coverage
from beltwise_ml.wear.study import judge_belts, run_study
from tests.wear.fleets import QUICK, fleet, power_law

BELTS = fleet(120)
TYPICAL = pd.DataFrame(
    {
        "belt_width_mm": [1600],
        "belt_length_m": 400,
        "belt_speed_m_s": 4.2,
        "belt_strength_kn_m": 1250,
        "drop_height_m": 7,
        "percent_fines": 60,
        "duty_group": "Transfer",
    }
)


@pytest.fixture(scope="module")
def study():
    belts = BELTS.copy()
    belts.loc[[10, 50], TARGET] *= [2, 0.4]
    belts.loc[100, ["belt_length_m", "load_frequency_hz"]] = np.nan
    return run_study(belts, QUICK, {"Car dumper": "Transfer"})


def answer(study, conveyor):
    row = study.model.predict_range(conveyor).iloc[0]
    assert 0 <= row["rate_p10"] < row["rate_mm_per_mt"] < row["rate_p90"] < np.inf
    return row


def width(row):
    return (row["rate_p90"] - row["rate_p10"]) / row["rate_mm_per_mt"]


def test_ranges_hold_four_in_five_new_belts_whether_slow_or_fast():
    # The large errors of belts with no length must not widen the ranges of complete ones.
    belts = fleet(300)
    belts.loc[belts.index % 5 == 0, ["belt_length_m", "load_frequency_hz"]] = np.nan
    study = run_study(belts, QUICK)
    new = fleet(1500, seed=1)
    ranges = study.model.predict_range(new)
    inside = new[TARGET].between(ranges["rate_p10"], ranges["rate_p90"])
    by_half = inside.groupby(ranges["rate_mm_per_mt"] > ranges["rate_mm_per_mt"].median()).mean()
    assert by_half.tolist() == pytest.approx([0.8, 0.8], abs=0.07)
    assert study.range_coverage == pytest.approx(0.8, abs=0.05)


@pytest.mark.parametrize("grows_with_rate", [False, True])
def test_calibration_learns_whether_error_grows_with_the_rate(grows_with_rate):
    rng = np.random.default_rng(0)
    predicted = rng.uniform(0.2, 1, (1, 4000))
    measured = predicted[0] + rng.normal(0, 0.1 * (predicted[0] if grows_with_rate else 1), 4000)
    _, above = Ranges.calibrate(predicted, measured, np.arange(4000)).margins(np.array([0.25, 1]))
    assert above == pytest.approx([0.032 if grows_with_rate else 0.128, 0.128], rel=0.15)
    assert coverage(predicted, measured, np.arange(4000)) == pytest.approx(0.8, abs=0.01)


def test_a_complete_conveyor_gets_the_planted_rate_and_no_note(study):
    row = answer(study, TYPICAL)
    assert row["rate_mm_per_mt"] == pytest.approx(power_law(TYPICAL)[0], rel=0.06)
    assert pd.isna(row["note"])
    assert not row["outside_training_range"]


@pytest.mark.parametrize("predictor", TYPICAL.columns)
def test_a_missing_predictor_gives_a_wider_answer_that_says_so(study, predictor):
    row = answer(study, TYPICAL.assign(**{predictor: None}))
    assert width(row) > width(answer(study, TYPICAL))
    assert predictor in row["missing_predictors"]
    assert f"missing {predictor}" in row["note"]
    assert row.equals(answer(study, TYPICAL.drop(columns=predictor)))


def test_ranges_still_hold_without_the_predictor_that_matters_most(study):
    new = fleet(300, seed=1).drop(columns=["belt_length_m", "load_frequency_hz"])
    ranges = study.model.predict_range(new)
    assert 0.72 < new[TARGET].between(ranges["rate_p10"], ranges["rate_p90"]).mean() < 0.92


def test_an_unseen_duty_is_wider_than_a_missing_one(study):
    row = answer(study, TYPICAL.assign(duty_group="Pipe"))
    assert row["unseen_duty"]
    assert row["note"] == "Wider range: unseen duty Pipe."
    assert width(row) > width(answer(study, TYPICAL.assign(duty_group=None)))


@pytest.mark.parametrize("duty", ["transfer ", "CAR-DUMPER"])
def test_a_registers_duty_joins_its_group_however_it_is_spelt(study, duty):
    as_registered = TYPICAL.drop(columns="duty_group").assign(duty=duty)
    assert answer(study, as_registered).equals(answer(study, TYPICAL))


@pytest.mark.parametrize("length_m", [0, 30, 1e9])
def test_a_design_beyond_the_fleet_is_flagged_and_stays_finite(study, length_m):
    row = answer(study, TYPICAL.assign(belt_length_m=length_m))
    assert row["outside_training_range"]
    assert "belt_length_m" in row["note"]
    assert width(row) > width(answer(study, TYPICAL))


def test_rows_keep_their_order_and_do_not_affect_each_other(study):
    mixed = pd.concat([TYPICAL.assign(belt_length_m=None), TYPICAL]).set_axis(["gap", "whole"])
    rates = study.model.predict_range(mixed)["rate_mm_per_mt"]
    assert rates["whole"] == pytest.approx(study.model.predict(TYPICAL)[0])
    assert study.model.predict_range(TYPICAL[:0]).empty
    with pytest.raises(ValueError, match="DataFrame with columns"):
        study.model.predict(pd.DataFrame({"length": [1]}))


def test_planted_anomalies_are_found(study):
    assert study.held_out["verdict"][[10, 50]].tolist() == ["faster", "slower"]
    assert (study.held_out["verdict"] == "as_expected").mean() > 0.75


def test_a_belt_with_no_length_is_judged_against_a_wider_range(study):
    held_out = study.held_out
    spread = (held_out["predicted_p90"] - held_out["predicted_p10"]) / held_out[
        "predicted_mm_per_mt"
    ]
    assert spread[100] > 2 * spread.median()


def test_measurement_error_can_explain_a_belt_outside_its_range():
    belts = BELTS[:4].assign(rate_mm_per_mt=[1.5, 1.5, 0.5, 0.5], std_err=[0.1, 0.2, 0.1, 0.2])
    judged = judge_belts(belts, np.ones(4), np.full((2, 4), 0.2), std_errs=2)
    assert judged["verdict"].tolist() == ["faster", "as_expected", "slower", "as_expected"]


def test_partial_dependence_is_the_mean_of_the_single_curves():
    effects = run_study(fleet(30), QUICK).effects.query("algorithm == 'champion'")
    by_duty = effects[effects["variable"] == "duty_group"]
    mean = by_duty[by_duty["belt_id"].isna()].set_index("level")[TARGET]
    singles = by_duty.dropna(subset="belt_id").groupby("level")[TARGET].mean()
    np.testing.assert_allclose(mean, singles)
    assert mean["Stacker"] / mean["Yard"] == pytest.approx(1.5 / 0.8, rel=0.2)


def test_the_summaries_count_belts_and_conveyors():
    belts = BELTS[:4].assign(conveyor_id=list("AABC"), duty_group=["Yard", "Yard", "Yard", None])
    assert exploration.duty_counts(belts)[["n_conveyors", "n_belts"]].values.tolist() == [
        [2, 3],
        [1, 1],
    ]
    assert exploration.belt_counts(belts).values.tolist() == [[1, 2], [2, 1]]
    pairs = exploration.correlations(BELTS).set_index(["variable", "other_variable"])["correlation"]
    assert pairs["belt_length_m", "load_frequency_hz"] < -0.6


SMALL = fleet(6)
AWKWARD = {
    "fewer conveyors than folds": fleet(4),
    "one belt to a conveyor": SMALL.drop_duplicates("conveyor_id"),
    "a duty on one conveyor": SMALL.assign(duty_group=np.where(SMALL.index == 0, "Pipe", "Yard")),
    "width alone": SMALL.assign(**dict.fromkeys(PREDICTORS[1:])),
    "identical conveyors": SMALL.assign(**SMALL[PREDICTORS].iloc[0]),
    "a predictor on one belt": SMALL.assign(drop_height_m=SMALL["drop_height_m"][:1]),
    "one rate unlike the rest": SMALL.assign(rate_mm_per_mt=np.where(SMALL.index == 0, 0.5, 0.2)),
    "hardly any wear": SMALL.assign(rate_mm_per_mt=SMALL[TARGET] - SMALL[TARGET].quantile(0.7)),
    "perfect measurements": SMALL.assign(std_err=0.0, rate_mm_per_mt=power_law(SMALL)),
}


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("name", AWKWARD)
def test_small_and_awkward_sites_get_sound_answers(name):
    belts = AWKWARD[name]
    study = run_study(belts, QUICK.model_copy(update={"trees": 5}))
    ranges = study.model.predict_range(fleet(20, seed=3))
    assert (ranges["rate_p10"] <= ranges["rate_mm_per_mt"]).all()
    assert (ranges["rate_mm_per_mt"] <= ranges["rate_p90"]).all()
    assert ranges["rate_mm_per_mt"].max() < 10 * belts[TARGET].max()
    assert np.isfinite(study.evaluation.scores["rmse_mean"]).all()
    assert study.settings.folds == min(QUICK.folds, belts["conveyor_id"].nunique())


def test_a_table_with_nothing_to_learn_says_so():
    with pytest.raises(DataError, match="same in every row"):
        run_study(SMALL.assign(rate_mm_per_mt=0.2), QUICK)
    with pytest.raises(DataError, match="any predictor"):
        run_study(SMALL.assign(**dict.fromkeys(NUMERIC), duty_group=None), QUICK)
