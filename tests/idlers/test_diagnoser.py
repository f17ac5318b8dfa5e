from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import skops.io
from scipy.signal import resample

from beltwise.warehouse.models import StoredModel
from beltwise_ml.errors import DataError
from beltwise_ml.idlers import training
from beltwise_ml.idlers.settings import IdlerSettings
from benchmarks.idler_diagnosis import judge, read_rig, simulated_rig
from benchmarks.idler_diagnosis import train_on as train_with
from tests.idlers.rigs import rig

FAULTS = ("outer", "inner")


def train_on(*recordings):
    return train_with(pd.concat(recordings, ignore_index=True), IdlerSettings(svm_c_values=(10,)))


@pytest.fixture(scope="module")
def trained():
    return train_on(rig(speeds=(600, 800, 1000), repeats=2, duration_s=1.3))


def test_faults_that_differ_only_in_rhythm_are_named_at_an_unseen_speed(trained):
    assert trained.champion == "signature_committee"
    assert judge(trained, rig(1, speeds=(700, 1100)))["is_right"].all()


def test_every_method_is_scored_on_both_splits(trained):
    assert {(each.method, each.split) for each in trained.evaluations} == {
        (method, split) for method in training.METHODS for split in ("shuffled", "held_out_speed")
    }


def test_gain_and_gravity_change_nothing(trained):
    quiet = rig(1)
    loud = quiet.assign(samples=[1 + 100 * samples for samples in quiet["samples"]])
    pd.testing.assert_frame_equal(judge(trained, quiet), judge(trained, loud), atol=0.01)


@pytest.mark.parametrize("signal", [{"rate_hz": 48_000}, {"duration_s": 5}])
def test_another_rate_or_a_longer_recording_is_named_too(trained, signal):
    assert judge(trained, rig(1, repeats=1, **signal))["is_right"].all()


@pytest.mark.parametrize("rpm", [np.nan, 10, 1e5])
def test_without_a_usable_speed_a_fault_is_still_a_fault(trained, rpm):
    recordings = rig(1).assign(rpm=rpm)
    diagnoses = judge(trained, recordings)
    assert diagnoses["failure_mode"].isin(FAULTS).equals(recordings["failure_mode"].isin(FAULTS))
    assert diagnoses["diagnosis_note"].str.contains("without roll speed").all()


def test_a_speed_that_does_not_fit_the_signal_is_set_aside(trained):
    diagnoses = judge(trained, rig(1, modes=FAULTS, speeds=(800,)).assign(rpm=980))
    assert diagnoses["diagnosis_note"].str.contains("without roll speed").all()


def test_noise_a_tone_silence_and_another_machine_are_unknown(trained):
    noise = np.random.default_rng(0).normal(size=4000)
    signals = [noise, noise.cumsum(), np.sin(np.arange(4000)) + 0.01 * noise, 0 * noise]
    signals += list(rig(1, repeats=1, resonances_hz=(450, 1200, 4800))["samples"])
    diagnoses = trained.model.predict(
        pd.DataFrame({"samples": signals, "sample_rate_hz": 12_000, "rpm": 800})
    )
    assert (diagnoses["failure_mode"] == "unknown").all()
    assert diagnoses["confidence"].isna().all()


@pytest.mark.parametrize(
    ("rate_hz", "n_samples", "reason"), [(100, 500, "rate is too low"), (12_000, 64, "Too short")]
)
def test_what_cannot_be_compared_is_unknown_and_says_why(trained, rate_hz, n_samples, reason):
    samples = rig(repeats=1)["samples"][0][:n_samples]
    [diagnosis] = trained.model.predict(
        pd.DataFrame({"samples": [samples], "sample_rate_hz": rate_hz})
    ).itertuples()
    assert diagnosis.failure_mode == "unknown"
    assert reason in diagnosis.diagnosis_note


def upsampled(recordings):
    samples = [resample(samples, 4 * len(samples)) for samples in recordings["samples"]]
    return recordings.assign(samples=samples, sample_rate_hz=48_000)


@pytest.mark.parametrize(
    ("one", "other"),
    [
        (lambda seed: rig(seed, ["outer"], repeats=12, rate_hz=48_000), {}),
        (lambda seed: rig(seed, ["outer"], repeats=12, duration_s=0.1), {}),
        (lambda seed: upsampled(rig(seed, ["outer"], repeats=12)), {"rate_hz": 48_000}),
    ],
    ids=["rate", "length", "empty band"],
)
def test_classes_that_differ_only_in_how_they_were_recorded_cannot_be_told_apart(one, other):
    twin = rig(2, ["outer"], repeats=12, **other).assign(failure_mode="twin")
    evaluations = train_on(one(1), twin).evaluations
    held_out = [each.indicators.accuracy for each in evaluations if each.split != "shuffled"]
    assert len(held_out) == 4
    assert max(held_out) < 0.8


def test_a_class_labelled_at_one_rate_is_named_at_the_other():
    mixed = train_on(rig(0, ["healthy"], rate_hz=48_000), rig(0, FAULTS))
    swapped = pd.concat([rig(1, ["healthy"]), rig(1, FAULTS, rate_hz=48_000)], ignore_index=True)
    assert judge(mixed, swapped)["is_right"].all()


@pytest.mark.parametrize(
    "signal", [{"duration_s": 0.32}, {"duration_s": 3}, {"rate_hz": 500, "duration_s": 1}]
)
def test_one_recording_a_class_is_enough_to_train(signal):
    recordings = rig(modes=["healthy", "outer"], speeds=[900], repeats=1, **signal)
    assert judge(train_on(recordings), recordings)["is_right"].all()


def test_faults_are_named_with_no_healthy_class_and_no_speed():
    recordings = [rig(seed, FAULTS, [900], 8).assign(rpm=np.nan) for seed in (0, 1)]
    assert judge(train_on(recordings[0]), recordings[1])["is_right"].all()


def test_one_class_is_refused():
    with pytest.raises(DataError, match="two classes"):
        train_on(rig(modes=["healthy"]))


def test_the_champion_is_the_cheapest_on_the_held_out_split(trained):
    def champion(costs):
        evaluations = [
            replace(
                each,
                indicators=replace(each.indicators, cost=costs.get((each.method, each.split), 1)),
            )
            for each in trained.evaluations
        ]
        return training.choose_champion(evaluations)

    assert champion({("svm_tree", "shuffled"): 0}) == "signature_committee"
    assert champion({("svm_tree", "held_out_speed"): 0.5}) == "svm_tree"


def test_the_papers_variant_as_champion_leaves_other_rates_to_the_committee(monkeypatch):
    monkeypatch.setattr(training, "choose_champion", lambda _: "svm_anova")
    svm = train_on(rig(modes=["healthy", "outer"]))
    svm = replace(svm, model=StoredModel("", "", skops.io.dumps(svm.model)).model)
    for rate_hz in (12_000, 48_000):
        diagnoses = judge(svm, rig(1, ["healthy", "outer"], rate_hz=rate_hz))
        assert diagnoses["is_right"].all()
        assert diagnoses["diagnosis_note"].notna().all() == (rate_hz != 12_000)
    assert svm.model.svm is not None


def test_confidence_matches_accuracy_on_unseen_simulated_rollers():
    diagnoses = judge(train_on(simulated_rig(11, 6, 6)), simulated_rig(12, 20, 2))
    assert 0.7 < diagnoses["is_right"].mean() < 0.97
    assert diagnoses["confidence"].mean() == pytest.approx(diagnoses["is_right"].mean(), abs=0.08)


def test_each_unseen_speed_of_the_hit_rig_is_named(shared):
    hit = read_rig("HIT")
    judged = [judge(train_on(hit[hit["rpm"] != rpm]), unseen) for rpm, unseen in hit.groupby("rpm")]
    assert pd.concat(judged)["is_right"].mean() >= 0.93
