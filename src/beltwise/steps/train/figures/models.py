"""Figures of the models: their errors, and what they have learnt."""

from itertools import cycle

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from beltwise.steps.train.figures.plate import (
    ACCENT,
    FAINT,
    INK,
    MAX_DUTIES,
    RATE_LABEL,
    Plate,
    panels,
)
from beltwise_ml.wear.predictors import DUTY, LABELS, TARGET

_CURVES_SHOWN = 25


def comparison(scores: pd.DataFrame) -> Plate:
    figure, [panel] = panels(1, 1, 3.6)
    places = -np.arange(len(scores))
    colours = np.where(scores["algorithm"] == "champion", ACCENT, FAINT)
    panel.barh(
        places, scores["rmse_mean"], color=colours, xerr=scores["rmse_sd"].fillna(0), ecolor=INK
    )
    labels = scores["algorithm"].str.replace("_", " ") + scores["rmse_mean"].map("  {:.3f}".format)
    panel.set_yticks(places, labels)
    panel.set(xlabel="RMSE on held-out conveyors (mm/Mt)", xlim=(0, None))
    folds = scores.set_index("algorithm")["n_folds"]
    caption = (
        f"Mean and SD over test folds of whole conveyors: {folds['null']:,} folds for the first "
        f"three, and {folds['champion']:,} of the same folds for the rest. The champion is chosen "
        "again inside each fold, so the choice does not flatter it."
    )
    return Plate("model_comparison", "Error of each model", caption, figure)


def held_out(belts: pd.DataFrame) -> Plate:
    figure, [panel] = panels(1, 1, 4.2)
    ordered = belts.sort_values("predicted_mm_per_mt")
    predicted = ordered["predicted_mm_per_mt"]
    low, high = ordered["predicted_p10"], ordered["predicted_p90"]
    panel.fill_between(predicted, low, high, color=FAINT, alpha=0.5, linewidth=0, label="80% range")
    panel.plot(predicted, predicted, color=INK, linewidth=1)
    for verdict, marker, colour in (
        ("as_expected", ".", INK),
        ("faster", "^", ACCENT),
        ("slower", "v", ACCENT),
    ):
        rows = belts[belts["verdict"] == verdict]
        label = f"{verdict.replace('_', ' ')} ({len(rows)})"
        panel.plot(rows["predicted_mm_per_mt"], rows[TARGET], marker, color=colour, label=label)
    panel.set(xlabel="Predicted without its conveyor (mm/Mt)", ylabel="Measured (mm/Mt)")
    panel.legend(frameon=False, loc="upper left")
    caption = (
        "One mark for each belt. Triangles lie outside the champion's range by more than the "
        "error of their measured rate explains."
    )
    return Plate("held_out", "Measured against predicted wear", caption, figure)


def importance(table: pd.DataFrame) -> Plate:
    figure, axes = panels(2, 2, 3.8, sharey=True)
    order = _by_importance(table)
    places = -np.arange(len(order))
    for panel, algorithm in zip(axes, ("random_forest", "champion"), strict=True):
        rows = table[table["algorithm"] == algorithm].set_index("variable").loc[order].fillna(0)
        for prefix, label, shift, marker, colour in (
            ("", "shuffled", 0.15, "o", INK),
            ("conditional_", "conditional", -0.15, "s", ACCENT),
        ):
            mean, sd = rows[f"{prefix}delta_rmse_mean"], rows[f"{prefix}delta_rmse_sd"]
            panel.errorbar(
                mean, places + shift, xerr=sd, fmt=marker, ms=4, color=colour, label=label
            )
        panel.axvline(0, color=FAINT, linewidth=1)
        panel.set_title(algorithm.replace("_", " "), size="medium")
        panel.set_xlabel("Rise in RMSE (mm/Mt)")
    axes[0].set_yticks(places, [LABELS[name] for name in order])
    axes[1].legend(frameon=False, loc="lower right")
    caption = (
        "Mean and SD over test folds. Conditional importance swaps values only among conveyors "
        "that are otherwise alike, so it is small for a predictor that others can stand in for. "
        "Neither shows cause."
    )
    return Plate("importance", "Importance of each predictor", caption, figure)


def dependence(effects: pd.DataFrame, ranking: pd.DataFrame) -> Plate:
    variables = [name for name in _by_importance(ranking) if name in set(effects["variable"])][:4]
    figure, axes = panels(len(variables), 2, 2.9, sharey=True)
    for panel, variable in zip(axes, variables, strict=True):
        forest, champion = (
            _curves(effects, name, variable) for name in ("random_forest", "champion")
        )
        x = _x_axis(panel, variable, forest.index)
        single = forest.drop(columns="")
        some = single.iloc[:, :: -(-single.shape[1] // _CURVES_SHOWN)]
        panel.plot(x, some.to_numpy(), "_" if variable == DUTY else "-", color=FAINT, linewidth=0.5)
        lines = ("o", "x") if variable == DUTY or len(x) == 1 else ("-", "--")
        panel.plot(x, forest[""], lines[0], color=INK, label="random forest")
        panel.plot(x, champion[""], lines[1], color=ACCENT, label="champion")
    for panel in axes[::2]:
        panel.set_ylabel(RATE_LABEL)
    axes[0].legend(frameon=False, fontsize="small")
    caption = (
        "Partial dependence on the forest's most important predictors: the mean prediction as one "
        "varies and the rest stay as they are. Faint marks follow single belts through the forest."
    )
    return Plate("partial_dependence", "How predicted wear depends on design", caption, figure)


def joint_effects(
    effects: pd.DataFrame, ranking: pd.DataFrame, belts: pd.DataFrame
) -> Plate | None:
    numbers = set(effects["variable"]) - {DUTY}
    variables = [name for name in _by_importance(ranking) if name in numbers][:3]
    duty_of = belts.set_index("belt_id")[DUTY]
    if not variables or duty_of.nunique() < 2:
        return None
    figure, axes = panels(len(variables), 3, 3.2, sharey=True)
    for panel, variable in zip(axes, variables, strict=True):
        curves = _curves(effects, "random_forest", variable)
        by_duty, x = curves.T.groupby(duty_of).mean(), _x_axis(panel, variable, curves.index)
        for (duty, curve), marker in zip(by_duty.head(MAX_DUTIES).iterrows(), cycle("os^vDx+*")):
            panel.plot(x, curve, marker=marker, markersize=3, linewidth=1, label=duty)
    axes[0].set_ylabel(RATE_LABEL)
    figure.legend(handles=list(axes[0].lines), loc="outside lower center", ncols=5, frameon=False)
    caption = (
        "The forest's curves for single belts, averaged within each duty. Curves that are not "
        "parallel point to an interaction."
    )
    return Plate("joint_effects", "Effects within each duty", caption, figure)


def oob_error(errors: pd.DataFrame) -> Plate:
    figure, [panel] = panels(1, 1, 2.8)
    panel.plot(errors["trees"], errors["oob_mse"], "o-", color=INK)
    panel.set(xlabel="Trees", ylabel="Out-of-bag MSE, (mm/Mt)²")
    caption = (
        f"The mean of {errors['n_forests'].max()} forests. Once it is flat, more trees add nothing."
    )
    return Plate("oob_error", "Forest error against the number of trees", caption, figure)


def _by_importance(table: pd.DataFrame) -> list[str]:
    return list(table.loc[table["algorithm"] == "random_forest", "variable"])


def _curves(effects: pd.DataFrame, algorithm: str, variable: str) -> pd.DataFrame:
    """Values down and belts across. The mean is the column with no name."""
    rows = effects[(effects["algorithm"] == algorithm) & (effects["variable"] == variable)]
    index = "level" if variable == DUTY else "value"
    return rows.fillna({"belt_id": ""}).pivot(index=index, columns="belt_id", values=TARGET)


def _x_axis(panel: Axes, variable: str, values: pd.Index) -> list[float]:
    if variable != DUTY:
        panel.set_xlabel(LABELS[variable])
        return list(values)
    panel.set_xticks(range(len(values)), list(values), rotation=30, ha="right")
    return list(range(len(values)))
