"""The paper's evaluation framework, on any table."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from beltwise_ml.errors import DataError
from beltwise_ml.wear.settings import WearModelSettings
from beltwise_ml.wear.validation.algorithms import (
    champion_algorithm,
    own_algorithm,
    paper_algorithms,
)
from beltwise_ml.wear.validation.cross_validation import cross_validate, fitted_to
from beltwise_ml.wear.validation.dataset import Dataset
from beltwise_ml.wear.validation.summary import Evaluation, summarise

__all__ = ["Evaluation", "check_columns", "evaluate"]

# With fewer, a training fold would be a single group, and nothing could be held out of it.
MIN_GROUPS = 4


def evaluate(
    table: pd.DataFrame,
    *,
    target: str,
    group: str,
    predictors: Sequence[str] | None = None,
    estimators: Mapping[str, Any] | None = None,
    settings: WearModelSettings | None = None,
    advance: Callable[[], object] = lambda: None,
) -> Evaluation:
    """Compare the built-in algorithms, and any `estimators`, on groups that they have not seen.

    `predictors` defaults to every other column; one that does not hold numbers is a category.
    Rows with no target or no group are left out. `estimators` names scikit-learn regressors or
    pipelines. Each is given the columns as they are or, if it refuses them, with categories as
    indicators and gaps as medians. Raises `DataError` if the table cannot be evaluated.
    """
    settings = settings or WearModelSettings()
    if predictors is None:
        predictors = [name for name in table.columns if name not in (target, group)]
    _check_roles(table, target, group, predictors)
    table = table.replace([np.inf, -np.inf], np.nan).dropna(subset=[target, group])
    _check_groups(table[group], settings.folds)
    data = Dataset.of(table[list(dict.fromkeys(predictors))], table[target], table[group])
    settings = fitted_to(settings, data.n_groups)
    own = [own_algorithm(name, each, data, settings) for name, each in (estimators or {}).items()]
    algorithms = [*paper_algorithms(data, settings), champion_algorithm(data, settings), *own]
    return summarise(data, cross_validate(data, algorithms, settings, advance))


def check_columns(table: pd.DataFrame, names: Sequence[str]) -> None:
    for name in names:
        if name not in table.columns:
            columns = ", ".join(map(repr, table.columns))
            raise DataError(f"There is no column {name!r}. The columns are {columns}.")


def _check_roles(table: pd.DataFrame, target: str, group: str, predictors: Sequence[str]) -> None:
    check_columns(table, [target, group, *predictors])
    if table.columns.has_duplicates:
        raise DataError(f"Two columns are named {table.columns[table.columns.duplicated()][0]!r}.")
    if target == group or target in predictors:
        raise DataError(f"{target} is the target, so it cannot also be the group or a predictor.")
    if not predictors:
        raise DataError("There are no predictors: the table has only the target and the group.")
    if not pd.api.types.is_numeric_dtype(table[target]):
        values = table[target].dropna()
        text = values[pd.to_numeric(values, errors="coerce").isna()]
        found = f"{text.iloc[0]!r}" if len(text) else f"values of type {values.dtype}"
        raise DataError(f"The target {target} must be numbers, but it holds {found}.")


def _check_groups(groups: pd.Series, folds: int) -> None:
    found = groups.nunique()
    if found < MIN_GROUPS:
        advice = f"At least {MIN_GROUPS} are needed."
    elif found < folds:
        advice = f"{folds} folds need at least {folds}; ask for {found} folds or fewer."
    else:
        return
    raise DataError(f"Too few groups: {groups.name} has {found} with a target. {advice}")
