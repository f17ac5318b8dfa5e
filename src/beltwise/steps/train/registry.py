"""Logging the study to MLflow. It is read back from the store, so any later night can do it."""

import hashlib
from collections.abc import Mapping

import pandas as pd

from beltwise.site import Site
from beltwise.steps.train.tables import BASELINES_NAME, MODEL_NAME, read_study
from beltwise.tracking import LoggedRun, Tracker, location, open_tracker
from beltwise.warehouse.models import load_model
from beltwise.warehouse.store import Connection, open_store, transaction

EXPERIMENT = "wear-rate"
_METRICS = ["rmse_mean", "rmse_sd", "r2_median", "r2_sd", "improvement_over_null_pct"]


def log_unless_logged(site: Site) -> None:
    """Give each algorithm a run, and register the champion. Raises TrackingError."""
    server = location.server_uri(site)
    # A digest, since the address may hold a password.
    address = hashlib.sha256(str(server).encode()).hexdigest()
    still_there = server is not None or location.local_database(site).exists()
    with open_store(site) as store:
        registered_at = store.execute("from private.wear_model_registry").fetchall()
        if still_there and registered_at == [(address,)]:
            return
        champion, baselines = load_model(store, MODEL_NAME), load_model(store, BASELINES_NAME)
        results = read_study(store)
        results["training_table"] = store.execute("from marts.wear_model_table").df()
    assert champion and baselines
    with open_tracker(site) as tracker:
        runs = {name: _log_run(tracker, name, results) for name in results["scores"]["algorithm"]}
        for name, model in baselines.model.items():
            tracker.log_model(runs[name], model)
        version = tracker.register(runs["champion"], champion.model, MODEL_NAME)
    with open_store(site) as store, transaction(store):
        _record(store, runs, version, address)


def _log_run(tracker: Tracker, algorithm: str, results: Mapping[str, pd.DataFrame]) -> LoggedRun:
    own = {
        name: rows[rows["algorithm"] == algorithm]
        for name, rows in results.items()
        if "algorithm" in rows and (rows["algorithm"] == algorithm).any()
    }
    info, scores = results["info"].iloc[0], own.pop("scores").iloc[0]
    settings = tracker.site.settings.wear_model.model_dump(exclude={"threads"})
    params = settings | {
        "algorithm": algorithm,
        **{name: info[name] for name in ("n_belts", "n_conveyors", "folds")},
        "repeats": scores["n_folds"] // info["folds"],
    }
    metrics = {name: scores[name] for name in _METRICS}
    for variable, rise in own["importance"].set_index("variable")["delta_rmse_mean"].items():
        metrics[f"importance_{variable}"] = rise
    figures = {}
    if algorithm == "champion":
        # The run that holds the model holds the whole study too.
        own = {name: rows for name, rows in results.items() if name != "figures"}
        figures = dict(zip(results["figures"]["name"], results["figures"]["svg"], strict=True))
        params["champion"] = info["champion"]
        metrics["range_coverage_pct"] = info["range_coverage_pct"]
    return tracker.log_run(
        EXPERIMENT,
        algorithm,
        params=params,
        metrics=metrics,
        tags={"mlflow.note.content": scores["description"], "as_of": f"{info['trained_as_of']:%F}"},
        tables=own,
        figures=figures,
    )


def _record(store: Connection, runs: Mapping[str, LoggedRun], version: str, address: str) -> None:
    store.executemany(
        "update wear_model_scores set mlflow_run_id = ? where algorithm = ?",
        [(run.run_id, algorithm) for algorithm, run in runs.items()],
    )
    store.execute(
        "update wear_model_info set model_version = ?, mlflow_experiment_id = ?",
        [version, runs["champion"].experiment_id],
    )
    store.execute("update wear_predictions set model_version = ?", [version])
    store.execute("update private.models set version = ? where name = ?", [version, MODEL_NAME])
    store.execute("delete from private.wear_model_registry")
    store.execute("insert into private.wear_model_registry values (?)", [address])
