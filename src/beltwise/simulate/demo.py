"""The demo site: a port, its idlers and a labelled test rig, as ordinary inbox files."""

from collections import deque
from dataclasses import dataclass
from datetime import date, timedelta
from pathlib import Path

from beltwise.progress import track
from beltwise.simulate.idlers import Batch, Fleet, FleetSpec, simulate_fleet, simulate_rig
from beltwise.simulate.port import Port, PortSpec, simulate_port
from beltwise.simulate.port_files import write_movements, write_port

TIMEZONE = "Australia/Perth"
_SETTINGS = f'name = "Demo port"\ntimezone = "{TIMEZONE}"\nsimulated = true\n'
_QUICK_STUDY = "\n[wear_model]\nfolds = 5\nrepeats = 2\ntrees = 100\n"
_CONVEYORS_PER_MONITORED_ONE = 32


@dataclass(frozen=True)
class DemoSpec:
    end_date: date
    seed: int = 0
    scale: int = 1
    """Times the size of the port in Webb et al. (2020)."""
    quick: bool = False
    """A fifth of that size over four years, with a short study."""


def write_demo(root: Path, spec: DemoSpec) -> None:
    port, fleet = _simulate(spec)
    write_port(port, root)
    (root / "inbox" / "idlers").mkdir()
    fleet.idlers.to_csv(root / "inbox" / "idlers" / "register.csv", index=False)
    fleet.true_faults.to_csv(root / "truth" / "idlers.csv", index=False)
    rollers_per_class, recordings_per_roller = (3, 4) if spec.quick else (8 * spec.scale, 12)
    tested_on = spec.end_date - timedelta(days=120)
    rig = simulate_rig(spec.seed, rollers_per_class, recordings_per_roller, tested_on)
    rig.write(root / "inbox" / "vibration" / "test-rig.parquet")
    for batch in track(fleet.nights(), "nights of vibration", fleet.spec.nights):
        _write_night(root, batch)
    (root / "site.toml").write_text(_SETTINGS + _QUICK_STUDY * spec.quick, encoding="utf-8")


def add_day(root: Path, spec: DemoSpec, day: date) -> None:
    """Drop the movements and vibration of a day after `spec.end_date` into the inbox."""
    port, fleet = _simulate(spec)
    write_movements(port, root / "inbox" / "movements" / "latest.csv", day, day)
    nights = fleet.nights(fleet.spec.nights + (day - spec.end_date).days)
    _write_night(root, deque(nights, maxlen=1)[0])


def _simulate(spec: DemoSpec) -> tuple[Port, Fleet]:
    n_conveyors, years = (19, 4) if spec.quick else (95 * spec.scale, 8)
    port = simulate_port(PortSpec(spec.seed, n_conveyors, years, spec.end_date))
    monitored = tuple(port.conveyors["conveyor_id"][::_CONVEYORS_PER_MONITORED_ONE])
    fleet = FleetSpec(spec.seed, monitored, end_date=spec.end_date)
    return port, simulate_fleet(fleet)


def _write_night(root: Path, batch: Batch) -> None:
    night = batch.manifest["recorded_at"][0]
    batch.write(root / "inbox" / "vibration" / "nightly" / f"{night:%Y-%m-%d}.parquet")
