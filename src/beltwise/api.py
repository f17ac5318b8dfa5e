"""Beltwise from a notebook. Each function imports what it needs when it is called."""

from __future__ import annotations

import warnings
from collections.abc import Collection, Mapping, Sequence
from datetime import date
from pathlib import Path
from typing import TYPE_CHECKING, Any

from beltwise.errors import UsageError
from beltwise.pipeline.graph import STEP_BY_NAME
from beltwise.site import Site

if TYPE_CHECKING:
    import pandas as pd

    from beltwise.warehouse.run_log import StepRecord
    from beltwise_ml.wear.evaluation import Evaluation

__all__ = ["DataWarning", "evaluate", "predict", "query", "run", "table", "tables"]


class DataWarning(UserWarning):
    """A result comes from stale tables or simulated data."""


def tables(site: str | Path) -> pd.DataFrame:
    """The published tables, each with what one of its rows is."""
    sql = "select table_name as name, comment as description from duckdb_tables() order by name"
    return _read(site, sql)


def table(site: str | Path, name: str) -> pd.DataFrame:
    """One published table, whole."""
    from beltwise.warehouse.store import identifier

    return _read(site, f"from {identifier(name)}")


def query(
    site: str | Path, sql: str, parameters: Sequence[object] | Mapping[str, object] | None = None
) -> pd.DataFrame:
    """Run SQL, or the ready query of that name. `parameters` fill its ? or $name places."""
    from beltwise.warehouse.queries import resolve

    return _read(site, resolve(sql), parameters)


def run(
    site: str | Path, *, as_of: date | None = None, only: Collection[str] = tuple(STEP_BY_NAME)
) -> list[StepRecord]:
    """Do what `beltwise run` does, and return each step's record.

    A step that fails is returned with the status "failed"; the other branch still runs.
    """
    from beltwise.pipeline.replay import site_for
    from beltwise.pipeline.runner import Run, run_steps

    steps = [only] if isinstance(only, str) else only
    if not steps or not set(steps) <= set(STEP_BY_NAME):
        raise UsageError(f"`only` takes some of: {', '.join(STEP_BY_NAME)}.")
    opened = Site.open(site)
    # A datetime or a pandas Timestamp stands for its day.
    day = date(as_of.year, as_of.month, as_of.day) if as_of else opened.today()
    target = site_for(opened, day)
    if target.replay_of:
        message = f"A later date is already published, so this run writes to {target.output}."
        warnings.warn(message, stacklevel=2)
    return run_steps(Run(target, day, f"api-{target.now():%Y%m%dT%H%M%S%f}"), steps, lambda _: None)


def predict(site: str | Path, register: pd.DataFrame) -> pd.DataFrame:
    """Wear rate and range for each row of `register`, which has the columns of `conveyors`."""
    from beltwise.steps.train.predictions import predict_register

    return predict_register(Site.open(site), register)


def evaluate(
    data: pd.DataFrame,
    *,
    target: str,
    group: str,
    predictors: Sequence[str] | None = None,
    estimators: Mapping[str, Any] | None = None,
    **settings: int,
) -> Evaluation:
    """Compare the built-in models, and any scikit-learn `estimators`, on held-out groups.

    `settings` are the keys of [wear_model] in site.toml, such as folds, repeats, trees and seed.
    """
    from beltwise_ml.wear import evaluation
    from beltwise_ml.wear.settings import WearModelSettings

    return evaluation.evaluate(
        data,
        target=target,
        group=group,
        predictors=predictors,
        estimators=estimators,
        settings=WearModelSettings.model_validate(settings),
    )


def _read(site: str | Path, sql: str, parameters: object = None) -> pd.DataFrame:
    """Opens the tables afresh, so that a notebook left open sees each night's run."""
    from beltwise.warehouse import queries
    from beltwise.warehouse.published import open_published

    with open_published(Site.open(site)) as published, queries.query_errors():
        sql = queries.single_query(published, sql)
        for caution in queries.cautions(published, sql):
            warnings.warn(caution, DataWarning, stacklevel=3)
        return published.execute(sql, parameters).df()
