"""Keep a small site of the current stored format: `python -m tests.upgrades.make_stored_site`.

Run it once when a migration is added. The sites of released versions are never made again.
"""

import shutil
import tarfile
import tempfile
from datetime import date, timedelta
from pathlib import Path

from beltwise.simulate.idlers import FleetSpec, simulate_fleet, simulate_rig
from beltwise.simulate.port import PortSpec, simulate_port
from beltwise.simulate.port_files import write_port
from beltwise.site import Site, bundled
from tests.support import SMALL_MODEL, run_cli

AS_OF = date(2026, 6, 30)


def make(site):
    write_port(simulate_port(PortSpec(n_conveyors=7, years=1.5, end_date=AS_OF)), site.root)
    for export in (site.inbox / "movements").iterdir():
        header, *rows = export.read_text().splitlines(keepends=True)
        export.write_text(header + "".join(row for row in rows if "Rail" in row))
    fleet = simulate_fleet(FleetSpec(0, ("CV101",), 4, nights=12, end_date=AS_OF))
    for night, batch in enumerate(fleet.nights()):
        batch.write(site.inbox / "vibration" / f"{night}.parquet")
    simulate_rig(0, 2, 1).write(site.inbox / "vibration" / "rig.parquet")
    site.settings_file.write_text(f'name = "Stored"\nsimulated = true\n{SMALL_MODEL}')
    for as_of in (AS_OF - timedelta(days=1), AS_OF):
        outcome = run_cli("run", site, "--as-of", as_of)
        assert outcome.code == 0, outcome.out
    # With the inbox gone, only what Beltwise stored can give the same tables again.
    for folder in (site.inbox, site.reports, site.logs, site.state / "dbt", site.root / "truth"):
        shutil.rmtree(folder)
    site.snapshot.unlink()


if __name__ == "__main__":
    version = max(path.name for path in (bundled("sql") / "migrations").iterdir())
    with tempfile.TemporaryDirectory() as folder:
        make(Site(Path(folder)))
        with tarfile.open(Path(__file__).with_name(f"site-{version}.tar.xz"), "x:xz") as archive:
            archive.add(folder, ".")
