"""How far each belt's date has moved since its last forecast, and what was new."""

from typing import Any

import numpy as np
import pandas as pd

_RECENT_THROUGHPUT_CHANGE = 0.03
_PRIOR_CHANGE = 0.02
_UNEXPLAINED_DAYS = 3


def with_changes(tonight: pd.DataFrame, previous: pd.DataFrame) -> pd.DataFrame:
    """`previous` holds each belt's latest earlier row of the history."""
    earlier = previous.set_index("belt_id").reindex(tonight["belt_id"]).reset_index(drop=True)
    moved = tonight["wear_out_date_p50"] - pd.to_datetime(earlier["wear_out_date_p50"])
    changed = tonight.assign(previous_as_of=earlier["as_of"], moved_days=moved.dt.days)
    pairs = zip(changed.itertuples(), earlier.itertuples(), strict=True)
    return changed.assign(moved_by=[_causes(new, old) for new, old in pairs])


def _causes(new: Any, old: Any) -> str:
    if pd.isna(old.as_of):
        return "first forecast"
    causes = []
    if new.last_survey_date > old.last_survey_date or (new.n_surveys and not old.n_surveys):
        causes.append(f"new survey of {new.last_survey_date:%Y-%m-%d}")
    elif new.readings_digest != old.readings_digest:
        causes.append("earlier readings or belt records changed")
    if new.plan_digest != old.plan_digest:
        causes.append("production plan changed")
    elif _differs(new.future_mt_per_year, old.future_mt_per_year, _RECENT_THROUGHPUT_CHANGE):
        way = "fell" if new.future_mt_per_year < old.future_mt_per_year else "rose"
        causes.append(f"expected throughput {way}")
    if new.settings_digest != old.settings_digest:
        causes.append("settings or limit changed")
    if _differs(new.prior_rate, old.prior_rate, _PRIOR_CHANGE):
        causes.append("other belts changed the expected rate")
    carried = new.carried_mt - old.carried_mt
    if abs(carried) >= 0.005:
        causes.append(f"{carried:.2f} Mt carried" if carried > 0 else "tonnes restated")
    if not causes and abs(new.moved_days) > _UNEXPLAINED_DAYS:
        return "time passed, or other belts changed the noise levels"
    return "; ".join(causes) or "nothing new"


def _differs(new: float, old: float, share: float) -> bool:
    return not np.isclose(new, old, rtol=share, equal_nan=True)
