import shutil
import socket
import subprocess
import sys
from datetime import date

import pandas as pd
import pytest

from beltwise.site import Site
from beltwise.steps import score
from beltwise.tracking.location import tracking_uri
from beltwise.warehouse.store import open_store, read_sql
from tests.idlers.rigs import rig, write_batch
from tests.support import query, run_cli, write_files

SETTINGS = "[idlers]\nsvm_c_values = [10]\n"
SCORES = "select * exclude (file) from idler_scores order by recording_id"


def run(site, code=0):
    outcome = run_cli("run", site, "--only", "ingest,score", "--as-of", "2026-02-01")
    assert outcome.code == code, outcome.out + outcome.err
    return outcome.out + outcome.err


@pytest.fixture(scope="module")
def finished(make_site):
    site = make_site(settings=SETTINGS)
    write_batch(site, "labelled", rig())
    write_batch(site, "night", rig(1), labelled=False)
    run(site)
    return site


@pytest.fixture
def site(finished, tmp_path):
    return Site(shutil.copytree(finished.root, tmp_path / "site"))


@pytest.fixture
def without_mlflow(monkeypatch):
    monkeypatch.setattr(score, "log_to_mlflow", lambda site: None)


def test_every_recording_is_named_and_carries_the_models_version(finished):
    scores = query(finished, SCORES)
    assert len(scores) == 48
    assert (scores["failure_mode"] == scores["idler_id"].str[:-2]).all()
    assert scores["confidence"].between(0.5, 1).all()
    assert set(scores["model_version"]) == set(
        query(finished, "from idler_models")["model_version"]
    )


def test_the_comparison_is_published(finished):
    scores = query(finished, "from idler_model_scores")
    assert len(scores) == 8
    assert scores["mlflow_run_id"].nunique() == 4
    cells = query(finished, "select sum(n_windows) as n from idler_model_confusion")
    assert cells["n"][0] == scores["n_windows"].sum()
    bands = query(finished, "from idler_model_bands order by f_statistic desc")
    assert list(bands["anova_rank"]) == list(range(1, 17))
    assert len(query(finished, "from idler_model_figures where svg like '%<svg%'")) == 6


def test_the_registered_champion_names_raw_signals(finished, monkeypatch):
    import mlflow

    monkeypatch.setenv("MLFLOW_TRACKING_URI", tracking_uri(finished))
    champion = mlflow.pyfunc.load_model("models:/idler_diagnosis@champion")
    recordings = rig(2, repeats=1)
    named = champion.predict(recordings[["samples", "sample_rate_hz", "rpm"]])
    assert list(named["failure_mode"]) == list(recordings["failure_mode"])
    [run_id] = query(finished, "from idler_models")["mlflow_run_id"]
    artifacts = {each.path for each in mlflow.MlflowClient().list_artifacts(run_id)}
    assert {"decision_tree.svg", "anova.csv", "confusion.csv"} <= artifacts


def test_a_night_without_new_labels_scores_only_what_is_new_and_never_imports_mlflow(site):
    write_batch(site, "second-night", rig(2, repeats=1), labelled=False)
    script = (
        "import sys; from beltwise.cli.main import main; "
        "assert main(['run', sys.argv[1], '--only', 'ingest,score']) == 0; "
        "assert 'mlflow' not in sys.modules"
    )
    done = subprocess.run([sys.executable, "-c", script, site.root], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert "; 6 diagnosed" in done.stdout + done.stderr
    assert len(query(site, "from idler_models")) == 1


def test_late_and_repeated_batches_give_the_same_scores(finished, make_site, without_mlflow):
    site = make_site(settings=SETTINGS)
    write_batch(site, "night", rig(1), labelled=False)
    write_batch(site, "late", rig()[10:])
    run(site)
    write_batch(site, "early", rig()[:14])
    run(site)
    pd.testing.assert_frame_equal(query(site, SCORES), query(finished, SCORES), atol=2e-3)


def test_changed_labels_retrain_and_the_old_diagnoses_are_kept(site, without_mlflow):
    write_batch(site, "labelled", rig().replace({"failure_mode": {"inner": "$cage^ <b>"}}))
    run(site)
    assert list(query(site, "from idler_models order by is_current")["is_current"]) == [False, True]
    assert (query(site, SCORES)["failure_mode"] == "$cage^ <b>").sum() == 16
    assert list(query(site, "from idler_score_history")["failure_mode"]) == ["inner"] * 16


def test_a_dead_sensor_gets_no_diagnosis_and_its_label_teaches_nothing(site):
    dead = rig(4, ["healthy"], [900], 1)
    write_batch(site, "dead", dead.assign(samples=[0 * dead["samples"][0]]))
    assert "trained" not in run(site)
    unnamed = query(site, "select state from idler_scores where failure_mode is null")
    assert list(unnamed["state"]) == ["not_assessed"]


def test_a_corrected_speed_is_diagnosed_again(site):
    write_batch(site, "night", rig(1).assign(rpm=None), labelled=False)
    assert "24 diagnosed" in run(site)


def test_with_one_class_left_no_fault_is_named(site):
    write_batch(site, "labelled", rig().assign(failure_mode="healthy"))
    assert "two classes are needed" in run(site)
    scores = query(site, SCORES)
    assert scores["state"].notna().all()
    assert scores[["failure_mode", "model_version"]].isna().all(axis=None)
    assert query(site, "from idler_model_scores").empty


def test_with_mlflow_down_scores_are_published_and_logged_by_the_next_run(site, monkeypatch):
    write_batch(site, "more", rig(3, repeats=1))
    with socket.socket() as refusing, monkeypatch.context() as patched:
        refusing.bind(("127.0.0.1", 0))
        patched.setenv("BELTWISE_TRACKING_URI", f"http://127.0.0.1:{refusing.getsockname()[1]}")
        assert "MLflow" in run(site, code=1)
    assert query(site, SCORES)["failure_mode"].count() == 54
    assert "trained" not in run(site)
    assert query(site, "from idler_models where is_current")["registry_version"][0] == "2"


def test_a_failing_classifier_leaves_the_states_published(site, monkeypatch):
    monkeypatch.setattr("beltwise_ml.idlers.training.train", lambda *_: 1 / 0)
    write_batch(site, "more", rig(3, repeats=1))
    assert "classifier failed" in run(site, code=1)
    scores = query(site, SCORES)
    assert (scores["state"].count(), scores["failure_mode"].count()) == (54, 48)


def test_a_finding_labels_the_days_before_it_but_no_other_roller(make_site, without_mlflow):
    site = make_site()
    days = rig(modes=["outer"], speeds=[900], repeats=12)
    days["recorded_at"] = pd.date_range("2026-01-01 08:00", periods=12)
    write_batch(site, "days", days, labelled=False)
    inspections = (
        "idler_id,date,action,failure_mode\n"
        "outer-0,2026-01-06,replaced,outer\n"
        "OUTER-0,2026-01-08,checked,healthy\n"
        "outer-0,2026-01-13,replaced,inner\n"
    )
    write_files(site.inbox, {"inspections/walks.csv": inspections})
    run(site)
    with open_store(site) as store:
        found = store.execute(
            "select day(recorded_at), labels.failure_mode "
            f"from ({read_sql('score/labels')}) as labels "
            "join private.recordings using (recording_id)",
            [date(2026, 1, 12), 3],
        ).fetchall()
    assert dict(found) == {3: "outer", 4: "outer", 5: "outer", 7: "healthy", 8: "healthy"}


def test_the_unlabelled_uestc_recordings_get_their_answers(copy_shared_site, without_mlflow):
    site = copy_shared_site("data/uestc-bearings")
    run(site)
    named = query(site, "select file, failure_mode from idler_scores where not is_labelled")
    assert dict(named.to_numpy()) == dict(pd.read_csv(site.root / "answers.csv").to_numpy())
