"""A training's results as the rows of the `idler_model*` tables."""

from dataclasses import asdict
from datetime import date
from itertools import product

import numpy as np
import pandas as pd

from beltwise.steps.score.figures import draw_figures
from beltwise_ml.idlers.features.wavelets import BAND_NAMES
from beltwise_ml.idlers.selection import anova_ranking, tree_ranking
from beltwise_ml.idlers.splits import SHUFFLED
from beltwise_ml.idlers.training import BandStudy, Training


def model_row(training: Training, version: str, as_of: date) -> pd.DataFrame:
    row = {
        "model_version": version,
        "is_current": True,
        "trained_as_of": as_of,
        "method": training.champion,
        "held_out_split": training.held_out_split,
        "n_recordings": training.n_recordings,
        "n_classes": len(training.model.classes),
    }
    return pd.DataFrame([row])


def model_tables(training: Training, version: str) -> dict[str, pd.DataFrame]:
    """By the last word of each table's name."""
    figures = pd.DataFrame([asdict(figure) for figure in draw_figures(training)])
    return {
        "classes": _classes(training),
        "scores": _scores(training).assign(model_version=version),
        "confusion": _confusion(training),
        "bands": _bands(training.bands) if training.bands else pd.DataFrame(),
        "figures": figures.assign(sort_order=figures.index + 1),
    }


def _classes(training: Training) -> pd.DataFrame:
    classes, examples = training.model.classes, training.model.signatures.examples
    is_tested = np.zeros(len(classes), dtype=bool)
    for evaluation in training.evaluations:
        if evaluation.split != SHUFFLED:
            is_tested |= evaluation.confusion.any(axis=1)
    return (
        pd.DataFrame(asdict(classes))
        .replace("", None)
        .assign(
            class_name=classes.names,
            n_recordings=pd.Series(examples.recording).groupby(examples.label).nunique(),
            is_tested=is_tested,
        )
    )


def _scores(training: Training) -> pd.DataFrame:
    return pd.DataFrame(
        {
            "method": evaluation.method,
            "split": evaluation.split,
            "is_champion": evaluation.method == training.champion,
            **asdict(evaluation.indicators),
            "recording_accuracy": evaluation.recording_accuracy,
            "n_windows": evaluation.confusion.sum(),
            "svm_c": evaluation.svm_c,
            "features": ", ".join(BAND_NAMES[band] for band in evaluation.bands) or "signature",
        }
        for evaluation in training.evaluations
    )


def _confusion(training: Training) -> pd.DataFrame:
    cells = list(product(training.model.classes.names, repeat=2))
    return pd.DataFrame(
        [
            (evaluation.method, evaluation.split, *cell, count)
            for evaluation in training.evaluations
            for cell, count in zip(cells, evaluation.confusion.ravel(), strict=True)
        ],
        columns=["method", "split", "actual", "predicted", "n_windows"],
    )


def _bands(study: BandStudy) -> pd.DataFrame:
    bands = np.arange(len(study.scales))
    return pd.DataFrame(
        {
            "band": BAND_NAMES[: len(bands)],
            "low_hz": bands * study.band_width_hz,
            "high_hz": (bands + 1) * study.band_width_hz,
            **asdict(study.anova),
            "anova_rank": np.argsort(anova_ranking(study.anova)) + 1,
            "tree_importance": study.tree.feature_importances_,
            "tree_rank": np.argsort(tree_ranking(study.tree, study.anova)) + 1,
        }
    )
