"""The night's forecast of every belt in service, as the rows of the published tables."""

import hashlib
from collections.abc import Callable
from dataclasses import asdict, dataclass
from datetime import date
from typing import Any

import numpy as np
import pandas as pd

from beltwise_ml.life.arrays import YEAR_DAYS, Floats, dates_of, day_of
from beltwise_ml.life.baselines import Baseline
from beltwise_ml.life.findings import survey_findings
from beltwise_ml.life.flags import SURVEY_NOW, Flag, Status, raise_flags
from beltwise_ml.life.forecast import BeltForecast, forecast_belts
from beltwise_ml.life.path_noise import PathNoiseBelief
from beltwise_ml.life.planning import Plan, next_survey_day, plan_replacement, shutdown_name
from beltwise_ml.life.production import ProductionErrors
from beltwise_ml.life.profile import ReadingNoise
from beltwise_ml.life.records import Belt, SiteTables
from beltwise_ml.life.settings import ForecastSettings
from beltwise_ml.life.site_model import SiteHistory, SiteModel

Row = dict[str, Any]
_FAN_POINTS = 9
_WORTH_SAYING_SHARE = 0.02
_LONGEST_FAN_YEARS = 10


@dataclass(frozen=True)
class NightlyForecast:
    belts: pd.DataFrame
    """One row a belt, most urgent first, with the columns of its forecast, plan and history."""
    curves: pd.DataFrame
    parameters: pd.DataFrame
    findings: pd.DataFrame


def forecast_site(
    tables: SiteTables,
    as_of: date,
    settings: ForecastSettings,
    advance: Callable[[], object] = lambda: None,
) -> NightlyForecast:
    """There must be a belt in service. `advance` is called once for each."""
    history = SiteHistory(tables, settings)
    model = SiteModel(history, day_of(as_of))
    rows, curves = [], []
    for forecast in forecast_belts(model, [belt for belt in model.stretches if belt.in_service]):
        plan = plan_replacement(forecast, model.day, settings)
        flags = raise_flags(model, forecast, plan)
        curve, cover_now = _curve(forecast)
        curves.append(curve)
        rows.append(
            _keys(forecast.belt)
            | _triple("min_cover_mm", cover_now, median="min_cover_mm")
            | _forecast_columns(forecast)
            | _flag_columns(flags)
            | _plan_columns(forecast, plan, flags, model)
            | _input_columns(forecast, model)
        )
        advance()
    belts = pd.DataFrame(rows).assign(as_of=pd.Timestamp(as_of))
    keys = belts.loc[belts.index.repeat([len(curve["date"]) for curve in curves]), [*_KEYS]]
    points = keys.assign(**{name: np.concatenate([c[name] for c in curves]) for name in curves[0]})
    belts = belts.sort_values(["urgency", "wear_out_date_p10", "belt_id"], ignore_index=True)
    return NightlyForecast(
        belts=_with_dates(belts.assign(priority=belts.index + 1).drop(columns="urgency")),
        curves=_with_dates(points),
        parameters=_parameters(model),
        findings=pd.DataFrame(survey_findings(model)),
    )


_KEYS = ("belt_id", "conveyor_id", "install_date")


def _keys(belt: Belt) -> Row:
    return dict(
        zip(_KEYS, (belt.belt_id, belt.conveyor.conveyor_id, belt.install_day), strict=True)
    )


def _with_dates(frame: pd.DataFrame) -> pd.DataFrame:
    """Day numbers become dates, and what is infinite becomes absent."""
    dated = {name: dates_of(frame[name]) for name in frame.columns if "date" in name.split("_")}
    return frame.assign(**dated).replace(np.inf, np.nan).reset_index(drop=True)


def _triple(name: str, values: Floats, median: str = "") -> Row:
    return dict(zip((f"{name}_p10", median or f"{name}_p50", f"{name}_p90"), values, strict=True))


def _forecast_columns(forecast: BeltForecast) -> Row:
    usage, readings = forecast.usage, forecast.readings
    in_mt = 1.0 if usage.in_tonnes else np.nan
    worst = forecast.places[0] if forecast.places else None
    rate = (
        worst.outlook.quantiles(worst.outlook.draws.rate)[1] if worst and worst.has_rate else np.nan
    )
    last_day = readings.days[-1] if readings else np.nan
    latest = readings.thickness_mm[readings.days == last_day]
    return {
        **_triple("remaining_mt", forecast.remaining * in_mt),
        **_triple("wear_out_date", forecast.wear_out),
        "evidence": _evidence(forecast),
        "basis": "throughput" if usage.in_tonnes else "time",
        "limit_mm": forecast.limit_mm,
        "new_cover_mm": worst.place.path.cover_draws.mean() if worst else np.nan,
        "worst_section": worst.place.stretch.section if worst else None,
        "worst_position_mm": worst.place.position_mm if worst else np.nan,
        "rate_mm_per_mt": rate * in_mt,
        "rate_mm_per_year": rate * usage.next_year,
        "future_mt_per_year": usage.next_year * in_mt,
        "n_surveys": forecast.n_surveys,
        "last_survey_date": last_day,
        "last_min_reading_mm": latest.min() if readings else np.nan,
        "site_practice_date": forecast.baseline_time(forecast.site_practice),
        "steepest_line_date": forecast.baseline_time(forecast.steepest_line),
        "prior_rate": np.exp(worst.place.prior.log_mean) if worst else np.nan,
    }


def _evidence(forecast: BeltForecast) -> str:
    count, usage = forecast.n_surveys, forecast.usage
    surveys = f"{count or 'No'} survey{'s' * (count > 1)}"
    if len(forecast.stretches) > 1:
        surveys += f" of {len(forecast.stretches)} sections"
    if not forecast.places:
        return f"{surveys} and no listed cover."
    sources = next((p.place.prior.sources for p in forecast.places if p.place.prior.sources), ())
    if not usage.in_tonnes:
        future = "No tonnage, so it works in time."
    elif usage.is_idle:
        future = "Idle, so no tonnes are expected."
    else:
        future = f"Future tonnes from {'the plan, then ' * usage.is_planned}recent throughput."
    unlogged = np.ptp(usage.unlogged_at(np.array([forecast.belt.install_day + 1, usage.now])))
    if unlogged > _WORTH_SAYING_SHARE * usage.usual_per_year:
        future += f" {unlogged:.1f} Mt that the log does not cover are estimated."
    return f"{'; '.join([surveys, *sources])}. {future}"


def _flag_columns(flags: list[Flag]) -> Row:
    status = flags[0].status if flags else Status.OK
    return {
        "urgency": int(status if status.needs_attention else Status.OK),
        "status": status.code,
        "flags": ",".join(flag.status.code for flag in flags) or None,
        "needs_attention": status.needs_attention,
        "attention": " ".join(flag.words for flag in flags) or None,
    }


def _plan_columns(forecast: BeltForecast, plan: Plan, flags: list[Flag], model: SiteModel) -> Row:
    statuses = {flag.status for flag in flags}
    is_due = bool(statuses & SURVEY_NOW)
    is_doubted = Status.AT_LIMIT in statuses and not plan.cannot_wait
    doubt = "Measure it now, and change it if the reading at the limit holds. Otherwise: "
    return {
        "shutdown": plan.shutdown and shutdown_name(plan.shutdown),
        "shutdown_date": plan.shutdown.day if plan.shutdown else np.nan,
        "risk_at_shutdown": plan.risk_at_shutdown,
        "deferred_shutdown": plan.deferred and shutdown_name(plan.deferred),
        "deferred_shutdown_date": plan.deferred.day if plan.deferred else np.nan,
        "risk_if_deferred": plan.risk_if_deferred,
        "replace_by_date": plan.replace_by_day,
        "lead_time_days": plan.lead_time_days,
        "order_by_date": plan.order_by_day,
        "next_survey_date": model.day
        if is_due
        else next_survey_day(forecast, model.day, model.settings),
        "advice": doubt * is_doubted + plan.advice,
    }


def _input_columns(forecast: BeltForecast, model: SiteModel) -> Row:
    """Enough to tell, on a later night, which input has changed."""
    readings, belt = forecast.readings, forecast.belt
    records = np.array([(stretch.start_day, stretch.cover_mm) for stretch in forecast.stretches])
    return {
        "readings_digest": _digest(
            readings.days, readings.thickness_mm, readings.is_bound, records
        ),
        "plan_digest": _digest(belt.conveyor.plans),
        "settings_digest": _digest(np.array([*dict(model.settings).values(), forecast.limit_mm])),
        "carried_mt": model.carried(belt) if forecast.usage.in_tonnes else np.nan,
    }


def _digest(*arrays: np.ndarray) -> str:
    return hashlib.blake2b(b"".join(array.tobytes() for array in arrays), digest_size=6).hexdigest()


def _curve(forecast: BeltForecast) -> tuple[dict[str, Floats], Floats]:
    """The points of the belt's chart, and among them the cover now."""
    now = forecast.usage.now
    seen = max((place.outlook.seen_day for place in forecast.places), default=now - 1)
    dated = forecast.wear_out[np.isfinite(forecast.wear_out)]
    end = np.clip(dated.max(initial=now) + 30, now + 90, now + _LONGEST_FAN_YEARS * YEAR_DAYS)
    fan_days = np.union1d([seen], np.linspace(now - 1, end, _FAN_POINTS).round())
    days = np.union1d(forecast.readings.days, fan_days)
    fan = np.full((len(days), 3), np.nan)
    fan[days >= seen] = forecast.cover_mm(days[days >= seen] + 1)

    def line(baseline: Baseline | None) -> Floats:
        cover = baseline.cover_mm(days + 1) if baseline else days * np.nan
        return np.where(cover >= 0, cover, np.nan)

    return {
        "date": days,
        **_triple("cover_mm", fan.T),
        "site_practice_mm": line(forecast.site_practice),
        "steepest_line_mm": line(forecast.steepest_line),
    }, fan[days.searchsorted(now - 1)]


def _parameters(model: SiteModel) -> pd.DataFrame:
    def named(reading: ReadingNoise, path: PathNoiseBelief, tonnes: ProductionErrors) -> Row:
        return {
            **asdict(reading),
            **path.typical._asdict(),
            "throughput_half_life_months": tonnes.half_life_months,
            "throughput_long_run_share": tonnes.long_run_share,
            "throughput_error_next_year": tonnes.sd(np.array(YEAR_DAYS)),
            "plan_error": tonnes.plan_sd,
            "plan_delivered_share": tonnes.plan_delivered_share,
        }

    learnt = named(model.reading_noise, model.path_noise, model.throughput.errors)
    defaults = named(ReadingNoise(), PathNoiseBelief.default(), ProductionErrors())
    return pd.DataFrame(
        [(name, float(value), float(defaults[name])) for name, value in learnt.items()],
        columns=["parameter", "estimate", "default_value"],
    )
