"""The canvas for model figures, which go to both MLflow and the report as SVG."""

import io

import matplotlib
from matplotlib.figure import Figure
from matplotlib.text import Text


def new_figure(width_in: float = 7.0, height_in: float = 4.0) -> Figure:
    return Figure(figsize=(width_in, height_in), layout="constrained")


def to_svg(figure: Figure) -> str:
    """Render `figure`; the same figure always gives the same text."""
    svg = io.StringIO()
    # Labels come from users' files, where a dollar sign is not the start of a formula.
    for text in figure.findobj(Text):
        text.set_parse_math(False)
    style = {"svg.fonttype": "none", "svg.hashsalt": "beltwise", "text.parse_math": False}
    with matplotlib.rc_context(style):  # type: ignore[arg-type]
        figure.savefig(svg, format="svg", metadata={"Date": None, "Creator": None})
    return svg.getvalue()
