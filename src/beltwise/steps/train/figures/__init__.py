"""The figures of Webb et al. 2020, sections 4 to 6, and two more for the champion."""

from collections.abc import Mapping

import pandas as pd

from beltwise.figures import to_svg
from beltwise.steps.train.figures import belts as of_belts
from beltwise.steps.train.figures import models as of_models


def draw_figures(
    results: Mapping[str, pd.DataFrame],
    belts: pd.DataFrame,
    example_belt: pd.DataFrame,
    simulated: bool,
) -> pd.DataFrame:
    """The rows of `wear_model_figures`."""
    plates = [
        of_models.comparison(results["scores"]),
        of_models.held_out(results["held_out"]),
        of_models.importance(results["importance"]),
        of_models.dependence(results["effects"], results["importance"]),
        of_models.joint_effects(results["effects"], results["importance"], belts),
        of_models.oob_error(results["oob_error"]),
        of_belts.time_and_throughput(example_belt),
        of_belts.steepest_line(example_belt),
        of_belts.belt_counts(results["belt_counts"]),
        of_belts.correlations(results["correlations"]),
        of_belts.predictors_by_duty(belts),
    ]
    rows = []
    for order, plate in enumerate(filter(None, plates)):
        plate.figure.suptitle(
            plate.title + (" (simulated data)" if simulated else ""), size="medium"
        )
        rows.append((plate.name, plate.title, plate.caption, to_svg(plate.figure), order))
    return pd.DataFrame(rows, columns=["name", "title", "caption", "svg", "sort_order"])
