"""One forest is 1,000 trees with `mtry` 2 on 148 belts, timed as the median CPU time of 21 fits on
one core. The `train` step is a whole process on a site that has never been trained, with Numba's
cache warm and everything at its default. Beside it ranger, on two threads, fits the paper's tuned
forests for the same folds and nothing else; a tenth of the repeats is timed and scaled up. It is
timed twice: with each `mtry` tried on a full forest, and on 200 trees as Beltwise tries it.

The champion and the paper's forest are trained on 95 conveyors and tested on about 280 others of
the same port, several times for each wear law. The true law, rescaled to the test belts, shows the
most that any model could gain. The paper's own error, 0.152 mm/Mt, is on data that is not public,
and cannot be compared with these.
"""

import statistics
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.ensemble import RandomForestRegressor

from beltwise.simulate.port import PortSpec, simulate_port
from beltwise.simulate.port_files import write_port
from beltwise.simulate.wear_laws import WEAR_LAWS
from beltwise.site import Site
from beltwise.warehouse.published import open_published
from beltwise_ml.wear.forest.estimator import RandomForest
from beltwise_ml.wear.predictors import CONVEYOR, TARGET
from beltwise_ml.wear.settings import WearModelSettings
from beltwise_ml.wear.study import run_study
from beltwise_ml.wear.validation.algorithms import paper_algorithms
from beltwise_ml.wear.validation.cross_validation import cross_validate
from benchmarks.figure import Figure
from benchmarks.process import BELTWISE, time_process
from benchmarks.wear_peers import dataset, run_r
from benchmarks.wear_tables import modelling_table

SEED = 1000
DATA = "simulated"
PAPER_BELTS_IN_A_FOLD, PAPER_CONVEYORS = 148, 95


def measure(quick: bool = False) -> list[Figure]:
    belts = modelling_table(SEED)
    return [*one_forest(belts), *forest_error(belts, quick), *train_step(quick), *champion(quick)]


def one_forest(belts: pd.DataFrame) -> Iterator[Figure]:
    data = dataset(belts[:PAPER_BELTS_IN_A_FOLD])
    ours = RandomForest(1000, 2, categorical=data.coding.categorical)
    theirs = RandomForestRegressor(1000, max_features=2, min_samples_split=6)
    ours_s = _median_cpu_s(lambda: ours.fit(data.coded, data.target), 21)
    ranger_s, ordered_s, original_s = run_r("one_forest", data, WearModelSettings(repeats=1))
    for name, seconds in {
        "Beltwise": ours_s,
        "ranger": ranger_s,
        "ranger, ordering the duties once instead of at each node": ordered_s,
        "randomForest": original_s,
        "scikit-learn": _median_cpu_s(lambda: theirs.fit(data.coded, data.target), 3),
    }.items():
        yield Figure(f"One forest: {name}", 1000 * seconds, "ms", DATA)
    ratio = ranger_s / ours_s
    yield Figure("One forest: speed against ranger", ratio, "×", DATA, "5× or more", ratio >= 5)


def forest_error(belts: pd.DataFrame, quick: bool) -> Iterator[Figure]:
    data, settings = dataset(belts), WearModelSettings(repeats=1 if quick else 10)
    results = cross_validate(data, paper_algorithms(data, settings), settings)
    ours = statistics.mean(float(r.rmse) for r in results if r.algorithm == "random_forest")
    original, ranger = run_r("errors", data, settings)
    for name, rmse in {"Beltwise": ours, "randomForest": original, "ranger": ranger}.items():
        yield Figure(f"The paper's forest, RMSE on the same folds: {name}", rmse, "mm/Mt", DATA)
    gap = 100 * (ours / original - 1)
    yield Figure("Its RMSE above randomForest's", gap, "%", DATA, "within 3%", abs(gap) <= 3)


def train_step(quick: bool) -> Iterator[Figure]:
    with tempfile.TemporaryDirectory() as folder:
        site, port = Site(Path(folder)), simulate_port(PortSpec(seed=SEED))
        write_port(port, site.root)
        model = "[wear_model]\nrepeats = 10\nextra_repeats = 1\n" if quick else ""
        site.settings_file.write_text(f'date_order = "day-first"\n{model}')
        run = (BELTWISE, "run", site.root, "--as-of", port.spec.end_date, "--only")
        time_process(*run, "ingest,transform")
        timing = time_process(*run, "train")
        yield Figure("`train`, with every extra", timing.wall_s, "s", DATA)
        yield Figure(
            "`train`: peak memory", timing.peak_mb, "MB", DATA, "under 2,000", timing.peak_mb < 2000
        )
        for work, ranger_s in ranger_paper_forests_s(site).items():
            ratio = ranger_s / timing.wall_s
            yield Figure(f"ranger on two threads, {work}", ranger_s, "s", DATA)
            yield Figure(
                f"`train`: speed against ranger, {work}", ratio, "×", DATA, "3× or more", ratio >= 3
            )


def ranger_paper_forests_s(site: Site) -> dict[str, float]:
    """Wall time for ranger, on two threads, to fit a site's tuned forests, by way of tuning."""
    with open_published(site) as published:
        belts = dataset(published.execute("from wear_model_table order by belt_id").df())
    settings = site.settings.wear_model
    repeats = max(1, settings.repeats // 10)
    seconds = {}
    for trees in (settings.trees, min(settings.trees, settings.tuning_trees)):
        timed = settings.model_copy(update={"repeats": repeats, "tuning_trees": trees})
        [timed_s] = run_r("tuned_forests", belts, timed)
        seconds[f"tuning on {trees:,} trees"] = timed_s * settings.repeats / repeats
    return seconds


def champion(quick: bool) -> Iterator[Figure]:
    trials = {law: pd.DataFrame(_trials(law, 1 if quick else 2)) for law in WEAR_LAWS}
    trials["all laws"] = pd.concat(trials.values())
    for law, found in trials.items():
        gain, held = found["gain_pct"].mean(), found["held_pct"].mean()
        data = f"{DATA} ({len(found)} fleets)"
        name = f"Champion's RMSE below the paper's forest: {law}"
        yield Figure(name, gain, "%", data, "10% or more", gain >= 10)
        yield Figure(f"The true law's, likewise: {law}", found["ceiling_pct"].mean(), "%", data)
        name = f"New belts within its 80% ranges: {law}"
        yield Figure(name, held, "%", data, "75 to 85%", 75 <= held <= 85)


def _trials(law: str, n_ports: int) -> Iterator[dict[str, float]]:
    """Train on each quarter of a large port, and test on the rest."""
    # More repeats would steady the ranges a little, and leave the models as they are.
    settings = WearModelSettings(repeats=1)
    for seed in range(SEED + 1, SEED + 1 + n_ports):
        belts = modelling_table(seed, law, 4 * PAPER_CONVEYORS).assign(
            belt_id=lambda b: b.index.astype(str)
        )
        conveyors = np.random.default_rng(seed).permutation(belts[CONVEYOR].unique().tolist())
        for quarter in np.array_split(conveyors, 4):
            known = belts[CONVEYOR].isin(quarter)
            study, new = run_study(belts[known], settings), belts[~known]
            ranges = study.model.predict_range(new)
            ours = np.linalg.norm(ranges[TARGET] - new[TARGET])
            forest = np.linalg.norm(study.baselines["random_forest"].predict(new) - new[TARGET])
            held = new[TARGET].between(ranges["rate_p10"], ranges["rate_p90"]).mean()
            law_itself = np.polynomial.Polynomial.fit(new["law_mm_per_mt"], new[TARGET], 1)
            best = np.linalg.norm(law_itself(new["law_mm_per_mt"].to_numpy()) - new[TARGET])
            yield {
                "gain_pct": float(100 * (1 - ours / forest)),
                "ceiling_pct": float(100 * (1 - best / forest)),
                "held_pct": 100 * held,
            }


def _median_cpu_s(work: Callable[[], object], times: int) -> float:
    durations = []
    for _ in range(times):
        started = time.process_time()
        work()
        durations.append(time.process_time() - started)
    return statistics.median(durations)
