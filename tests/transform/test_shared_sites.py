import pandas as pd
import pytest

from tests.support import differing_tables, query, run_cli

BELT = ["conveyor_id", "install_date"]


@pytest.fixture(scope="module")
def built(copy_shared_site):
    sites = {}
    for name in ("examples/clean-site", "examples/typed-site", "data/overland-belts"):
        sites[name.partition("/")[2]] = site = copy_shared_site(name)
        assert run_cli("run", site, "--only", "ingest,transform").code == 0
    return sites


@pytest.mark.parametrize(
    ("table", "keys"),
    [("wear_rates", [*BELT, "statistic", "basis"]), ("belt_tests", [*BELT, "test_date"])],
)
def test_the_clean_site_matches_r(built, shared, table, keys):
    expected = pd.read_csv(shared / f"examples/expected_{table}.csv")
    columns = [f"{name}::text as {name}" if name in keys else name for name in expected]
    found = query(built["clean-site"], f"select {', '.join(columns)} from {table}")
    pd.testing.assert_frame_equal(
        found.set_index(keys).sort_index(), expected.set_index(keys).sort_index(), rtol=1e-8, atol=0
    )


def test_the_typed_site_differs_only_in_where_its_rows_came_from(built):
    with_sources = {"excluded_movements", "ingested_files", "thickness_readings"}
    assert set(differing_tables(built["clean-site"], built["typed-site"])) <= with_sources
    readings = (
        "select * exclude (section, source_file, source_sheet, source_line, source_cell) "
        "from thickness_readings order by all"
    )
    assert query(built["clean-site"], readings).equals(query(built["typed-site"], readings))


def test_real_belts_wear_as_pandas_fits_them(built, shared):
    inbox = shared / "data/overland-belts/inbox"
    readings = pd.read_csv(inbox / "thickness/thickness.csv", parse_dates=["test_date"])
    log = pd.read_csv(inbox / "movements/movements.csv", parse_dates=["start_time"])
    noons = readings.test_date + pd.Timedelta(hours=12)
    readings["mt"] = [log.tonnes[log.start_time < noon].sum() / 1e6 for noon in noons]
    slopes = readings.groupby(["install_date", "position_mm"]).apply(
        lambda position: position.mt.cov(position.thickness_mm) / position.mt.var()
    )
    found = query(built["overland-belts"], "from wear_model_table order by install_date")
    assert list(found.rate_mm_per_mt) == pytest.approx(list(-slopes.groupby(level=0).min()))
