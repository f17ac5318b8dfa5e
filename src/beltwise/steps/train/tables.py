"""What the `train` step keeps in the store."""

from __future__ import annotations

from collections.abc import Mapping
from datetime import date
from typing import TYPE_CHECKING

import pandas as pd

from beltwise.warehouse.issues import replace_issues
from beltwise.warehouse.models import delete_model, save_model
from beltwise.warehouse.store import Connection, append_rows, read_sql, replace_rows
from beltwise_ml.wear import exploration
from beltwise_ml.wear.predictors import CONVEYOR, PREDICTORS

if TYPE_CHECKING:
    from beltwise_ml.wear.study import Study

MODEL_NAME = "wear-rate"
BASELINES_NAME = "wear-rate-baselines"
UNREGISTERED = "unregistered"


def study_tables(study: Study, belts: pd.DataFrame, as_of: date) -> dict[str, pd.DataFrame]:
    """The rows of each table, by its name after `wear_model_`."""
    evaluation = study.evaluation
    scores = evaluation.scores.assign(
        champion_weight=evaluation.scores["algorithm"].map(study.model.champion.weights_),
        sort_order=range(len(evaluation.scores)),
    )
    return {
        "info": _info(study, as_of),
        "scores": scores,
        "fold_scores": evaluation.fold_scores,
        "comparisons": evaluation.comparisons,
        "tuning": evaluation.tuning,
        "importance": evaluation.importance,
        "oob_error": study.oob_error,
        "effects": study.effects,
        "held_out": study.held_out,
        "duty_counts": exploration.duty_counts(belts),
        "belt_counts": exploration.belt_counts(belts),
        "correlations": exploration.correlations(belts),
        "predictors_by_duty": exploration.predictors_by_duty(belts),
    }


def write_study(
    store: Connection, results: Mapping[str, pd.DataFrame], study: Study, inputs: str
) -> None:
    clear(store)
    for name, rows in results.items():
        append_rows(store, f"wear_model_{name}", rows)
    save_model(store, MODEL_NAME, inputs, UNREGISTERED, study.model)
    save_model(store, BASELINES_NAME, inputs, UNREGISTERED, study.baselines)


def write_nightly(store: Connection, belts: pd.DataFrame, predictions: pd.DataFrame) -> None:
    """What can change while the model stays the same."""
    replace_rows(store, "wear_predictions", predictions)
    store.execute("delete from wear_model_fit_summary")
    store.execute(read_sql("wear/fit_summary"))
    replace_issues(store, "train", _missing_predictors(belts))


def read_study(store: Connection) -> dict[str, pd.DataFrame]:
    return {
        table.removeprefix("wear_model_"): store.execute(f"from {table}").df()
        for table in _study_table_names(store)
    }


def clear(store: Connection) -> None:
    for table in (*_study_table_names(store), "wear_predictions", "private.wear_model_registry"):
        store.execute(f"delete from {table}")
    delete_model(store, MODEL_NAME)
    delete_model(store, BASELINES_NAME)
    replace_issues(store, "train", pd.DataFrame())


def _study_table_names(store: Connection) -> list[str]:
    found = store.execute(
        "select table_name from duckdb_tables() where database_name = current_database() "
        "and schema_name = 'main' and starts_with(table_name, 'wear_model_')"
    )
    return [name for (name,) in found.fetchall()]


def _info(study: Study, as_of: date) -> pd.DataFrame:
    weights = pd.Series(study.model.champion.weights_).sort_values(ascending=False)
    shares = [f"{weight:.0%} {name}" for name, weight in weights.items() if weight >= 0.005]
    row = {
        "model_version": UNREGISTERED,
        "trained_as_of": as_of,
        "n_belts": study.evaluation.n_rows,
        "n_conveyors": study.evaluation.n_groups,
        **study.settings.model_dump(include={"folds", "repeats", "trees"}),
        "champion": ", ".join(shares),
        "nested_rmse": study.evaluation.scores.set_index("algorithm")["rmse_mean"]["champion"],
        "range_coverage_pct": 100 * study.range_coverage,
    }
    return pd.DataFrame([row])


def _missing_predictors(belts: pd.DataFrame) -> pd.DataFrame:
    findings = []
    for predictor in PREDICTORS:
        lacking = belts.loc[belts[predictor].isna(), CONVEYOR]
        if lacking.empty or predictor == "load_frequency_hz":
            continue
        conveyors = lacking.unique()
        named = ", ".join(conveyors[:5]) + (" and others" if len(conveyors) > 5 else "")
        message = (
            f"No modelled belt has {predictor}, so the wear model does without it."
            if len(lacking) == len(belts)
            else f"{predictor} is missing for {len(lacking)} of {len(belts)} modelled belts "
            f"({named}). The wear model keeps them, with a typical value."
        )
        source = (
            "product to the movements" if predictor == "percent_fines" else "it to the register"
        )
        findings.append(("missing_predictor", "note", message, f"Add {source}."))
    return pd.DataFrame(findings, columns=["kind", "severity", "message", "action"])
