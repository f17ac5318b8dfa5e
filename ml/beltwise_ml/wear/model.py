"""The model that is registered: from a conveyor's design to a wear rate and its range."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, RegressorMixin

from beltwise_ml.wear.arrays import Flags, Floats
from beltwise_ml.wear.champion import Champion
from beltwise_ml.wear.coding import Coding
from beltwise_ml.wear.predictors import DUTY, NUMERIC, PREDICTORS, predictor_table
from beltwise_ml.wear.ranges import TAIL, Ranges

_LENGTH, _SPEED, _FREQUENCY = map(
    PREDICTORS.index, ("belt_length_m", "belt_speed_m_s", "load_frequency_hz")
)
_DONORS = 24
_MAX_REFERENCE_ROWS = 500
# No held-out conveyor can calibrate what lies beyond the fleet, so these three are judgement.
_LEAST_WIDENING_FOR_A_GAP = 1.03
_WIDENING_FOR_UNSEEN_DUTY = 1.3
_MOST_WIDENING_OUTSIDE = 3.0


class Baseline(RegressorMixin, BaseEstimator):  # type: ignore[misc]
    """One of the paper's fitted models, made to take a DataFrame of the predictors."""

    def __init__(self, model: Any, coding: Coding) -> None:
        self.model = model
        self.coding = coding

    def predict(self, X: pd.DataFrame) -> Floats:
        rates: Floats = self.model.predict(self.coding.encode(predictor_table(X)))
        return rates


class WearModel(RegressorMixin, BaseEstimator):  # type: ignore[misc]
    """A fitted champion that takes a DataFrame of the predictors, in any order and with gaps.

    `duty` may stand in for `duty_group`, and load frequency is worked out if it is not given.
    """

    def __init__(
        self,
        champion: Champion,
        coding: Coding,
        trained_on: Floats,
        ranges: Ranges,
        duty_groups: Mapping[str, str],
    ) -> None:
        self.champion = champion
        self.coding = coding
        self.trained_on = trained_on
        self.ranges = ranges
        self.duty_groups = duty_groups

    def predict(self, X: pd.DataFrame) -> Floats:
        """The expected maximum wear rate, in mm/Mt."""
        return self.predict_range(X)["rate_mm_per_mt"].to_numpy(float)

    def predict_range(self, conveyors: pd.DataFrame) -> pd.DataFrame:
        """The rate, its 80% range, and why that range is wider than usual if it is."""
        table = self._table(conveyors)
        coded = self.coding.encode(table)
        # What no training belt had, the model does not use.
        gaps = np.isnan(coded) & ~np.isnan(self.trained_on).all(axis=0)
        missing = gaps & table.isna().to_numpy()
        unseen_duty = (gaps & ~missing).any(axis=1)
        beyond = self._beyond_training(coded)

        rate, lower, higher = self._rates(coded, gaps)
        widening = (
            np.where(missing.any(axis=1), _LEAST_WIDENING_FOR_A_GAP, 1)
            * np.where(unseen_duty, _WIDENING_FOR_UNSEEN_DUTY, 1)
            * np.minimum(1 + beyond.sum(axis=1), _MOST_WIDENING_OUTSIDE)
        )
        below, above = self.ranges.margins(rate)
        duties = table[DUTY].where(unseen_duty)
        answers = {
            "rate_mm_per_mt": rate,
            "rate_p10": np.maximum(0, rate - widening * np.hypot(below, lower)),
            "rate_p90": rate + widening * np.hypot(above, higher),
            "outside_training_range": beyond.any(axis=1),
            "missing_predictors": [_names(row) or None for row in missing],
            "unseen_duty": unseen_duty,
            "note": list(map(_note, missing, beyond > 0, duties)),
        }
        text = {"missing_predictors": str, "note": str}
        return pd.DataFrame(answers, index=conveyors.index).astype(text)

    def _table(self, conveyors: pd.DataFrame) -> pd.DataFrame:
        if not isinstance(conveyors, pd.DataFrame) or not {*PREDICTORS, "duty"} & {*conveyors}:
            raise ValueError(f"The model takes a DataFrame with columns among {PREDICTORS}.")
        table = predictor_table(
            conveyors if DUTY in conveyors else conveyors.rename(columns={"duty": DUTY})
        )
        levels = {_key(level): level for level in self.coding.levels[DUTY]}
        joined = {_key(duty): levels.get(_key(to), to) for duty, to in self.duty_groups.items()}
        spellings = joined | levels | {"": None}
        duty = table[DUTY].map(lambda given: spellings.get(_key(given), given), na_action="ignore")
        table[DUTY] = duty.astype(str)
        table[NUMERIC] = _with_frequency(table[NUMERIC].to_numpy(copy=True))
        return table

    def _rates(self, coded: Floats, gaps: Flags) -> tuple[Floats, Floats, Floats]:
        """Each rate, and how far below and above it the values that are missing could put it."""
        has_gaps = gaps.any(axis=1)
        rate, lower, higher = np.zeros((3, len(coded)))
        if not has_gaps.all():
            rate[~has_gaps] = self.champion.predict(coded[~has_gaps])
        if has_gaps.any():
            filled = self._filled(coded[has_gaps])
            rates = self.champion.predict(np.vstack(list(filled))).reshape(filled.shape[:2])
            rate[has_gaps] = mean = rates.mean(axis=1)
            low, high = np.quantile(rates, [TAIL, 1 - TAIL], axis=1)
            lower[has_gaps], higher[has_gaps] = np.maximum(0, [mean - low, high - mean])
        return np.maximum(0, rate), lower, higher

    def _filled(self, coded: Floats) -> Floats:
        """Each row many times over, with its gaps filled from the training belts most like it."""
        reference = self.trained_on[:: -(-len(self.trained_on) // _MAX_REFERENCE_ROWS)]
        distance = np.zeros((len(coded), len(reference)))
        for name, wanted, offered in zip(PREDICTORS, coded.T, reference.T, strict=True):
            ordered = np.sort(offered)
            apart = np.abs(ordered.searchsorted(wanted)[:, None] - ordered.searchsorted(offered))
            apart = apart > 0 if name == DUTY else 3 * apart / len(ordered)
            # A donor is of little use if it has the same gap.
            distance += np.where(
                np.isnan(wanted)[:, None], len(PREDICTORS) * np.isnan(offered), apart**2
            )
        donors = reference[np.argsort(distance, axis=1, kind="stable")[:, :_DONORS]]
        filled = np.where(np.isnan(coded)[:, None], donors, coded[:, None])
        # Load frequency has to agree with the speed and length that were borrowed.
        filled[..., _FREQUENCY] = coded[:, None, _FREQUENCY]
        return _with_frequency(filled)

    def _beyond_training(self, coded: Floats) -> Floats:
        """How far each number lies outside the training data, as a share of the nearer limit."""
        least, greatest = np.fmin.reduce(self.trained_on), np.fmax.reduce(self.trained_on)
        nearest = np.clip(coded, least, greatest)
        smaller = np.minimum(np.abs(coded), np.abs(nearest))
        beyond = np.abs(coded - nearest) / np.maximum(smaller, np.finfo(float).eps)
        # Not a rounding error's worth, such as a load frequency that was worked out twice.
        return np.where(beyond > 1e-9, beyond, 0)


def _key(duty: str) -> str:
    return "".join(filter(str.isalnum, duty.lower()))


def _with_frequency(coded: Floats) -> Floats:
    length = np.where(coded[..., _LENGTH] > 0, coded[..., _LENGTH], np.nan)
    given = coded[..., _FREQUENCY]
    coded[..., _FREQUENCY] = np.where(np.isnan(given), coded[..., _SPEED] / length, given)
    return coded


def _names(chosen: Flags) -> str:
    return ", ".join(name for name, is_chosen in zip(PREDICTORS, chosen, strict=True) if is_chosen)


def _note(missing: Flags, outside: Flags, unseen_duty: object) -> str | None:
    reasons = []
    if missing.any():
        reasons.append(f"missing {_names(missing)}")
    if isinstance(unseen_duty, str):
        reasons.append(f"unseen duty {unseen_duty}")
    if outside.any():
        reasons.append(f"{_names(outside)} outside the training range")
    return f"Wider range: {'; '.join(reasons)}." if reasons else None
