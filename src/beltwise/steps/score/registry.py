"""Logging the current idler model to MLflow, from the store, on the first run that can."""

from dataclasses import dataclass

import pandas as pd

from beltwise.site import Site
from beltwise.steps.score.classifier import MODEL_NAME
from beltwise.tracking import LoggedRun, Tracker, open_tracker
from beltwise.warehouse.models import StoredModel, load_model
from beltwise.warehouse.store import open_store, transaction

EXPERIMENT = "idler-diagnosis"

_METRICS = (
    "accuracy",
    "recording_accuracy",
    "false_negative_rate",
    "false_alarm_rate",
    "side_accuracy",
    "severity_accuracy",
    "failure_mode_accuracy",
    "cost",
)
_BAND_FIGURES = {"svm_tree": "decision_tree", "svm_anova": "anova"}


@dataclass(frozen=True)
class _Unlogged:
    stored: StoredModel
    champion: str
    held_out_split: str
    scores: pd.DataFrame
    confusion: pd.DataFrame
    bands: pd.DataFrame
    figures: dict[str, str]


def log_to_mlflow(site: Site) -> None:
    """Log a run for each method and register the champion, unless that has been done."""
    unlogged = _read_unlogged(site)
    if unlogged is None:
        return
    with open_tracker(site) as tracker:
        methods = dict.fromkeys([*unlogged.scores["method"], unlogged.champion])
        runs = {method: _log_method(tracker, method, unlogged) for method in methods}
        best = runs[unlogged.champion]
        number = tracker.register(best, unlogged.stored.model, MODEL_NAME)
    with open_store(site) as store, transaction(store):
        store.executemany(
            "update idler_model_scores set mlflow_run_id = ? where method = ?",
            [[run.run_id, method] for method, run in runs.items()],
        )
        store.execute(
            "update idler_models set registry_version = ?, mlflow_run_id = ?, "
            "mlflow_experiment_id = ? where is_current",
            [number, best.run_id, best.experiment_id],
        )


def _read_unlogged(site: Site) -> _Unlogged | None:
    with open_store(site) as store:
        waiting = store.execute(
            "select method, held_out_split from idler_models "
            "where is_current and registry_version is null"
        ).fetchall()
        stored = load_model(store, MODEL_NAME) if waiting else None
        if stored is None:
            return None
        [(champion, held_out_split)] = waiting
        return _Unlogged(
            stored,
            champion,
            held_out_split,
            store.execute("select * exclude (mlflow_run_id) from idler_model_scores").df(),
            store.execute("from idler_model_confusion").df(),
            store.execute("from idler_model_bands order by anova_rank").df(),
            dict(store.execute("select name, svg from idler_model_figures").fetchall()),
        )


def _log_method(tracker: Tracker, method: str, unlogged: _Unlogged) -> LoggedRun:
    params = {
        **tracker.site.settings.idlers.model_dump(),
        "held_out_split": unlogged.held_out_split,
    }
    metrics: dict[str, float] = {}
    for row in unlogged.scores[unlogged.scores["method"] == method].to_dict("records"):
        # The same names on every site, so that runs line up whatever was held out.
        split = "held_out" if row["split"] == unlogged.held_out_split else "shuffled"
        metrics |= {f"{split}_{name}": row[name] for name in (*_METRICS, "svm_c")}
        params[f"{split}_features"] = row["features"]
    is_champion = method == unlogged.champion
    drawn = (f"confusion_{method}", _BAND_FIGURES.get(method))
    return tracker.log_run(
        EXPERIMENT,
        method,
        params=params,
        metrics=metrics,
        tags={"model_version": unlogged.stored.version, "champion": str(is_champion).lower()},
        tables={
            "scores": unlogged.scores,
            "confusion": unlogged.confusion[unlogged.confusion["method"] == method],
            "anova": unlogged.bands,
        },
        figures={
            name: svg for name, svg in unlogged.figures.items() if is_champion or name in drawn
        },
    )
