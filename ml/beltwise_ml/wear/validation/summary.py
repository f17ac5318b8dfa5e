"""From the results of single folds to the tables of Webb et al. 2020, section 6."""

from dataclasses import dataclass
from itertools import permutations

import numpy as np
import pandas as pd

from beltwise_ml.wear.validation.algorithms import DESCRIPTIONS
from beltwise_ml.wear.validation.cross_validation import FoldResult
from beltwise_ml.wear.validation.dataset import Dataset


@dataclass(frozen=True, repr=False)
class Evaluation:
    """Errors are in the target's unit. The columns are those of the `wear_model_*` tables."""

    scores: pd.DataFrame
    """One row per algorithm."""
    comparisons: pd.DataFrame
    """One row per ordered pair of algorithms, on the folds that both were tested on."""
    importance: pd.DataFrame
    tuning: pd.DataFrame
    fold_scores: pd.DataFrame
    n_rows: int
    n_groups: int

    def __repr__(self) -> str:
        table = self.scores.drop(columns="description").to_string(index=False)
        return f"Evaluation of {self.n_rows} rows in {self.n_groups} groups\n{table}"


def summarise(data: Dataset, results: list[FoldResult]) -> Evaluation:
    fold_scores = _fold_scores(data, results)
    comparisons = _comparisons(fold_scores)
    return Evaluation(
        _scores(fold_scores, comparisons),
        comparisons,
        _importance(data.coding.names, results),
        _tuning(results),
        fold_scores,
        len(data.target),
        data.n_groups,
    )


def _fold_scores(data: Dataset, results: list[FoldResult]) -> pd.DataFrame:
    def r2(result: FoldResult) -> float:
        target = data.target[result.rows]
        return float(1 - result.rmse**2 / target.var()) if np.ptp(target) > 0 else np.nan

    return pd.DataFrame(
        [(r.algorithm, r.repeat + 1, r.fold + 1, len(r.rows), r.rmse, r2(r)) for r in results],
        columns=["algorithm", "repeat_number", "fold_number", "n_rows", "rmse", "r2"],
    )


def _comparisons(fold_scores: pd.DataFrame) -> pd.DataFrame:
    rmse = fold_scores.pivot(
        index=["repeat_number", "fold_number"], columns="algorithm", values="rmse"
    ).reset_index(drop=True)
    rows = []
    for algorithm, baseline in permutations(fold_scores["algorithm"].unique(), 2):
        difference = (rmse[algorithm] - rmse[baseline]).dropna()
        baseline_rmse = rmse[baseline].loc[difference.index].mean()
        rows.append(
            {
                "algorithm": algorithm,
                "baseline": baseline,
                "rmse_difference_mean": difference.mean(),
                "rmse_difference_sd": difference.std(),
                "improvement_pct": -100 * difference.mean() / (baseline_rmse or np.nan),
                "n_folds": len(difference),
            }
        )
    return pd.DataFrame(rows)


def _scores(fold_scores: pd.DataFrame, comparisons: pd.DataFrame) -> pd.DataFrame:
    scores = fold_scores.groupby("algorithm", sort=False).agg(
        rmse_mean=("rmse", "mean"),
        rmse_sd=("rmse", "std"),
        r2_median=("r2", "median"),
        r2_sd=("r2", "std"),
        n_folds=("rmse", "size"),
    )
    over_null = comparisons[comparisons["baseline"] == "null"].set_index("algorithm")
    scores["improvement_over_null_pct"] = over_null["improvement_pct"].reindex(
        scores.index, fill_value=0
    )
    scores["description"] = [DESCRIPTIONS.get(name, "Your own estimator") for name in scores.index]
    return scores.reset_index()


def _importance(variables: list[str], results: list[FoldResult]) -> pd.DataFrame:
    tables = []
    for algorithm in dict.fromkeys(result.algorithm for result in results):
        deltas = [result.delta_rmse for result in results if result.algorithm == algorithm]
        plain = pd.DataFrame([delta[0] for delta in deltas])
        conditional = pd.DataFrame([delta[1] for delta in deltas if len(delta) > 1])
        table = {
            "algorithm": algorithm,
            "variable": variables,
            "delta_rmse_mean": plain.mean(),
            "delta_rmse_sd": plain.std(),
            "conditional_delta_rmse_mean": conditional.mean(),
            "conditional_delta_rmse_sd": conditional.std(),
        }
        tables.append(
            pd.DataFrame(table).sort_values("delta_rmse_mean", ascending=False, kind="stable")
        )
    return pd.concat(tables, ignore_index=True)


def _tuning(results: list[FoldResult]) -> pd.DataFrame:
    choices = pd.DataFrame(
        [(r.algorithm, key, str(value)) for r in results for key, value in r.tuned.items()],
        columns=["algorithm", "parameter", "value"],
    )
    wins = choices.groupby(list(choices.columns)).size().reset_index(name="n_folds")
    folds = wins.groupby(["algorithm", "parameter"])["n_folds"].transform("sum")
    return wins.assign(share_pct=100 * wins["n_folds"] / folds)
