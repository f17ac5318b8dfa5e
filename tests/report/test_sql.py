import csv
import io
import subprocess
import sys

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from beltwise.report.plain_text import defuse_formula
from beltwise.warehouse.queries import ready_queries
from tests.support import run_cli


def answer(site, query):
    outcome = run_cli("sql", site, query, "--format", "csv")
    assert outcome.code == 0, outcome.err
    return list(csv.DictReader(io.StringIO(outcome.out)))


def test_a_table_shows_every_row_and_character(demo_site):
    query = "select n, repeat('x', 300) || chr(27) as text from range(500) as numbers (n)"
    lines = run_cli("sql", demo_site, query).out.splitlines()
    assert len(lines) == 503
    assert lines[-2:] == ["499  " + "x" * 300 + r"\x1b", "(500 rows)"]


@pytest.mark.parametrize(
    "query", ["select 'é' as a;", "select 'é' as a; -- why", "-- ü;\nselect 'é' as a -- ;"]
)
def test_a_query_may_end_as_people_end_it(demo_site, query):
    assert answer(demo_site, query) == [{"a": "é"}]


def test_csv_defuses_formulas_and_keeps_numbers(demo_site):
    query = "select -1.5 as \"=a\", '-2+3' as b, '@x' as c, ' =1' as d, '-7' as e, null as f"
    assert answer(demo_site, query) == [
        {"'=a": "-1.5", "b": "'-2+3", "c": "'@x", "d": "' =1", "e": "-7", "f": ""}
    ]


@given(st.floats() | st.integers())
def test_no_number_is_taken_for_a_formula(number):
    assert defuse_formula(str(number)) == str(number)


def test_files_take_their_format_from_their_name(demo_site, tmp_path):
    for name, read in (("a.csv", pd.read_csv), ("a.PARQUET", pd.read_parquet)):
        assert run_cli("sql", demo_site, "select -2 as n", "--output", tmp_path / name).code == 0
        assert read(tmp_path / name).to_dict("list") == {"n": [-2]}


def test_a_failing_query_leaves_an_earlier_export(demo_site, tmp_path):
    target = tmp_path / "a.csv"
    target.write_text("earlier")
    outcome = run_cli("sql", demo_site, "select conveyor_id::int from conveyors", "-o", target)
    assert outcome.code == 2
    assert [file.read_text() for file in tmp_path.iterdir()] == ["earlier"]


@pytest.mark.parametrize(
    ("query", "said"),
    [
        ("select * from nowhere", "nowhere"),
        ("selec 1", "syntax error"),
        ("belts_to_ordr", "belts_to_order"),
        ("", "one query"),
        ("select 1; select 2", "one query"),
        ("delete from belts", "Only queries that read"),
        ("copy belts to '{file}'", "Only queries that read"),
        ("with written as (copy belts to '{file}') from written", "disabled"),
    ],
)
def test_a_bad_query_is_explained_and_changes_nothing(published, query, said):
    site = published.site
    before = site.snapshot.read_bytes()
    outcome = run_cli("sql", site, query.format(file=site.warehouse))
    assert (outcome.code, outcome.out) == (2, "")
    assert said in outcome.err
    assert site.snapshot.read_bytes() == before
    assert not site.warehouse.exists()


def test_output_cannot_replace_the_sites_data(published):
    site = published.site
    for target in (site.warehouse, site.snapshot):
        assert run_cli("sql", site, "select 1", "--format", "csv", "-o", target).code == 2


def test_stale_and_simulated_tables_are_flagged_beside_the_answer(published):
    published.sql("update table_freshness set is_stale = step = 'forecast', reason = 'It failed.'")
    stale = run_cli("sql", published.site, "belts_to_order")
    assert "replacement_plan is stale: It failed." in stale.err
    assert "simulated" in stale.err
    assert "stale" not in stale.out + run_cli("sql", published.site, "from belts").err


def test_a_query_loads_no_heavy_library(demo_site):
    program = (
        "import sys; from beltwise.cli.main import main; main(sys.argv[1:]); import beltwise.api;"
        "sys.exit(', '.join({'pandas', 'numpy', 'pydantic', 'pyarrow'} & set(sys.modules)) or 0)"
    )
    command = [sys.executable, "-c", program, "sql", demo_site.root, "belts_to_order"]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr


@pytest.mark.parametrize("name", ready_queries())
def test_every_ready_query_is_listed_and_runs(demo_site, name):
    assert ready_queries()[name].question.endswith("?")
    assert name in run_cli("sql", demo_site).out
    assert run_cli("sql", demo_site, name).code == 0


def test_ready_queries_find_what_was_planted(published):
    [(belt, conveyor, length_m)] = published.sql(
        "select belt_id, conveyor_id, belt_length_m from replacement_plan "
        "join wear_model_table using (belt_id, conveyor_id) order by belt_id limit 1"
    )
    mine = f"belt_id = '{belt}'"
    published.sql(
        f"update replacement_plan set order_by_date = if({mine}, as_of + 9, null), "
        f"next_survey_date = as_of + if({mine}, 30, 31), risk_at_shutdown = 0.2, "
        f"shutdown_date = if({mine}, as_of + 99, null);"
        f"update wear_rates set rate = 99 where {mine};"
        f"update wear_model_table set rate_mm_per_mt = 99, duty_group = 'Mine' where {mine};"
        f"update belt_forecast_history set moved_days = if({mine}, -40, 1);"
        "delete from belt_forecast_history where as_of < (select as_of from site_info);"
        "update ingested_files set rows_rejected = 3 where kind = 'conveyors'"
    )

    def column(query, name):
        return [row[name] for row in answer(published.site, query)]

    assert column("belts_to_order", "days_left") == ["9"]
    assert column("surveys_due", "conveyor_id") == [conveyor]
    assert column("shutdown_scope", "risk_pct") == ["20.0"]
    assert column("belting_budget", "metres") == [str(length_m)]
    assert column("fastest_wear", "conveyor_id")[0] == conveyor
    assert column("wear_by_duty", "duty_group")[0] == "Mine"
    assert column("dates_that_moved", "moved_days") == ["-40"]
    assert column("idlers_to_inspect", "idler_id") == ["I4", "I9"]
    assert column("idler_coverage", "assessed") == ["10"]
    assert "3" in column("files_to_mend", "rows_rejected")
    [(tonnes, n_removed)] = published.sql(
        "select sum(tonnes), (select count(*) from belts where not in_service) "
        "from conveyor_throughput"
    )
    total_mt = sum(map(float, column("monthly_throughput", "mt")))
    assert total_mt == pytest.approx(tonnes / 1e6, rel=1e-4)
    assert len(column("cover_thrown_away", "conveyor_id")) == n_removed > 0
