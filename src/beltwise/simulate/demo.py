"""The demo site: a port, its idlers and a labelled test rig, as ordinary inbox files."""

from datetime import date, timedelta
from pathlib import Path

from beltwise.progress import track
from beltwise.simulate.idlers import FleetSpec, simulate_fleet, simulate_rig
from beltwise.simulate.port import PortSpec, simulate_port
from beltwise.simulate.port_files import write_port

TIMEZONE = "Australia/Perth"
_SETTINGS = f'name = "Demo port"\ntimezone = "{TIMEZONE}"\nsimulated = true\n'
_QUICK_STUDY = "\n[wear_model]\nfolds = 5\nrepeats = 2\ntrees = 100\n"
_CONVEYORS_PER_MONITORED_ONE = 32


def write_demo(
    root: Path, end_date: date, *, seed: int = 0, n_conveyors: int = 95, quick: bool = False
) -> None:
    """Write a site whose records end on `end_date`. `quick` makes it small, and its study short."""
    spec = PortSpec(seed, 19, 4, end_date) if quick else PortSpec(seed, n_conveyors, 8, end_date)
    port = simulate_port(spec)
    write_port(port, root)
    monitored = tuple(port.conveyors["conveyor_id"][::_CONVEYORS_PER_MONITORED_ONE])
    fleet = simulate_fleet(
        FleetSpec(seed, monitored, end_date=end_date, nights=30 if quick else 45)
    )
    (root / "inbox" / "idlers").mkdir()
    fleet.idlers.to_csv(root / "inbox" / "idlers" / "register.csv", index=False)
    fleet.true_faults.to_csv(root / "truth" / "idlers.csv", index=False)
    batches = root / "inbox" / "vibration"
    rig = simulate_rig(seed, *((3, 4) if quick else (8, 12)), on=end_date - timedelta(days=120))
    rig.write(batches / "test-rig.parquet")
    for batch in track(fleet.nights(), "nights of vibration", fleet.spec.nights):
        batch.write(batches / "nightly" / f"{batch.manifest['recorded_at'][0]:%Y-%m-%d}.parquet")
    (root / "site.toml").write_text(_SETTINGS + _QUICK_STUDY * quick, encoding="utf-8")
