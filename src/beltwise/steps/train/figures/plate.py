"""What the figures share."""

from dataclasses import dataclass

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from beltwise.figures import new_figure

INK, ACCENT, FAINT = "#1f3a5f", "#c8551b", "#b8c0c8"
RATE_LABEL = "Wear rate (mm/Mt)"
MAX_DUTIES = 8


@dataclass(frozen=True)
class Plate:
    name: str
    title: str
    caption: str
    figure: Figure


def panels(
    count: int, across: int, height_in: float, sharey: bool = False
) -> tuple[Figure, list[Axes]]:
    """A figure with `count` plain panels, in rows that are each `height_in` high."""
    across = min(across, count)
    down = -(-count // across)
    figure = new_figure(7.5, down * height_in)
    axes = list(figure.subplots(down, across, squeeze=False, sharey=sharey).flat)
    for unused in axes[count:]:
        unused.remove()
    for panel in axes[:count]:
        panel.spines[["top", "right"]].set_visible(False)
        panel.tick_params(labelsize="small")
        for axis in (panel.xaxis, panel.yaxis):
            axis.set_major_locator(MaxNLocator(5, steps=[1, 2, 5, 10]))
    return figure, axes[:count]
