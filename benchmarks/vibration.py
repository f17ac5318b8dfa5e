"""Every figure comes from `beltwise run --only ingest,score` with default settings. The speed is
that of the whole command on 20 Parquet batches with no labels, once Numba has compiled. The
PyWavelets loop finds only the 16 energies of records already in memory, on one core. A false
alarm is each entry of a healthy idler into alarm, over the nights on which it was judged. The
rules were developed with the IMS run in view, so its figures are not a held-out test.
"""

import shutil
import tempfile
import time
from dataclasses import replace
from datetime import date, datetime
from pathlib import Path

import duckdb
import numpy as np
import pandas as pd
import pywt

from beltwise.simulate.idlers import Batch, Fleet, FleetSpec, simulate_fleet
from beltwise.site import Site
from benchmarks.figure import Figure
from benchmarks.idler_sites import run_scoring, write_register

IMS = Path(__file__).resolve().parents[2] / "shared" / "data" / "ims-run-to-failure"
DAYS_A_MONTH = 30.44


def measure(quick: bool = False) -> list[Figure]:
    with tempfile.TemporaryDirectory() as folder:
        root = Path(folder)
        # The real run goes first, and leaves Numba's cache as any night but the first finds it.
        real = _run_to_failure(Site(root / "ims")) if IMS.is_dir() else []
        fleets = _fleets(root, quick)
        return [*_speed(Site(root / "speed"), quick), *real, *fleets]


def _speed(site: Site, quick: bool) -> list[Figure]:
    conveyors = tuple(f"CV{number}" for number in range(1 if quick else 10))
    fleet = simulate_fleet(FleetSpec(1001, conveyors, 500, 20, faulty_share=0.02))
    # Simulating is slower than what is measured, so later nights turn and scale the first ones.
    simulated = list(fleet.nights(2))
    rng = np.random.default_rng(1001)
    for night in range(fleet.spec.nights):
        first = simulated[night % 2]
        manifest = first.manifest.assign(
            recorded_at=simulated[0].manifest["recorded_at"] + pd.Timedelta(days=night)
        )
        samples_g = np.roll(first.samples_g, 97 * night, axis=1) * np.float32(rng.normal(1, 0.05))
        Batch(manifest, samples_g).write(site.inbox / "vibration" / f"{night:02d}.parquet")
    write_register(site, fleet.idlers)
    n_records = len(fleet.idlers) * fleet.spec.nights
    cold, again = run_scoring(site, fleet.spec.end_date), run_scoring(site, fleet.spec.end_date)
    assert len(_query(site, "select 1 from idler_scores")) == n_records
    loop_s = _pywavelets_loop_s(simulated[0].samples_g) * n_records / len(fleet.idlers)
    data, share = f"simulated, {n_records:,} records of 4,095 samples", cold.wall_s / loop_s
    return [
        Figure("Ingest, score and publish, all features", cold.wall_s, "s", data),
        Figure("PyWavelets loop, energies alone (scaled from a twentieth)", loop_s, "s", data),
        Figure("Share of the loop's time", share, "", data, "0.5 or less", share <= 0.5),
        Figure("Peak memory", cold.peak_mb, "MB", data, "under 2,000", cold.peak_mb < 2000),
        Figure("The next night, with nothing new", again.wall_s, "s", data),
    ]


def _pywavelets_loop_s(samples_g: np.ndarray) -> float:
    started = time.perf_counter()
    for samples in samples_g.astype(float):
        nodes = pywt.WaveletPacket(samples, "db8", maxlevel=4).get_level(4, order="freq")
        energies = np.array([node.data @ node.data for node in nodes])
        energies /= energies.sum()
    return time.perf_counter() - started


def _run_to_failure(site: Site) -> list[Figure]:
    shutil.copytree(IMS / "inbox", site.inbox, copy_function=shutil.copyfile)
    run_scoring(site, date(2004, 2, 19))
    scores = _query(site, "select idler_id, recorded_at, state from idler_scores")
    end = scores["recorded_at"].max()
    alarms = scores[scores["state"] == "alarm"]
    is_failing = alarms["idler_id"] == "BEARING-1"
    first = alarms.loc[is_failing, "recorded_at"].min()
    in_time = datetime(2004, 2, 16, 1) <= first <= datetime(2004, 2, 16, 15)
    early = int((alarms.loc[~is_failing, "recorded_at"] < datetime(2004, 2, 17, 6)).sum())
    stopped = int((scores.nlargest(8, "recorded_at")["state"] == "not_assessed").sum())
    data, warning_h = "laboratory bearings (IMS)", (end - first) / pd.Timedelta(hours=1)
    return [
        Figure("Warning before bearing 1 fails", warning_h, "h", data, "63 to 77", in_time),
        Figure("Alarms on the others while they are clean", early, "", data, "0", early == 0),
        Figure("Stopped recordings not assessed", stopped, "of 8", data, "8", stopped == 8),
    ]


def _fleets(root: Path, quick: bool) -> list[Figure]:
    conveyors = tuple(f"CV{number}" for number in range(2 if quick else 25))
    spec = FleetSpec(1002, conveyors, idlers_per_conveyor=20, nights=150, faulty_share=0)
    scores = _score_fleet(Site(root / "healthy"), simulate_fleet(spec))
    judged = scores[scores["state"].isin(["normal", "watch", "alarm"])]
    months = len(judged) / DAYS_A_MONTH
    is_alarm = judged["state"] == "alarm"
    was_alarm = is_alarm.groupby(judged["idler_id"]).shift(fill_value=False)
    rate = 1000 * float((is_alarm & ~was_alarm).sum()) / months
    healthy = f"simulated, {months:,.0f} healthy idler-months with changing load and speed"

    spec = replace(spec, seed=1003, conveyor_ids=conveyors[:8], nights=80, faulty_share=0.2)
    fleet = simulate_fleet(spec)
    faults = fleet.true_faults.dropna().set_index("idler_id")
    scores = _score_fleet(Site(root / "failing"), fleet)
    night = (scores["recorded_at"] - scores["recorded_at"].min()).dt.days
    first_alarm = night[scores["state"] == "alarm"].groupby(scores["idler_id"]).min()
    due = faults[faults["onset_night"] + faults["nights_to_grade_2"] < spec.nights]
    delay = first_alarm.reindex(due.index) - due["onset_night"]
    caught = 100 * float((delay <= due["nights_to_grade_2"]).mean())
    failing = f"simulated, {len(due)} failing idlers recorded nightly"
    return [
        Figure("False alarms", rate, "per 1,000 idler-months", healthy, "under 1", rate < 1),
        Figure("On watch", 100 * (judged["state"] == "watch").mean(), "% of recordings", healthy),
        Figure("In alarm by the time the damage reaches grade 2", caught, "%", failing),
        Figure("Median time from onset to alarm", float(delay.median()), "nights", failing),
    ]


def _score_fleet(site: Site, fleet: Fleet) -> pd.DataFrame:
    write_register(site, fleet.idlers)
    for night, batch in enumerate(fleet.nights()):
        batch.write(site.inbox / "vibration" / f"{night:03d}.parquet")
    run_scoring(site, fleet.spec.end_date)
    shutil.rmtree(site.inbox)
    return _query(site, "select idler_id, recorded_at, state from idler_scores order by all")


def _query(site: Site, sql: str) -> pd.DataFrame:
    with duckdb.connect(site.warehouse, read_only=True) as warehouse:
        return warehouse.execute(sql).df()
