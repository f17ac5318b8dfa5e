"""The columns that the Bayesian models regress on.

Columns belong to terms, and terms to families. A term's columns share a prior variance, which is
learnt, and which starts from that of its family.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations
from math import prod

import numpy as np

from beltwise_ml.wear.arrays import Floats, Integers
from beltwise_ml.wear.coding import common_levels, indicators, known

PHYSICAL, LOGARITHM, STRAIGHT, LEVELS, RAMPS, PRODUCTS = range(6)
# These bound the number of columns, since the cost of a fit grows with its cube.
_MAX_RAMPS = 10
_MAX_RAMP_COLUMNS = 100
_MAX_PRODUCT_COLUMNS = 80
# A trend is followed to this multiple of the extremes of the training data, and is flat beyond.
_REACH = 2.0


@dataclass(frozen=True)
class Basis:
    """What is remembered of a training matrix in order to expand any other in the same way."""

    knots: dict[int, Floats]
    """Quantiles, from least to greatest, of each number that varies."""
    levels: dict[int, Floats]
    physical: list[float]
    log_scale: bool
    flexible: bool

    @classmethod
    def learn(
        cls,
        coded: Floats,
        categorical: Sequence[int],
        physical: Sequence[float],
        *,
        log_scale: bool,
        flexible: bool,
    ) -> Basis:
        knots, levels = {}, {}
        n_ramps = min(_MAX_RAMPS, -(-_MAX_RAMP_COLUMNS // coded.shape[1]))
        for index, column in enumerate(coded.T):
            values = np.unique(known(column))
            if len(values) > 1 and index in categorical:
                levels[index] = common_levels(column)
            elif len(values) > 1:
                places = np.linspace(0, len(values) - 1, min(len(values), n_ramps + 1))
                knots[index] = values[places.round().astype(int)]
        return cls(knots, levels, list(physical), log_scale, flexible)

    def expand(self, coded: Floats) -> Expansion:
        terms = [*self._trends(coded), *(self._bends(coded) if self.flexible else ())]
        blocks = [block.reshape(len(coded), prod(block.shape[1:])) for _, block in terms]
        return Expansion(
            columns=np.hstack([np.empty((len(coded), 0)), *blocks]),
            term=np.repeat(np.arange(len(terms)), [block.shape[1] for block in blocks]),
            family=np.array([family for family, _ in terms], dtype=int),
        )

    def _trends(self, coded: Floats) -> Iterator[tuple[int, Floats]]:
        logs = {}
        for index, knots in self.knots.items():
            least, greatest = knots[0], knots[-1]
            if least > 0:
                logs[index] = np.log(coded[:, index].clip(least / _REACH, greatest * _REACH))
                yield LOGARITHM, logs[index]
            if least <= 0 or self.flexible:
                # On the log scale a straight line is an exponential, which is not safe to extend.
                margin = 0 if self.log_scale else (greatest - least) * (_REACH - 1)
                yield STRAIGHT, coded[:, index].clip(least - margin, greatest + margin)
        factors = [
            power * logs[at] for at, power in enumerate(self.physical) if power and at in logs
        ]
        if len(factors) > 1:
            log_term = np.sum(factors, axis=0)
            yield PHYSICAL, log_term if self.log_scale else np.exp(log_term)
        for index, levels in self.levels.items():
            yield LEVELS, indicators(coded[:, index], levels)

    def _bends(self, coded: Floats) -> Iterator[tuple[int, Floats]]:
        """Ramps between knots, whose sum can step or saturate, and products of pairs."""
        factors = []
        for index, knots in self.knots.items():
            ramps = ((coded[:, [index]] - knots[:-1]) / np.diff(knots)).clip(0, 1)
            factors.append(ramps.mean(axis=1, keepdims=True) - 0.5)
            yield RAMPS, ramps
        factors += [indicators(coded[:, at], levels) for at, levels in self.levels.items()]
        pairs = list(combinations(factors, 2))
        if sum(a.shape[1] * b.shape[1] for a, b in pairs) <= _MAX_PRODUCT_COLUMNS:
            for a, b in pairs:
                yield PRODUCTS, a[:, :, None] * b[:, None, :]


@dataclass(frozen=True)
class Expansion:
    columns: Floats
    """NaN where a value that they need is missing."""
    term: Integers
    """The term of each column."""
    family: Integers
    """The family of each term."""
