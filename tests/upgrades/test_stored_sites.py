"""A site stored by each released version opens whole in this one."""

import tarfile
from pathlib import Path

import pandas as pd
import pytest

from beltwise.site import Site, bundled
from tests.support import as_of_date, query, run_cli

VERSIONS = sorted(path.name for path in (bundled("sql") / "migrations").iterdir())
KEPT = [
    "select conveyor_id, install_date, test_date, position_mm, thickness_mm, source_cell "
    "from thickness_readings",
    "select conveyor_id, date, tonnes from conveyor_throughput",
    "select belt_id, statistic, basis, rate from wear_rates",
    "select file, status, rows_read from ingested_files",
    "select idler_id, recorded_at, e1, e16 from idler_features",
    "select idler_id, recorded_at from idler_scores where model_version is not null",
    "select belt_id, as_of, wear_out_date_p50 from belt_forecast_history "
    "where as_of < (select as_of from site_info)",
]


@pytest.mark.parametrize("version", VERSIONS)
def test_a_stored_site_runs_and_keeps_its_data(version, tmp_path):
    with tarfile.open(Path(__file__).with_name(f"site-{version}.tar.xz")) as archive:
        archive.extractall(tmp_path, filter="data")
    site = Site(tmp_path)
    before = [query(site, f"{sql} order by all") for sql in KEPT]
    assert all(len(table) for table in before)
    # A new date order has every archived file read again, and dbt's tables built again.
    site.settings_file.write_text('date_order = "day-first"\n' + site.settings_file.read_text())

    outcome = run_cli("run", site, "--as-of", as_of_date(site))

    assert outcome.code == 0, outcome.out
    for sql, stored in zip(KEPT, before, strict=True):
        pd.testing.assert_frame_equal(query(site, f"{sql} order by all"), stored)
    assert run_cli("sql", site, "belts_to_order").code == 0
