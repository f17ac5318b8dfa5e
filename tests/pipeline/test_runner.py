import os
import subprocess
import sys
import time
from contextlib import contextmanager

import duckdb
import pytest

from beltwise.pipeline.lock import hold_site
from beltwise.site import Site
from beltwise.steps.result import StepResult
from beltwise.warehouse.store import open_store
from tests.support import as_of_date, query, run_cli


def fail(site, as_of):
    raise RuntimeError("planted")


def statuses(site):
    return dict(query(site, "select step, status from runs order by sequence_number").values)


def stale_steps(site):
    return set(query(site, "select step from table_freshness where is_stale")["step"])


@contextmanager
def analyst(site, *, read_only, statement="select 1"):
    """Another process that holds the warehouse open, and dies without closing it."""
    script = (
        "import duckdb, sys; "
        f"c = duckdb.connect(sys.argv[1], read_only={read_only}); c.execute(sys.argv[2]); "
        "print('open', flush=True); input()"
    )
    with subprocess.Popen(
        [sys.executable, "-c", script, site.warehouse, statement],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
    ) as process:
        assert process.stdout.readline().strip() == b"open"
        yield
        process.kill()


def test_a_belt_failure_blocks_only_the_belt_steps(make_site, set_step):
    site = make_site()
    assert run_cli("run", site, "--as-of", "2025-01-01").code == 0
    set_step("transform", fail)

    outcome = run_cli("run", site, "--as-of", "2025-01-02")

    assert outcome.code == 1
    assert "RuntimeError: planted" in outcome.out
    assert "planted" in (site.logs / "2025-01-02-transform.log").read_text()
    assert statuses(site) == {
        "ingest": "ok",
        "transform": "failed",
        "train": "blocked",
        "forecast": "blocked",
        "score": "ok",
        "report": "ok",
    }
    assert stale_steps(site) == {"train", "forecast"}
    comment = query(site, "select comment from duckdb_tables() where table_name = 'belt_forecasts'")
    assert comment["comment"][0].startswith("STALE: forecast was blocked on 2025-01-02.")


@pytest.mark.parametrize("failing", ["train", "score"])
def test_other_failures_leave_the_forecast_running(make_site, set_step, failing):
    site = make_site()
    set_step(failing, fail)
    assert run_cli("run", site).code == 1
    assert statuses(site)["forecast"] == "ok"
    assert stale_steps(site) == {failing}


def test_a_step_that_wrote_but_could_not_log_fails_without_going_stale(make_site, set_step):
    site = make_site()
    set_step("train", lambda site, as_of: StepResult("Trained.", failure="MLflow is down."))
    assert run_cli("run", site).code == 1
    assert stale_steps(site) == set()
    assert "MLflow is down." in run_cli("status", site).out


def test_tables_behind_a_newer_ingest_are_stale_until_their_steps_run(make_site, set_step):
    site = make_site()
    run_cli("run", site)
    run_cli("run", site, "--only", "ingest,score")
    assert stale_steps(site) == {"train", "forecast"}
    run_cli("run", site, "--only", "forecast,train,transform")
    assert stale_steps(site) == set()


def test_unreadable_input_exits_3_and_a_skip_exits_0(make_site, set_step):
    set_step("train", lambda site, as_of: StepResult("Too few belts.", skipped=True))
    assert run_cli("run", make_site()).code == 0
    set_step("ingest", lambda site, as_of: StepResult("One refused.", input_problems=1))
    assert run_cli("run", make_site()).code == 3


def test_an_old_date_is_published_apart(make_site, set_step):
    site = make_site()
    run_cli("run", site, "--as-of", "2025-06-01")
    before = site.warehouse.read_bytes()

    outcome = run_cli("run", site, "--as-of", "2025-01-01")

    assert site.warehouse.read_bytes() == before
    replay = Site(site.replays / "2025-01-01")
    assert str(replay.root) in outcome.out
    assert as_of_date(replay) == "2025-01-01"
    assert stale_steps(replay) == set()


def test_a_mistyped_future_date_does_not_stop_later_nights(make_site, set_step):
    site = make_site()
    run_cli("run", site, "--as-of", "2999-01-01")
    run_cli("run", site)
    assert as_of_date(site) == site.today().isoformat()


@pytest.mark.parametrize("read_only", [True, False])
def test_an_open_connection_neither_blocks_nor_corrupts(make_site, set_step, read_only):
    site = make_site()
    run_cli("run", site, "--as-of", "2025-01-01")
    site.warehouse.chmod(0o644)
    statement = "select 1" if read_only else "create table mine as select 1; delete from runs"
    with analyst(site, read_only=read_only, statement=statement):
        assert "as of 2025-01-01" in run_cli("status", site).out
        assert run_cli("run", site, "--as-of", "2025-01-02").code == 0
    assert len(query(site, "from runs")) == 12
    assert "mine" not in set(query(site, "show tables")["name"])


def test_a_second_run_says_who_holds_the_site(make_site, set_step):
    site = make_site(settings="[schedule]\nlock_wait_s = 0.1")
    with hold_site(site, "the first run"):
        outcome = run_cli("run", site)
        assert "the first run" in run_cli("status", site).out
    assert outcome.code == 1
    assert f"held by `the first run`, process {os.getpid()}" in outcome.err
    assert run_cli("run", site).code == 0


def test_a_site_from_a_newer_release_is_refused_untouched(make_site, set_step):
    site = make_site()
    run_cli("run", site)
    with duckdb.connect(site.store) as store:
        store.execute("update private.schema_version set version = 99")
    before = {path: path.read_bytes() for path in site.root.rglob("*") if path.is_file()}

    outcome = run_cli("run", site)

    assert outcome.code == 2
    assert "newer Beltwise" in outcome.err
    assert {path: path.read_bytes() for path in site.root.rglob("*") if path.is_file()} == before


def test_a_migration_that_fails_leaves_the_earlier_version_whole(make_site, monkeypatch, tmp_path):
    site = make_site()
    with open_store(site) as store:
        store.execute("insert into private.notified values ('to', 'kept')")
    for version in ("0001", "0002"):
        (tmp_path / "migrations" / version).mkdir(parents=True)
    script = tmp_path / "migrations" / "0002" / "change.sql"
    monkeypatch.setattr("beltwise.warehouse.store.bundled", lambda folder: tmp_path)
    change = "alter table private.notified add column sent boolean default true;"

    script.write_text(change + "select error('planted')")
    with pytest.raises(duckdb.Error, match="planted"), open_store(site):
        pass
    script.write_text(change)
    with open_store(site) as store:
        assert store.execute("from private.notified").fetchall() == [("to", "kept", True)]
        assert store.execute("from private.schema_version").fetchall() == [(2,)]


def test_old_logs_and_replays_are_pruned(make_site, set_step):
    site = make_site()
    old_log, new_log = site.airflow_home / "logs" / "run" / "1.log", site.logs / "new.log"
    old_replay = site.replays / "2020-01-01"
    old_replay.mkdir(parents=True)
    for log in (old_log, new_log):
        log.parent.mkdir(parents=True)
        log.write_text("x")
    for path in (old_log, old_log.parent, old_replay):
        os.utime(path, (0, time.time() - 61 * 86_400))

    run_cli("run", site)

    assert new_log.exists()
    assert not old_log.parent.exists()
    assert not old_replay.exists()


def test_forgetting_a_file_makes_what_was_built_on_it_stale(make_site, set_step):
    site = make_site({"conveyors/register.csv": "conveyor_id,belt_width_mm\nCV1,1800\n"})
    run_cli("run", site)
    assert run_cli("forget", site, "conveyors/register.csv").code == 0
    assert stale_steps(site) == {"train", "forecast", "score"}


def test_a_run_whose_reader_has_gone_still_publishes(make_site):
    site = make_site()
    command = [sys.executable, "-m", "beltwise", "run", site.root, "--only", "ingest,score"]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as run:
        run.stdout.close()
    assert list(statuses(site)) == ["ingest", "score"]
