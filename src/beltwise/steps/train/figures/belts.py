"""Figures of the belts that are modelled."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from beltwise.steps.train.figures.plate import ACCENT, FAINT, INK, MAX_DUTIES, Plate, panels
from beltwise_ml.wear.predictors import DUTY, LABELS, NUMERIC

_COVER_LABEL, _TONNES_LABEL = "Top cover (mm)", "Throughput (Mt)"


def time_and_throughput(readings: pd.DataFrame) -> Plate | None:
    steepest = readings[readings["is_steepest"]]
    if steepest.empty:
        return None
    figure, (by_time, by_tonnes) = panels(2, 2, 3, sharey=True)
    _points_and_line(by_time, steepest, "age_weeks", "o", INK)
    _points_and_line(by_tonnes, steepest, "cumulative_mt", "o", INK)
    by_time.set(xlabel="Weeks since installation", ylabel=_COVER_LABEL)
    by_tonnes.set(xlabel=_TONNES_LABEL)
    caption = (
        f"The fastest-wearing position of belt {readings['belt_id'].iloc[0]}, which is chosen as "
        "the belt that gains most from a fit against tonnes instead of time."
    )
    return Plate("time_and_throughput", "Wear against time and against tonnes", caption, figure)


def steepest_line(readings: pd.DataFrame) -> Plate | None:
    if readings.empty:
        return None
    figure, [panel] = panels(1, 1, 3.2)
    others = np.unique(readings.loc[~readings["is_steepest"], "position_mm"])
    for position, marker, colour in zip(
        others[:: len(others) // 4 + 1], "s^", (FAINT, INK), strict=False
    ):
        at_position = readings[readings["position_mm"] == position]
        _points_and_line(panel, at_position, "cumulative_mt", marker, colour)
    _points_and_line(panel, readings[readings["is_steepest"]], "cumulative_mt", "o", ACCENT)
    panel.set(xlabel=_TONNES_LABEL, ylabel=_COVER_LABEL)
    panel.legend(frameon=False, title="From the edge")
    caption = (
        f"A few positions across belt {readings['belt_id'].iloc[0]}. Each position gets a line, "
        "and the steepest (circles) is the belt's maximum wear rate."
    )
    return Plate("steepest_line", "How the maximum wear rate is found", caption, figure)


def belt_counts(counts: pd.DataFrame) -> Plate:
    figure, [panel] = panels(1, 1, 2.6)
    panel.bar_label(panel.bar(counts["n_belts"], counts["n_conveyors"], color=INK))
    for axis in (panel.xaxis, panel.yaxis):
        axis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
    panel.set(xlabel="Modelled belts on the conveyor", ylabel="Conveyors")
    caption = "A conveyor's belts wear alike, so they are always held out together."
    return Plate("belt_counts", "Belt lifetimes per conveyor", caption, figure)


def correlations(pairs: pd.DataFrame) -> Plate:
    figure, [panel] = panels(1, 1, 4.2)
    matrix = pairs.pivot(index="variable", columns="other_variable", values="correlation")
    values = matrix.loc[NUMERIC, NUMERIC].to_numpy()
    panel.pcolormesh(values, cmap="RdBu", vmin=-1.8, vmax=1.8)
    for (row, column), value in np.ndenumerate(values):
        text = "" if np.isnan(value) else f"{value:z.1f}"
        panel.text(column + 0.5, row + 0.5, text, ha="center", va="center")
    places, labels = np.arange(len(NUMERIC)) + 0.5, [LABELS[name] for name in NUMERIC]
    panel.set_xticks(places, labels, rotation=25, ha="right")
    panel.set_yticks(places, labels)
    panel.invert_yaxis()
    caption = "Pearson correlation over the modelled belts. Correlated predictors share importance."
    return Plate("correlations", "Correlation between predictors", caption, figure)


def predictors_by_duty(belts: pd.DataFrame) -> Plate:
    figure, axes = panels(len(NUMERIC), 3, 2.1, sharey=True)
    duty = belts[DUTY].fillna("No duty")
    duties = duty.value_counts().index[:MAX_DUTIES]
    shown = duty.isin(duties)
    jitter = np.random.default_rng(0).uniform(-0.25, 0.25, shown.sum())
    places = -duties.get_indexer(pd.Index(duty[shown])) + jitter
    for panel, name in zip(axes, NUMERIC, strict=True):
        panel.plot(belts.loc[shown, name].astype(float), places, ".", markersize=3, color=INK)
        panel.set_xlabel(LABELS[name], size="small")
        panel.locator_params(axis="x", nbins=3)
    axes[0].set_yticks(-np.arange(len(duties)), list(duties))
    caption = "One dot for each belt. Duty stands in for much of a conveyor's design."
    return Plate("predictors_by_duty", "Predictors by duty", caption, figure)


def _points_and_line(panel: Axes, readings: pd.DataFrame, x: str, marker: str, colour: str) -> None:
    label = f"{readings['position_mm'].iloc[0]:,.0f} mm"
    panel.plot(readings[x], readings["thickness_mm"], marker, color=colour, label=label)
    if readings[x].nunique() > 1:
        line = np.polynomial.Polynomial.fit(readings[x], readings["thickness_mm"], 1)
        panel.plot(*line.linspace(2), color=colour, linewidth=1)
