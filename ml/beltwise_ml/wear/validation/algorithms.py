"""The algorithms that are compared, behind the one interface that cross-validation needs."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from sklearn.base import clone
from sklearn.compose import make_column_transformer
from sklearn.impute import SimpleImputer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder

from beltwise_ml.errors import DataError
from beltwise_ml.wear.arrays import Floats, Integers
from beltwise_ml.wear.champion import CANDIDATES, Champion, suits_log_scale
from beltwise_ml.wear.coding import MAX_INDICATORS
from beltwise_ml.wear.forest.tuning import TunedForest
from beltwise_ml.wear.linear import LeastSquares
from beltwise_ml.wear.predictors import physical_term
from beltwise_ml.wear.settings import WearModelSettings
from beltwise_ml.wear.validation.dataset import Dataset

DESCRIPTIONS = {
    "null": "The mean of the training rows",
    "linear": "Ordinary least squares",
    "random_forest": "The paper's forest, with mtry tuned in each fold",
    **CANDIDATES,
    "champion": "A weighted mean of the candidates, chosen again inside each fold",
}


@dataclass(frozen=True)
class Fitted:
    predict: Callable[[Integers], dict[str, Floats]]
    """From `sources` (see `Dataset`) to the predictions of each model that the fit produced."""
    tuned: dict[tuple[str, str], object] = field(default_factory=dict)
    """What was chosen while fitting, by model and parameter."""


@dataclass(frozen=True)
class Algorithm:
    fit: Callable[[Integers, int], Fitted]
    """Takes the training rows and a seed."""
    repeats: int
    """It takes part in this many of the first repeats."""


def paper_forest(data: Dataset, settings: WearModelSettings, seed: int) -> TunedForest:
    return TunedForest(
        trees=settings.trees,
        node_size=settings.node_size,
        categorical=data.coding.categorical,
        random_state=seed,
        tuning_trees=settings.tuning_trees,
        improvement=settings.tuning_improvement,
    )


def fit_champion(data: Dataset, rows: Integers, settings: WearModelSettings, seed: int) -> Champion:
    forest, physical = paper_forest(data, settings, seed), physical_term(data.coding.names)
    champion = Champion(forest, physical, suits_log_scale(data.target))
    return champion.fit(data.coded[rows], data.target[rows], data.group[rows], data.std_err[rows])


def paper_algorithms(data: Dataset, settings: WearModelSettings) -> list[Algorithm]:
    def null(rows: Integers, _seed: int) -> Fitted:
        mean = data.target[rows].mean()
        return Fitted(lambda sources: {"null": np.full(len(sources), mean)})

    def linear(rows: Integers, _seed: int) -> Fitted:
        model = LeastSquares(data.coding.categorical).fit(data.coded[rows], data.target[rows])
        return Fitted(lambda sources: {"linear": model.predict(data.matrix(sources))})

    def forest(rows: Integers, seed: int) -> Fitted:
        model = paper_forest(data, settings, seed).fit(data.coded[rows], data.target[rows])
        return Fitted(
            lambda sources: {"random_forest": model.predict(data.matrix(sources))},
            {("random_forest", "mtry"): model.mtry_},
        )

    return [Algorithm(fit, settings.repeats) for fit in (null, linear, forest)]


def champion_algorithm(data: Dataset, settings: WearModelSettings) -> Algorithm:
    """The champion. Its candidates are fitted along with it, so they are scored too."""

    def fit(rows: Integers, seed: int) -> Fitted:
        model = fit_champion(data, rows, settings, seed)
        forest = model.candidates_["grouped_forest"]
        return Fitted(
            lambda sources: model.predict_each(data.matrix(sources)),
            {
                ("grouped_forest", "mtry"): forest.mtry_,
                ("grouped_forest", "node_size"): forest.node_size_,
                ("champion", "leading_candidate"): max(
                    model.weights_, key=model.weights_.__getitem__
                ),
            },
        )

    return Algorithm(fit, settings.extra_repeats)


def own_algorithm(
    name: str, estimator: Any, data: Dataset, settings: WearModelSettings
) -> Algorithm:
    """Any scikit-learn regressor. It is given the table's own columns if it can take them."""
    if name in DESCRIPTIONS:
        raise DataError(f"The name {name!r} is taken by a built-in algorithm. Choose another.")
    template = _able_to_fit(estimator, data)
    unseeded = [
        key
        for key, value in template.get_params().items()
        if key.endswith("random_state") and value is None
    ]

    def fit(rows: Integers, seed: int) -> Fitted:
        model = clone(template).set_params(**dict.fromkeys(unseeded, seed))
        model.fit(data.predictors.iloc[rows], data.target[rows])
        return Fitted(lambda sources: {name: np.ravel(model.predict(data.frame(sources)))})

    return Algorithm(fit, settings.repeats)


def _able_to_fit(estimator: Any, data: Dataset) -> Any:
    """`estimator`, behind indicators and medians if it refuses text or missing values."""
    categories = list(data.coding.levels)
    if not categories and not np.isnan(data.coded).any():
        return estimator
    try:
        clone(estimator).fit(data.predictors, data.target)
    except (ValueError, TypeError):
        encoder = OneHotEncoder(
            handle_unknown="ignore", max_categories=MAX_INDICATORS, sparse_output=False
        )
        imputer = SimpleImputer(strategy="median", keep_empty_features=True)
        prepare = make_column_transformer(
            (encoder, categories), remainder=imputer, verbose_feature_names_out=False
        )
        return make_pipeline(prepare.set_output(transform="pandas"), estimator)
    return estimator
