"""A fleet of 1,000 conveyors with 100 idlers each sends one Parquet batch a night, of one record of
4,095 samples from every idler, and `beltwise run --only ingest,score` follows each batch. It runs
until the baselines have been learnt and are in use. There are no labels. To spare simulating so
much, the fleet is twenty copies of a smaller one.
"""

import tempfile
from datetime import date, timedelta
from pathlib import Path

import numpy as np
import pandas as pd

from beltwise.simulate.idlers import Batch, FleetSpec, simulate_fleet
from beltwise.site import Site
from beltwise_ml.idlers.alarms.settings import AlarmSettings
from benchmarks.figure import Figure
from benchmarks.idler_sites import run_scoring, write_register
from benchmarks.process import Timing

NIGHTS = AlarmSettings().learning_readings + 2


def measure(quick: bool = False) -> list[Figure]:
    copies = 2 if quick else 20
    conveyors = tuple(f"CV{number}" for number in range(2 if quick else 50))
    fleet = simulate_fleet(FleetSpec(1004, conveyors, 100, NIGHTS, faulty_share=0.02))
    with tempfile.TemporaryDirectory() as folder:
        site, register = Site(Path(folder)), _copied(fleet.idlers, copies)
        write_register(site, register)
        nights = []
        for night, batch in enumerate(fleet.nights(), start=1):
            whole = Batch(_copied(batch.manifest, copies), _scaled(batch.samples_g, copies))
            nights.append(_run_night(site, whole, fleet.spec.end_date - timedelta(NIGHTS - night)))
        state_bytes = sum(path.stat().st_size for path in site.state.rglob("*"))
    data = f"simulated, {len(register):,} idlers"
    return [
        # The first night may include compiling.
        Figure("Night 2", nights[1].wall_s, "s", data),
        Figure(f"Night {NIGHTS}", nights[-1].wall_s, "s", data),
        Figure("Peak memory", max(night.peak_mb for night in nights), "MB", data),
        Figure("`state/`, for each recording", state_bytes / NIGHTS / len(register), "B", data),
    ]


def _copied(rows: pd.DataFrame, copies: int) -> pd.DataFrame:
    ids = rows.columns.intersection(["idler_id", "conveyor_id", "functional_location"])
    return pd.concat(
        [rows.assign(**{name: f"{n}-" + rows[name] for name in ids}) for n in range(copies)],
        ignore_index=True,
    )


def _scaled(samples_g: np.ndarray, copies: int) -> np.ndarray:
    """Each copy at a gain of its own, so that no two recordings are the same."""
    return np.concatenate([samples_g * np.float32(1 + n / 100) for n in range(copies)])


def _run_night(site: Site, batch: Batch, as_of: date) -> Timing:
    path = site.inbox / "vibration" / f"{as_of}.parquet"
    batch.write(path)
    timing = run_scoring(site, as_of)
    path.unlink()
    return timing
