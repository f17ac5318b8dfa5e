"""Whole surveys that are not what they claim: of a new belt, of another belt, or back to front."""

from dataclasses import dataclass, replace

import numpy as np

from beltwise_ml.life.arrays import Floats, Mask
from beltwise_ml.life.surveys import Surveys

_MIN_POSITIONS = 6
_MIRROR_SIGMAS = 4.5
_MIN_LOPSIDED_MM = 0.4
_NEW_BELT_WEAR_SHARE = 0.5


@dataclass(frozen=True)
class Life:
    """The surveys of one piece of rubber."""

    surveys: Surveys
    changed_after_day: float | None
    """The last survey of the belt before it, where the changeout was not recorded."""
    mirrored_days: Floats
    stray_days: Floats


def screen(surveys: Surveys, start_day: float, cover_mm: float, recovery_mm: float) -> list[Life]:
    """Split at unrecorded changeouts, drop stray surveys and turn mirrored ones round."""
    if len(surveys.days) < 2:
        return [Life(surveys, None, np.empty(0), np.empty(0))]
    filled = _filled(surveys)
    changeouts, stray = _changeouts(filled, surveys.days - start_day, cover_mm, recovery_mm)
    lives = []
    for first, stop in zip([0, *changeouts], [*changeouts, len(filled)], strict=True):
        rows = np.zeros(len(filled), dtype=bool)
        rows[first:stop] = True
        kept = rows & ~stray
        mirrored = _mirrored(surveys.positions_mm, filled[kept])
        lives.append(
            Life(
                surveys=_turned(surveys[kept], mirrored),
                changed_after_day=float(surveys.days[first - 1]) if first else None,
                mirrored_days=surveys.days[kept][mirrored],
                stray_days=surveys.days[rows & stray],
            )
        )
    return lives


def _filled(surveys: Surveys) -> Floats:
    """Gaps between readings are interpolated. Beyond a survey's last reading it stays NaN."""
    filled, positions = surveys.thickness_mm.copy(), surveys.positions_mm
    for row in np.flatnonzero(np.isnan(filled).any(1)):
        read = np.isfinite(filled[row])
        filled[row] = np.interp(positions, positions[read], filled[row, read], np.nan, np.nan)
    return filled


def _changeouts(
    filled: Floats, ages: Floats, cover_mm: float, recovery_mm: float
) -> tuple[list[int], Mask]:
    """Surveys at which the cover came back and stayed back, and those at which it did not stay."""
    ordered, count = np.sort(filled), np.isfinite(filled).sum(1)
    rows = np.arange(len(filled))
    # Low, but never the lowest of several readings, which may be wild.
    worn_level = ordered[rows, np.minimum(np.maximum(count // 6, 1), (count - 1) // 2)]
    unworn_level = ordered[rows, (count - 1) * 5 // 6]
    wear = np.fmax(cover_mm, unworn_level.max() - 1) - worn_level
    hollow = unworn_level - worn_level

    def has_regrown(before: int, after: int, credible_mm: float) -> bool:
        if wear[after] > min(_NEW_BELT_WEAR_SHARE * credible_mm, credible_mm - recovery_mm):
            return False
        # A gauge that reads high lifts the whole profile, whereas a new belt has lost the hollow.
        is_flatter = hollow[after] < min(0.6 * hollow[before], hollow[before] - recovery_mm / 2)
        needed_mm = recovery_mm if is_flatter else 2 * recovery_mm
        # Place by place, since a survey of only the unworn edges is no new belt.
        gains = filled[after] - filled[before]
        return bool((gains >= needed_mm).sum() >= max(np.isfinite(gains).sum() / 8, 1))

    changeouts, stray, trusted = [], np.zeros(len(filled), dtype=bool), [0]
    for k in range(1, len(filled)):
        last = trusted[-1]
        credible = wear[last]
        if len(trusted) > 1 and ages[trusted[-2]] > 0.3 * ages[last]:
            # If the last survey was far too low, this one is only a return to the trend.
            credible = min(credible, 1.3 * wear[trusted[-2]] * ages[last] / ages[trusted[-2]])
        if not has_regrown(last, k, credible):
            trusted.append(k)
        elif k + 1 < len(filled) and _resumes(wear[[last, k, k + 1]], ages[[last, k, k + 1]]):
            stray[k] = True
        else:
            changeouts.append(k)
            ages, trusted = ages - ages[last], [k]
    return changeouts, stray


def _resumes(wear: Floats, ages: Floats) -> bool:
    """Whether the third survey continues the first, and not a new belt seen by the second."""
    rate = wear[0] / max(ages[0], 1)
    as_old, as_new = rate * ages[2], wear[1] + rate * (ages[2] - ages[1])
    return bool(wear[2] > 0.8 * wear[0] and abs(wear[2] - as_old) < abs(wear[2] - as_new))


def _mirrored(positions_mm: Floats, filled: Floats) -> Mask:
    """Surveys whose lopsidedness is clearly the reverse of the others'."""
    mirrored = np.zeros(len(filled), dtype=bool)
    if len(filled) < 2 or len(positions_mm) < _MIN_POSITIONS:
        return mirrored
    opposite = _opposite(positions_mm)
    lopsided = np.nan_to_num(filled - filled[:, opposite])
    alike = lopsided @ lopsided.T
    squares = np.diag(alike) + 1e-9
    cosines = alike / np.sqrt(np.outer(squares, squares))
    side = np.where(cosines[np.argmax((cosines**2).sum(1))] < 0, -1.0, 1.0)
    others = side @ lopsided - side[:, None] * lopsided
    cosine = np.vecdot(lopsided, others) / np.sqrt(squares * (np.vecdot(others, others) + 1e-9))
    sigmas = cosine * np.sqrt((len(positions_mm) / 2 - 1) / np.maximum(1 - cosine**2, 1e-6))
    clear = (np.abs(sigmas) > _MIRROR_SIGMAS) & (np.abs(lopsided).max(1) > _MIN_LOPSIDED_MM)
    votes = np.sign(sigmas) * clear
    if not votes.any():
        return mirrored
    # The majority is taken to be the right way round; on a tie, the earliest.
    return np.asarray(votes * (votes.sum() or votes[clear][0]) < 0)


def _opposite(positions_mm: Floats) -> np.ndarray:
    """For each position, the one nearest to its reflection in the middle of the survey."""
    reflected = positions_mm[0] + positions_mm[-1] - positions_mm
    return np.asarray(np.abs(reflected[:, None] - positions_mm).argmin(1))


def _turned(surveys: Surveys, mirrored: Mask) -> Surveys:
    if not mirrored.any():
        return surveys
    opposite, rows = _opposite(surveys.positions_mm), mirrored[:, None]
    turned = np.where(rows, surveys.thickness_mm[:, opposite], surveys.thickness_mm)
    bounds = np.where(rows, surveys.is_bound[:, opposite], surveys.is_bound)
    return replace(surveys, thickness_mm=turned, is_bound=bounds)[
        np.asarray(np.isfinite(turned).any(1))
    ]
