"""The real steps together, on the small demo site."""

import os
import subprocess
import sys

import duckdb
import pytest

from beltwise.services.airflow import airflow_command, airflow_environment, prepare_home
from beltwise.site import Site
from beltwise.tracking.location import tracking_uri
from tests.support import (
    as_of_date,
    copy_inputs,
    differing_tables,
    free_port,
    published_results,
    query,
    run_cli,
)


def test_the_dag_gives_the_same_tables_as_the_command(demo_site, tmp_path):
    site = copy_inputs(demo_site, tmp_path / "by dag")
    prepare_home(site)
    environment = airflow_environment(site, free_port())
    for words in (["db", "migrate"], ["dags", "test", "beltwise_nightly", as_of_date(demo_site)]):
        done = subprocess.run(
            airflow_command(*words), env=environment, capture_output=True, text=True
        )
        assert done.returncode == 0, done.stdout[-5000:] + done.stderr[-5000:]
    assert list(query(site, "select status from runs")["status"]) == ["ok"] * 6
    assert differing_tables(site, demo_site) == []


def test_every_table_and_column_is_described_and_has_a_step(demo_site):
    undescribed = query(
        demo_site,
        "select table_name, null from duckdb_tables() where coalesce(comment, '') = '' union all "
        "select table_name, column_name from duckdb_columns() "
        "where not internal and comment is null",
    )
    assert undescribed.values.tolist() == []
    tracked = set(query(demo_site, "from table_freshness")["table_name"])
    untracked = set(query(demo_site, "show tables")["name"]) - tracked
    assert untracked == {
        *("attention", "data_issues", "runs", "site_info", "table_freshness"),
        *("backtest_forecasts", "backtest_scores"),
    }


def test_no_published_number_is_nan(demo_site):
    with duckdb.connect(demo_site.warehouse, read_only=True) as warehouse:
        columns = warehouse.execute(
            "select table_name, column_name from duckdb_columns() "
            "where not internal and data_type in ('DOUBLE', 'FLOAT')"
        ).fetchall()
        assert len(columns) > 50
        bad = [
            (table, column)
            for table, column in columns
            if warehouse.execute(f'from {table} where not isfinite("{column}")').fetchall()
        ]
    assert bad == []


def test_a_moved_site_runs_unchanged_and_its_models_load(demo_site, demo_copy, tmp_path):
    site = Site(demo_copy.root.rename(tmp_path / "Porto d'Ação 50% 2"))
    assert run_cli("run", site, "--as-of", as_of_date(demo_site)).code == 0
    assert differing_tables(site, demo_site) == []
    script = (
        "import mlflow\n"
        "client = mlflow.MlflowClient()\n"
        "for model in client.search_registered_models():\n"
        "    print(client.get_model_version_by_alias(model.name, 'champion').source)\n"
        "    mlflow.pyfunc.load_model(f'models:/{model.name}@champion')\n"
    )
    environment = os.environ | {"MLFLOW_TRACKING_URI": tracking_uri(site)}
    done = subprocess.run(
        [sys.executable, "-c", script],
        env=environment,
        cwd=tmp_path,
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stderr
    assert [source.startswith(site.root.as_uri()) for source in done.stdout.split()] == [True] * 2


def test_with_the_tracking_server_down_results_are_still_published(
    demo_site, tmp_path, monkeypatch
):
    site = copy_inputs(demo_site, tmp_path)
    monkeypatch.setenv("BELTWISE_TRACKING_URI", f"http://me:secret@127.0.0.1:{free_port()}")

    outcome = run_cli("run", site, "--as-of", as_of_date(demo_site))

    assert outcome.code == 1
    assert "MLflow at http://127.0.0.1" in outcome.out
    assert "secret" not in outcome.out + str(query(site, "from runs, site_info").values)
    ours, theirs = published_results(site), published_results(demo_site)
    for table in ("wear_rates", "replacement_plan", "idler_status"):
        assert ours[table] == theirs[table] != []

    monkeypatch.delenv("BELTWISE_TRACKING_URI")
    assert run_cli("run", site, "--only", "train,score", "--as-of", as_of_date(site)).code == 0
    assert query(site, "from wear_model_scores")["mlflow_run_id"].notna().all()


@pytest.mark.parametrize("folders", [[], ["conveyors"], ["idlers"]])
def test_a_nearly_empty_site_skips_with_reasons(demo_site, make_site, folders):
    files = {
        path.relative_to(demo_site.inbox): path.read_bytes()
        for folder in folders
        for path in (demo_site.inbox / folder).iterdir()
    }
    site = make_site(files)
    assert run_cli("run", site).code == 0
    runs = query(site, "from runs").set_index("step")
    assert runs.loc[["train", "forecast"], "status"].tolist() == ["skipped"] * 2
    assert runs["summary"].notna().all()
    assert set(query(site, "show tables")["name"]) == set(query(demo_site, "show tables")["name"])
    assert (site.reports / "index.html").exists()
