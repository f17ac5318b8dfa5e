"""The idler model's figures: confusion matrices, the decision tree and the ANOVA ranking."""

from dataclasses import dataclass
from itertools import count

import numpy as np
from matplotlib.axes import Axes

from beltwise.figures import new_figure, to_svg
from beltwise_ml.idlers.features.wavelets import BAND_NAMES
from beltwise_ml.idlers.selection import anova_ranking
from beltwise_ml.idlers.training import METHODS, BandStudy, Evaluation, Training

_LONGEST_NAME = 28
_MOST_NUMBERED_CLASSES = 20


@dataclass(frozen=True)
class ModelFigure:
    name: str
    title: str
    caption: str
    svg: str


def draw_figures(training: Training) -> list[ModelFigure]:
    """The champion's confusion matrices come first."""
    names = [_shortened(name) for name in training.model.classes.names]
    figures = []
    for method in sorted(METHODS, key=lambda method: method != training.champion):
        if evaluations := [each for each in training.evaluations if each.method == method]:
            figures.append(_confusion(evaluations, names))
    if training.bands:
        figures += [_tree(training.bands, names), _anova(training.bands)]
    return figures


def _shortened(name: str) -> str:
    """Cut from the middle, since severity and side are at the end."""
    half = _LONGEST_NAME // 2
    return name if len(name) <= _LONGEST_NAME else f"{name[:half]}…{name[1 - half :]}"


def _confusion(evaluations: list[Evaluation], names: list[str]) -> ModelFigure:
    figure = new_figure(9, 4.2)
    # Fixed margins: solving a layout for this many labels takes longer than the training.
    figure.set_layout_engine("none")
    margins = {"left": 0.24, "right": 0.99, "top": 0.92, "bottom": 0.12, "wspace": 0.05}
    panels = figure.subplots(1, len(evaluations), squeeze=False, gridspec_kw=margins)[0]
    for axes, evaluation in zip(panels, evaluations, strict=True):
        _draw_matrix(axes, evaluation)
    numbered = [f"{name} [{number}]" for number, name in enumerate(names, 1)]
    panels[0].set_yticks(np.arange(len(names)), numbered, fontsize=8)
    method = evaluations[0].method
    return ModelFigure(
        f"confusion_{method}",
        f"Confusion matrices: {method}",
        "Test windows by labelled class (rows) and named class (columns). The shuffled split "
        "tests on recordings and rollers that it also trained on, so trust the held-out one.",
        to_svg(figure),
    )


def _draw_matrix(axes: Axes, evaluation: Evaluation) -> None:
    counts = evaluation.confusion
    shares = counts / np.maximum(counts.sum(axis=1, keepdims=True), 1)
    axes.pcolormesh(*[np.arange(len(counts))] * 2, shares, cmap="Greys", vmin=0, vmax=1.3)
    axes.invert_yaxis()
    if len(counts) <= _MOST_NUMBERED_CLASSES:
        for row, column in np.argwhere(counts):
            ink = "white" if shares[row, column] > 0.7 else "black"
            text = str(counts[row, column])
            axes.text(column, row, text, ha="center", va="center", fontsize=8, color=ink)
    axes.set_xticks(np.arange(len(counts)), map(str, range(1, len(counts) + 1)), fontsize=8)
    axes.set(yticks=[], xlabel="named class")
    split = evaluation.split.replace("_", " ")
    axes.set_title(f"{split}: {evaluation.indicators.accuracy:.1%} right", fontsize=10)


def _tree(study: BandStudy, names: list[str]) -> ModelFigure:
    tree, next_row = study.tree.tree_, count()
    figure = new_figure(9, 0.6 + 0.3 * tree.n_leaves)
    axes = figure.add_subplot()

    def draw(node: int, depth: int) -> float:
        """Draw a node and all below it; return its row."""
        if tree.children_left[node] < 0:
            row, mix = float(next(next_row)), tree.value[node, 0]
            name = names[study.tree.classes_[mix.argmax()]]
            text = f"{name} ({mix.max():.0%} of {tree.n_node_samples[node]})"
            axes.text(depth, row, text, va="center", fontsize=8, bbox={"fc": "w", "ec": "none"})
            return row
        yes = draw(tree.children_left[node], depth + 1)
        no = draw(tree.children_right[node], depth + 1)
        band, row, fork = tree.feature[node], (yes + no) / 2, depth + 0.85
        axes.plot([depth + 1, fork, fork, depth + 1], [yes, yes, no, no], "k", lw=0.8)
        axes.plot([depth, fork], [row, row], "k", lw=0.8)
        rule = f"{BAND_NAMES[band]} ≤ {tree.threshold[node] * study.scales[band]:.3g}"
        axes.text(depth, row, rule, va="center", fontsize=8, bbox={"fc": "0.92", "lw": 0.8})
        return row

    draw(0, 0)
    axes.set(xlim=(-0.1, tree.max_depth + 1.8), ylim=(tree.n_leaves - 0.5, -0.5))
    axes.set_axis_off()
    return ModelFigure(
        "decision_tree",
        "The decision tree that ranks the bands",
        "Each box tests one band's share of the energy: up for yes, down for no. Each leaf gives "
        "its commonest class and that class's share of the leaf's windows.",
        to_svg(figure),
    )


def _anova(study: BandStudy) -> ModelFigure:
    order = anova_ranking(study.anova)
    heights = np.nan_to_num(study.anova.f_statistic[order], posinf=0)
    figure = new_figure(7, 3)
    axes = figure.add_subplot()
    axes.bar([BAND_NAMES[band] for band in order], heights, color="0.4")
    axes.set(ylabel="F", xlabel=f"band, each {study.band_width_hz:,.0f} Hz wide")
    return ModelFigure(
        "anova",
        "The bands ranked by ANOVA",
        "A high F means that the band differs more between classes than within them.",
        to_svg(figure),
    )
