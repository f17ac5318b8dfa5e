"""The classes that labels define, and the choice between them."""

import re
from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray

HEALTHY = "healthy"
UNKNOWN = "unknown"
LABEL_COLUMNS = ["failure_mode", "severity", "side"]

Ints = NDArray[np.intp]
Matrix = NDArray[np.float64]


@dataclass(frozen=True)
class Classes:
    """One entry a class. A severity or side that is not stated is empty."""

    failure_mode: NDArray[np.str_]
    severity: NDArray[np.str_]
    side: NDArray[np.str_]

    def __len__(self) -> int:
        return len(self.failure_mode)

    @property
    def names(self) -> list[str]:
        parts = zip(self.failure_mode, self.severity, self.side, strict=True)
        return [" ".join(filter(None, class_parts)) for class_parts in parts]

    @property
    def is_healthy(self) -> NDArray[np.bool_]:
        return np.asarray(self.failure_mode == HEALTHY)

    @property
    def agreement(self) -> NDArray[np.bool_]:
        """Classes x classes: whether the two are the same in everything that both state."""
        agree = self.failure_mode[:, None] == self.failure_mode
        for part in (self.severity, self.side):
            agree &= (part[:, None] == part) | (part[:, None] == "") | (part == "")
        return np.asarray(agree)

    def choose(self, probabilities: Matrix, missed_fault_cost: float) -> Ints:
        """The failure mode of least expected cost, then the likeliest class of that mode."""
        same_mode = self.failure_mode[:, None] == self.failure_mode
        cost = (1 - probabilities @ same_mode) * np.where(self.is_healthy, missed_fault_cost, 1)
        return np.asarray((probabilities * same_mode[cost.argmin(axis=1)]).argmax(axis=1))


def classes_of(labels: pd.DataFrame) -> tuple[Classes, Ints]:
    """The classes in `LABEL_COLUMNS`, and each row's. Case and word separators do not matter."""
    spelled = pd.DataFrame({column: _one_spelling(labels[column]) for column in LABEL_COLUMNS})
    spelled.loc[spelled["failure_mode"].str.lower() == HEALTHY] = (HEALTHY, "", "")
    distinct, row_class = np.unique(spelled.to_numpy(str), axis=0, return_inverse=True)
    return Classes(*distinct.T.copy()), row_class.ravel()


def _one_spelling(column: pd.Series) -> pd.Series:
    # A column of whole numbers with blanks in it is often saved as 1.0, 2.0.
    text = (
        column.astype("string")
        .fillna("")
        .str.strip()
        .str.replace(r"^(\d+)\.0+$", r"\1", regex=True)
    )
    keys = text.map(
        {typed: re.sub(r"(?<=\w)[\s_-]+", " ", typed.lower()) for typed in text.unique()}
    )
    return text.groupby(keys).transform("max")
