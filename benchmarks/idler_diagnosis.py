"""Energies are timed as CPU time on one core, the best of five, in batches of 100 records of 4,095
samples.

On five simulated rigs with eight rollers in each of the nine classes, every method is scored on
the same folds of whole rollers. A "fresh rig" is a second one with other rollers.

On laboratory bearings, each speed in turn is left out of training and of the choice of champion.
Every recording is first multiplied by a random gain from 0.01 to 100, so that amplitude says
nothing. "Unknown" counts as wrong. The features were designed with the HIT rig in view, so its
figures are not a blind test. Rows that end in "windows" are the scores that `score` itself
publishes for that rig.
"""

import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
import pandas as pd
import pywt
import scipy.io
from numpy.typing import NDArray
from scipy.signal import resample_poly
from threadpoolctl import threadpool_limits

from beltwise.simulate.idlers import simulate_rig
from beltwise_ml.idlers import paper
from beltwise_ml.idlers.features.extract import extract_features
from beltwise_ml.idlers.features.wavelets import PAPER_SAMPLES, energy_shares
from beltwise_ml.idlers.labels import HEALTHY, LABEL_COLUMNS, UNKNOWN
from beltwise_ml.idlers.recordings import measure_recordings
from beltwise_ml.idlers.settings import IdlerSettings
from beltwise_ml.idlers.splits import SHUFFLED
from beltwise_ml.idlers.training import Training, train
from benchmarks.figure import Figure

PUBLIC_DATA = Path(__file__).resolve().parents[2] / "shared" / "data"

_SIMULATED = "simulated"


def measure(quick: bool = False) -> list[Figure]:
    with threadpool_limits(1):
        figures = _energies(200 if quick else 2000) + _unseen_rollers(1 if quick else 5)
        if PUBLIC_DATA.is_dir():
            rigs = {name: read_rig(name) for name in ("HIT", "UESTC", "CWRU")}
            figures += _unseen_speeds("HIT", rigs, least_percent=93)
            figures += _unseen_speeds("UESTC", rigs) + _swapped_rates(rigs["CWRU"])
    return figures


def read_rig(name: str) -> pd.DataFrame:
    """A public rig's labelled recordings, with their samples."""
    folder = PUBLIC_DATA / f"{name.lower()}-bearings/inbox/vibration/labelled"
    manifest = pd.read_csv(folder / "manifest.csv", dtype={"severity": str})
    manifest["samples"] = [
        scipy.io.loadmat(folder / file)[channel].ravel().astype(np.float32)
        for file, channel in zip(manifest["file"], manifest["channel"], strict=True)
    ]
    return manifest.reindex(columns=manifest.columns.union([*LABEL_COLUMNS, "specimen"]))


def train_on(recordings: pd.DataFrame, settings: IdlerSettings | None = None) -> Training:
    samples = recordings["samples"].to_numpy()
    return train(
        measure_recordings(recordings),
        lambda rows: ((row, samples[row]) for row in rows),
        settings or IdlerSettings(),
    )


def simulated_rig(seed: int, rollers_per_class: int, recordings_each: int = 12) -> pd.DataFrame:
    batch = simulate_rig(seed, rollers_per_class, recordings_each)
    return batch.manifest.assign(samples=list(batch.samples_g))


def judge(training: Training, recordings: pd.DataFrame) -> pd.DataFrame:
    """The diagnoses, and whether each is right in every part. Unknown is not right."""
    diagnoses = training.model.predict(recordings[["samples", "sample_rate_hz", "rpm"]])
    named, actual = (
        frame[LABEL_COLUMNS].astype("string").fillna("") for frame in (diagnoses, recordings)
    )
    return diagnoses.assign(is_right=(named == actual).all(axis=1).astype(bool))


def pywavelets_shares(windows: NDArray[np.floating]) -> NDArray[np.float64]:
    packet = pywt.WaveletPacket(windows, "db8", mode="symmetric", maxlevel=4, axis=-1)
    nodes = packet.get_level(4, order="freq")
    energies = np.stack([np.vecdot(node.data, node.data) for node in nodes], axis=-1)
    return np.asarray(energies / energies.sum(axis=-1, keepdims=True))


def _energies(n_records: int) -> list[Figure]:
    records = np.random.default_rng(1000).standard_normal((n_records, PAPER_SAMPLES), np.float32)
    records[::2] = 1 + 0.05 * records[::2]

    def rate(work: Callable[[NDArray[np.floating]], object], data: NDArray[np.floating]) -> float:
        def cpu_s() -> float:
            start = time.process_time()
            for first in range(0, len(data), 100):
                work(data[first : first + 100])
            return time.process_time() - start

        return len(data) / min(cpu_s() for _ in range(5))

    ours = rate(energy_shares, records)
    theirs = max(rate(pywavelets_shares, data) for data in (records, records.astype(float)))
    error = float(
        np.abs(energy_shares(records) / pywavelets_shares(records.astype(float)) - 1).max()
    )
    everything = rate(lambda batch: extract_features(batch, 13151.4), records)
    speed_up = ours / theirs
    return [
        Figure("Band energies, one core", ours, "records/s", _SIMULATED),
        Figure("Batched PyWavelets, its faster precision", theirs, "records/s", _SIMULATED),
        Figure("Speed against batched PyWavelets", speed_up, "×", _SIMULATED, "4", speed_up >= 4),
        Figure("Largest relative difference", error, "", _SIMULATED, "1e-5", error <= 1e-5),
        Figure("All features, one core", everything, "records/s", _SIMULATED),
    ]


def _unseen_rollers(n_rigs: int) -> list[Figure]:
    """Misses come from the same folds for every method; the rest from a second, fresh rig."""
    misses, accuracies, judged = [], [], []
    for seed in range(1000, 1000 + 2 * n_rigs, 2):
        training = train_on(simulated_rig(seed, 8))
        held_out = {e.method: e.indicators for e in training.evaluations if e.split != SHUFFLED}
        held_out["champion"] = held_out[training.champion]
        misses.append({method: each.false_negative_rate for method, each in held_out.items()})
        accuracies.append({method: each.accuracy for method, each in held_out.items()})
        fresh = simulated_rig(seed + 1, 20, 5)
        judged.append(judge(training, fresh).assign(is_faulty=fresh["failure_mode"] != HEALTHY))
    missed, right = (100 * pd.DataFrame(shares).mean() for shares in (misses, accuracies))
    ours, theirs = missed["champion"], missed[list(paper.METHODS)].min()
    everything = pd.concat(judged, ignore_index=True)
    named = everything[everything["failure_mode"] != UNKNOWN]
    tenths = named.groupby(pd.qcut(named["confidence"].rank(method="first"), 10))
    gap = (tenths["confidence"].mean() - tenths["is_right"].mean()).abs().mean()
    percentages = {
        "Unseen rollers: missed faults, the paper's best variant": theirs,
        "Unseen rollers: right class, champion": right["champion"],
        "Unseen rollers: right class, the paper's best variant": right[list(paper.METHODS)].max(),
        "Fresh rig: right class": 100 * everything["is_right"].mean(),
        "Fresh rig: faults called healthy": _percent_named(everything.query("is_faulty"), HEALTHY),
        "Fresh rig: called unknown": _percent_named(everything, UNKNOWN),
        "Fresh rig: gap between confidence and accuracy, by tenths": 100 * gap,
    }
    name, target = "Unseen rollers: missed faults, champion", "half the paper's"
    return [
        Figure(name, ours, "%", _SIMULATED, target, bool(ours <= theirs / 2)),
        *(Figure(name, value, "%", _SIMULATED) for name, value in percentages.items()),
    ]


def _unseen_speeds(
    name: str, rigs: dict[str, pd.DataFrame], least_percent: float | None = None
) -> list[Figure]:
    """Each speed in turn is left out of training, and so out of the choice of champion."""
    rig, rng = rigs[name], np.random.default_rng(1000)
    rig = rig.assign(samples=[samples * 10 ** rng.uniform(-2, 2) for samples in rig["samples"]])
    others = pd.concat([rigs[other] for other in rigs if other != name], ignore_index=True)
    trials: dict[str, list[pd.DataFrame]] = {}
    for speed, unseen in rig.groupby("rpm"):
        training = train_on(rig[rig["rpm"] != speed])
        variants = {
            "whole recordings": unseen,
            "pieces of 0.32 s": _pieces(unseen, 0.32),
            "rpm missing": unseen.assign(rpm=np.nan),
            "rpm 30% too high": unseen.assign(rpm=1.3 * unseen["rpm"]),
            "others": others,
        }
        for variant, recordings in variants.items():
            trials.setdefault(variant, []).append(judge(training, recordings))
    data = f"laboratory bearings ({name})"
    rejected = _percent_named(pd.concat(trials.pop("others")), UNKNOWN)
    figures = []
    for variant, judged in trials.items():
        percent = float(100 * pd.concat(judged)["is_right"].mean())
        goal = (str(least_percent), percent >= least_percent) if least_percent else ("", None)
        target, met = ("", None) if variant.startswith("rpm") else goal
        title = f"Unseen speed, random gains, {variant}: right class"
        figures.append(Figure(title, percent, "%", data, target, met))
    figures.append(Figure("Other rigs' recordings called unknown", rejected, "%", data))
    return figures + _model_scores(train_on(rig), data)


def _swapped_rates(rig: pd.DataFrame) -> list[Figure]:
    """The healthy file is labelled at 48 kHz and the faulty at 12: score them the other way."""
    rates_hz = 60_000 - rig["sample_rate_hz"]
    resampled = map(resample_poly, rig["samples"], rates_hz, rig["sample_rate_hz"])
    swapped = rig.assign(samples=list(resampled), sample_rate_hz=rates_hz)
    percent = 100 * judge(train_on(rig), swapped)["is_right"].mean()
    name = "Labelled recordings at the other class's sample rate: right class"
    return [Figure(name, percent, "%", "laboratory bearings (CWRU)")]


def _model_scores(training: Training, data: str) -> list[Figure]:
    return [
        Figure(f"{each.method}, {each.split}: windows", 100 * each.indicators.accuracy, "%", data)
        for each in training.evaluations
    ]


def _pieces(recordings: pd.DataFrame, duration_s: float) -> pd.DataFrame:
    size = round(duration_s * recordings["sample_rate_hz"].iloc[0])
    cut = [list(x[: len(x) // size * size].reshape(-1, size)) for x in recordings["samples"]]
    return recordings.assign(samples=cut).explode("samples", ignore_index=True)


def _percent_named(diagnoses: pd.DataFrame, failure_mode: str) -> float:
    return float(100 * (diagnoses["failure_mode"] == failure_mode).mean())
