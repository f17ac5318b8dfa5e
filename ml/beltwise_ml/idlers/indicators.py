"""How well a method named the windows it was tested on (the paper's table 5)."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from beltwise_ml.idlers.labels import Classes, Ints


@dataclass(frozen=True)
class Indicators:
    """Shares from 0 to 1, and NaN where no tested window bears on one."""

    accuracy: float
    false_negative_rate: float
    """Of faulty windows, those called healthy."""
    false_alarm_rate: float
    """Of healthy windows, those called faulty."""
    failure_mode_accuracy: float
    """This and the next two are of the faulty windows that were called faulty."""
    severity_accuracy: float
    side_accuracy: float
    cost: float
    """The mean over classes of the cost of a window's mistake."""


def confusion_matrix(actual: Ints, predicted: Ints, n_classes: int) -> Ints:
    """Actual x predicted."""
    cells = np.bincount(actual * n_classes + predicted, minlength=n_classes**2)
    return cells.reshape(n_classes, n_classes)


def indicators_of(confusion: Ints, classes: Classes, missed_fault_cost: float) -> Indicators:
    healthy, called_healthy = classes.is_healthy[:, None], classes.is_healthy[None, :]
    detected = ~healthy & ~called_healthy

    def share(hit: NDArray[np.bool_], among: NDArray[np.bool_]) -> float:
        total = np.sum(confusion * among)
        return float(np.sum(confusion * (hit & among)) / total) if total else np.nan

    def share_named(part: NDArray[np.str_]) -> float:
        return share(part[:, None] == part, detected & (part != "")[:, None])

    costs = np.where(~healthy & called_healthy, missed_fault_cost, ~classes.agreement)
    tested = confusion.sum(axis=1)
    return Indicators(
        accuracy=share(classes.agreement, np.ones_like(detected)),
        false_negative_rate=share(called_healthy, ~healthy) if healthy.any() else np.nan,
        false_alarm_rate=share(~called_healthy, healthy),
        failure_mode_accuracy=share_named(classes.failure_mode),
        severity_accuracy=share_named(classes.severity),
        side_accuracy=share_named(classes.side),
        cost=float(np.mean((confusion * costs).sum(axis=1)[tested > 0] / tested[tested > 0])),
    )
