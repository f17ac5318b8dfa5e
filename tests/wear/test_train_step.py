"""From files in the inbox to predictions, through dbt and MLflow."""

import io
import shutil
from datetime import date
from xml.etree import ElementTree

import duckdb
import numpy as np
import pandas as pd
import pytest

from beltwise.errors import TrackingError
from beltwise.site import Site
from beltwise.steps import train
from beltwise.steps.train import registry
from beltwise.warehouse.store import open_store
from beltwise_ml.wear import study
from beltwise_ml.wear.predictors import NUMERIC
from tests.support import query, run_cli
from tests.wear.fleets import fleet

AS_OF = date(2024, 12, 31)
SETTINGS = "[wear_model]\nfolds = 3\nrepeats = 2\nextra_repeats = 1\ntrees = 10\n"
CONVEYORS = fleet(16, belt_sd=0).drop_duplicates("conveyor_id").replace("Stacker", "<b>$Stack$er")


def inbox():
    """Every conveyor carries 0.1 Mt a day. All but the last are surveyed, and wear as planted."""
    days = pd.date_range("2024-01-01", AS_OF)
    movements = pd.DataFrame({"start_time": days, "end_time": days + pd.Timedelta(hours=10)})
    movements = movements.assign(
        tonnes=100_000, equipment_ids=",".join(CONVEYORS["conveyor_id"]), product="Fines"
    )
    readings = [
        (belt.conveyor_id, "2024-01-01", days[day].date(), 700, 20 - belt.rate_mm_per_mt * day / 10)
        for belt in CONVEYORS[:-1].itertuples()
        for day in (1, 30, 60, 90)
    ]
    columns = ["conveyor_id", "install_date", "test_date", "position_mm", "thickness_mm"]
    register = CONVEYORS[["conveyor_id", *NUMERIC[:5]]].assign(duty=CONVEYORS["duty_group"])
    register.iloc[0, register.columns.get_loc("drop_height_m")] = np.nan
    return {
        "conveyors/register.csv": register.to_csv(index=False),
        "movements/2024.csv": movements.to_csv(index=False),
        "thickness/all.csv": pd.DataFrame(readings, columns=columns).to_csv(index=False),
    }


@pytest.fixture(scope="module")
def site(make_site):
    site = make_site(inbox(), SETTINGS)
    outcome = run_cli("run", site, "--as-of", AS_OF, "--only", "ingest,transform,train")
    assert outcome.code == 0, outcome.out + outcome.err
    return site


@pytest.fixture
def copy(site, tmp_path):
    return Site(shutil.copytree(site.root, tmp_path / "site"))


@pytest.fixture
def mlflow(site):
    import mlflow

    before = mlflow.get_tracking_uri()
    mlflow.set_tracking_uri(f"sqlite:///{site.mlflow / 'mlflow.db'}")
    yield mlflow
    mlflow.set_tracking_uri(before)


def stored(site, sql):
    with open_store(site) as store:
        return store.execute(sql).df()


def change_marts(site, sql):
    with duckdb.connect(site.marts) as marts:
        marts.execute(sql)


def fail(error):
    def raise_it(*_):
        raise error

    return raise_it


def test_every_table_of_the_study_is_filled(site):
    tables = query(
        site, "select table_name from duckdb_tables() where table_name like 'wear_model%'"
    )
    assert len(tables) >= 16
    assert [name for name in tables["table_name"] if query(site, f"from {name}").empty] == []
    assert query(site, "from wear_model_fit_summary")["n_belts"].tolist() == [15] * 4
    [finding] = query(site, "select message from data_issues where step = 'train'")["message"]
    assert finding.startswith("drop_height_m is missing for 1 of 15")


def test_figures_are_valid_svg_that_keep_a_users_text_as_text(site):
    figures = query(site, "from wear_model_figures").set_index("name")["svg"]
    texts = {name: list(ElementTree.fromstring(svg).itertext()) for name, svg in figures.items()}
    assert len(texts) == 11
    assert "<b>$Stack$er" in texts["predictors_by_duty"]


def test_a_register_of_widths_alone_is_enough_to_train_on(copy, monkeypatch):
    monkeypatch.setattr(registry, "log_unless_logged", lambda _: None)
    blanked = ", ".join(f"{name} = null" for name in (*NUMERIC[1:], "duty_group"))
    change_marts(copy, f"update wear_model_table set {blanked}")
    assert train.run(copy, AS_OF).summary.startswith("Trained on 15 belts")
    assert len(stored(copy, "from wear_predictions where note is null")) == len(CONVEYORS)
    assert len(stored(copy, "from data_issues where message like 'No modelled belt has%'")) == 6


def test_a_conveyor_that_was_never_measured_is_predicted(site):
    predictions = query(site, "from wear_predictions order by conveyor_id")
    assert predictions["conveyor_id"].tolist() == CONVEYORS["conveyor_id"].tolist()
    assert set(predictions["model_version"]) == {"1"}
    planted = CONVEYORS["rate_mm_per_mt"].iloc[-1]
    assert predictions["rate_mm_per_mt"].iloc[-1] == pytest.approx(planted, rel=0.3)


def test_mlflow_has_a_run_for_each_algorithm_and_models_that_plain_pyfunc_loads(site, mlflow):
    scores = query(site, "from wear_model_scores").set_index("algorithm")
    runs = mlflow.search_runs(experiment_names=["wear-rate"]).set_index("run_id")
    runs = runs.loc[scores["mlflow_run_id"]]
    assert runs["tags.mlflow.runName"].tolist() == scores.index.tolist()
    assert runs["metrics.rmse_mean"].tolist() == pytest.approx(scores["rmse_mean"].tolist())

    conveyors = query(site, "from conveyors join wear_predictions using (conveyor_id)")
    champion = mlflow.pyfunc.load_model("models:/wear-rate@champion")
    np.testing.assert_allclose(champion.predict(conveyors), conveyors["rate_mm_per_mt"])
    forest = mlflow.pyfunc.load_model(f"runs:/{scores['mlflow_run_id']['random_forest']}/model")
    assert np.corrcoef(forest.predict(conveyors), conveyors["rate_mm_per_mt"])[0, 1] > 0.7


def test_a_new_conveyor_is_predicted_without_training_or_mlflow(copy, monkeypatch):
    monkeypatch.setattr(study, "run_study", fail(AssertionError("trained")))
    monkeypatch.setattr(registry, "open_tracker", fail(AssertionError("tracked")))
    change_marts(copy, "insert into conveyors (conveyor_id, belt_width_mm) values ('NEW', 1600)")
    assert train.run(copy, AS_OF).summary.startswith("Kept the model")
    new = stored(copy, "from wear_predictions where conveyor_id = 'NEW'").iloc[0]
    assert (new["model_version"], "belt_length_m" in new["note"]) == ("1", True)


def test_an_outage_loses_nothing_and_is_made_good_without_training(copy, monkeypatch):
    change_marts(copy, "update wear_model_table set rate_mm_per_mt = 2 * rate_mm_per_mt")
    before = stored(copy, "from wear_predictions")["rate_mm_per_mt"]
    with monkeypatch.context() as outage:
        outage.setattr(registry, "open_tracker", fail(TrackingError("MLflow is down.")))
        assert train.run(copy, AS_OF).failure.startswith("MLflow is down.")
    during = stored(copy, "from wear_predictions")
    assert set(during["model_version"]) == {"unregistered"}
    np.testing.assert_allclose(during["rate_mm_per_mt"], 2 * before, rtol=0.1)

    monkeypatch.setattr(study, "run_study", fail(AssertionError("trained")))
    assert train.run(copy, AS_OF).failure is None
    assert set(stored(copy, "from wear_predictions")["model_version"]) == {"2"}
    assert stored(copy, "from wear_model_scores")["mlflow_run_id"].notna().all()


@pytest.mark.parametrize(("line", "trains"), [("seed = 1", True), ("threads = 1", False)])
def test_only_settings_that_change_the_result_cause_training(copy, monkeypatch, line, trains):
    calls = []
    monkeypatch.setattr(train, "_train", lambda *_: calls.append("trained"))
    copy.settings_file.write_text(f"{SETTINGS}{line}\n")
    train.run(copy, AS_OF)
    assert bool(calls) == trains


def test_three_belts_skip_with_a_reason_and_withdraw_the_old_model(copy):
    change_marts(copy, "delete from wear_model_table where conveyor_id > 'CV0-002'")
    result = train.run(copy, AS_OF)
    assert result.skipped
    assert "3 with a wear rate" in result.summary
    assert stored(copy, "from wear_predictions").empty
    assert stored(copy, "from wear_model_scores").empty
    outcome = run_cli("predict", copy, copy.inbox / "conveyors/register.csv")
    assert (outcome.code, "has no wear model" in outcome.err) == (1, True)


def test_train_before_transform_skips(make_site):
    assert train.run(make_site(), AS_OF).skipped


def test_predict_agrees_with_the_warehouse_even_while_a_run_holds_the_store(site):
    with open_store(site):
        outcome = run_cli("predict", site, site.inbox / "conveyors/register.csv", "--format", "csv")
    columns = ["conveyor_id", "rate_mm_per_mt", "rate_p10", "rate_p90"]
    published = query(site, "from wear_predictions order by conveyor_id")[columns]
    pd.testing.assert_frame_equal(pd.read_csv(io.StringIO(outcome.out))[columns], published)


def test_predict_answers_for_incomplete_conveyors_and_names_the_rows_it_cannot_read(site, tmp_path):
    file = tmp_path / "planned.csv"
    file.write_text(
        "Conveyor ID,Belt Width (mm),Duty,Length (m),Speed,Percent fines\n"
        "N1,1600,Wharf,400,4,100\nN2,,Pipe,400,4,\nN3,1600,Yard,long,4,\n"
    )
    outcome = run_cli("predict", site, file)
    lines = {line.split()[0]: line for line in outcome.out.splitlines() if line}
    assert lines["N1"].endswith("Wider range: missing belt_strength_kn_m, drop_height_m.")
    assert "missing belt_width_mm" in lines["N2"]
    assert "unseen duty Pipe" in lines["N2"]
    assert (outcome.code, "line 4" in outcome.err) == (3, True)
    assert run_cli("predict", site, tmp_path / "absent.csv").code == 2
