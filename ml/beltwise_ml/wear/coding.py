"""Turning a table into the matrix that the models take.

In a coded matrix a category is a whole number from 0, and NaN is a missing value or a level that
was not seen.
"""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
import pandas as pd

from beltwise_ml.wear.arrays import Flags, Floats, Integers

# Bounds the width of a design matrix when a category has nearly as many levels as rows.
MAX_INDICATORS = 50
_ENOUGH_COMPLETE_GROUPS = 20


@dataclass(frozen=True)
class Coding:
    names: list[str]
    levels: dict[str, list[str]]
    """The levels of each category, in the order of their codes."""

    @classmethod
    def learn(cls, table: pd.DataFrame) -> Coding:
        """Take every column that does not hold numbers as a category."""
        levels = {
            name: sorted(set(table[name].dropna().astype(str)))
            for name in table.columns
            if not pd.api.types.is_numeric_dtype(table[name])
        }
        return cls(list(table.columns), levels)

    @property
    def categorical(self) -> tuple[int, ...]:
        return tuple(index for index, name in enumerate(self.names) if name in self.levels)

    def encode(self, table: pd.DataFrame) -> Floats:
        coded = np.empty((len(table), len(self.names)))
        for index, name in enumerate(self.names):
            if name in self.levels:
                given = pd.Index(table[name].astype(str))
                codes = pd.Index(self.levels[name], dtype=str).get_indexer(given)
                coded[:, index] = np.where(codes < 0, np.nan, codes)
            else:
                coded[:, index] = table[name].to_numpy(dtype=float, na_value=np.nan)
        return coded


def known(column: Floats) -> Floats:
    values: Floats = column[~np.isnan(column)]
    return values


def rows_to_judge_on(coded: Floats, group: Integers) -> Flags:
    """The rows with no gaps, if enough groups have them. Errors due to gaps drown the rest."""
    gaps = np.isnan(coded)
    complete: Flags = (gaps & ~gaps.all(axis=0)).sum(axis=1) == 0
    return complete | (len(np.unique(group[complete])) < _ENOUGH_COMPLETE_GROUPS)


def medians(coded: Floats) -> Floats:
    """Each column's median, or 0 where it has no values."""
    ordered = np.sort(coded, axis=0)
    count = np.count_nonzero(~np.isnan(coded), axis=0)
    columns = np.arange(coded.shape[1])
    middle: Floats = ordered[(count - 1) // 2, columns] / 2 + ordered[count // 2, columns] / 2
    return np.nan_to_num(middle)


def common_levels(column: Floats) -> Floats:
    """The levels that get an indicator column of their own."""
    levels, counts = np.unique(known(column), return_counts=True)
    return levels[np.argsort(-counts, kind="stable")[:MAX_INDICATORS]]


def indicators(column: Floats, levels: Floats) -> Floats:
    """One column for each level, which is NaN where the value is missing."""
    return np.where(np.isnan(column)[:, None], np.nan, column[:, None] == levels)
