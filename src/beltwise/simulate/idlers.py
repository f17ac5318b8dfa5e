"""Simulated idlers: a labelled test rig, and a fleet that is recorded every night."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date, timedelta
from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet
from numpy.typing import NDArray

from beltwise.simulate import vibration
from beltwise.simulate.vibration import Conditions, make_rollers, record

CLASSES = [
    ("healthy", None, None),
    *product(("shell_wear", "bearing_damage"), (1, 2), ("near", "far")),
]
_ROLL_DIAMETER_MM = 165


@dataclass(frozen=True)
class Batch:
    manifest: pd.DataFrame
    samples_g: NDArray[np.float32]

    def write(self, path: Path) -> None:
        flat = pa.array(self.samples_g.ravel())
        offsets = np.arange(0, len(flat) + 1, self.samples_g.shape[1], dtype=np.int32)
        table = pa.Table.from_pandas(self.manifest, preserve_index=False)
        path.parent.mkdir(parents=True, exist_ok=True)
        pyarrow.parquet.write_table(
            table.append_column("samples", pa.ListArray.from_arrays(offsets, flat)),
            path,
            use_dictionary=False,
        )


@dataclass(frozen=True)
class FleetSpec:
    seed: int = 0
    conveyor_ids: tuple[str, ...] = ("CV101", "CV103", "CV105")
    idlers_per_conveyor: int = 24
    nights: int = 45
    end_date: date = date(2026, 6, 30)
    faulty_share: float = 0.1
    stopped_share: float = 0.03
    """Of each conveyor's nights."""


@dataclass(frozen=True)
class Fleet:
    spec: FleetSpec
    idlers: pd.DataFrame
    """The register."""
    true_faults: pd.DataFrame
    """For each idler in the register's order: what fails, from which night, and how fast."""

    def nights(self, count: int | None = None) -> Iterator[Batch]:
        """A batch for each night. A `count` above `spec.nights` runs on past `end_date`."""
        spec, faults = self.spec, self.true_faults
        rng = np.random.default_rng([spec.seed, 1])
        rollers = make_rollers(len(faults), rng)
        conveyor = np.repeat(np.arange(len(spec.conveyor_ids)), spec.idlers_per_conveyor)
        season = np.zeros(len(spec.conveyor_ids))
        for night in range(count or spec.nights):
            # Load and speed change for a whole conveyor at once, nightly and over weeks.
            season = 0.95 * season + rng.normal(0, 0.08, len(season))
            runs = rng.random(len(season)) >= spec.stopped_share
            load = runs * np.exp(season) * rng.uniform(0.4, 1.6, len(season))
            rpm = vibration.NOMINAL_RPM * rng.choice([0.85, 1, 1, 1, 1.1], len(season))
            grown = (night - faults["onset_night"]) / faults["nights_to_grade_2"]
            damage = 2 * grown.fillna(0).clip(0, 1.5).to_numpy()
            conditions = Conditions(
                np.arange(len(faults)),
                load[conveyor],
                rpm[conveyor],
                damage * (faults["failure_mode"] == "shell_wear").to_numpy(),
                damage * (faults["failure_mode"] == "bearing_damage").to_numpy(),
                (faults["side"] == "far").to_numpy(),
            )
            day = spec.end_date + timedelta(days=night + 1 - spec.nights)
            manifest = self.idlers[["idler_id"]].assign(
                recorded_at=pd.Timestamp(day) + pd.Timedelta(minutes=30),
                sample_rate_hz=vibration.SAMPLE_RATE_HZ,
                rpm=np.round(rpm[conveyor]),
            )
            yield Batch(manifest, record(rollers, conditions, rng))


def simulate_fleet(spec: FleetSpec) -> Fleet:
    rng = np.random.default_rng([spec.seed, 0])
    idlers = pd.DataFrame(
        {
            "idler_id": f"{conveyor_id}-F{frame:03d}",
            "conveyor_id": conveyor_id,
            "frame": frame,
            "roll_diameter_mm": _ROLL_DIAMETER_MM,
            "bearing": vibration.BEARING,
            "functional_location": f"PORT-{conveyor_id}-F{frame:03d}",
        }
        for conveyor_id in spec.conveyor_ids
        for frame in range(1, spec.idlers_per_conveyor + 1)
    )
    failing = rng.permutation(len(idlers))[: round(spec.faulty_share * len(idlers))]
    faults = pd.DataFrame(
        {
            "failure_mode": rng.choice(["shell_wear", "bearing_damage"], len(failing)),
            "side": rng.choice(["near", "far"], len(failing)),
            "onset_night": np.round(rng.uniform(0.4, 0.9, len(failing)) * spec.nights),
            "nights_to_grade_2": rng.integers(8, 30, len(failing)),
        },
        index=failing,
    )
    return Fleet(
        spec, idlers, idlers[["idler_id"]].join(faults).fillna({"failure_mode": "healthy"})
    )


def simulate_rig(
    seed: int = 0,
    rollers_per_class: int = 8,
    recordings_per_roller: int = 12,
    on: date = date(2026, 1, 15),
) -> Batch:
    """Labelled recordings of the paper's nine classes, at changing speed and load."""
    rng = np.random.default_rng([seed, 2])
    classes = pd.DataFrame(CLASSES, columns=["failure_mode", "severity", "side"])
    roller = np.repeat(np.arange(len(classes) * rollers_per_class), recordings_per_roller)
    labels = classes.iloc[roller // rollers_per_class].reset_index(drop=True)
    damage = labels["severity"].fillna(0).to_numpy(float)
    conditions = Conditions(
        roller,
        rng.uniform(0.4, 1.6, len(roller)),
        np.round(rng.uniform(430, 630, len(roller))),
        damage * (labels["failure_mode"] == "shell_wear").to_numpy(),
        damage * (labels["failure_mode"] == "bearing_damage").to_numpy(),
        (labels["side"] == "far").to_numpy(),
    )
    specimens = [f"RIG{seed}-{number + 1:03d}" for number in roller]
    manifest = labels.astype({"severity": "Int64"}).assign(
        idler_id=specimens,
        specimen=specimens,
        recorded_at=pd.date_range(on, periods=len(roller), freq="min"),
        sample_rate_hz=vibration.SAMPLE_RATE_HZ,
        rpm=conditions.rpm,
    )
    return Batch(manifest, record(make_rollers(roller[-1] + 1, rng), conditions, rng))
