"""A whole simulated port: what its records say, and what is true."""

from dataclasses import dataclass, field
from datetime import date

import numpy as np
import pandas as pd

from beltwise.simulate.belts import TrueBelt, wear_belts
from beltwise.simulate.layout import lay_out
from beltwise.simulate.production import Production, produce
from beltwise.simulate.surveys import SurveyErrors, survey_belt
from beltwise.simulate.wear_laws import WEAR_LAWS


@dataclass(frozen=True)
class PortSpec:
    """The defaults give a port of the size studied by Webb et al. (2020)."""

    seed: int = 0
    n_conveyors: int = 95
    years: float = 8
    end_date: date = date(2026, 6, 30)
    """The last day of its history."""
    future_years: float = 3
    """How long it runs on afterwards, so that forecasts can be judged."""
    wear_law: str = "abrasion"
    errors: SurveyErrors = field(default_factory=SurveyErrors)


@dataclass(frozen=True)
class Port:
    """The records run on past `spec.end_date`; cut them at the date that you need."""

    spec: PortSpec
    conveyors: pd.DataFrame
    movements: pd.DataFrame
    readings: pd.DataFrame
    belt_records: pd.DataFrame
    shutdowns: pd.DataFrame
    plans: pd.DataFrame
    true_tonnes: pd.DataFrame
    """Days down, conveyors across."""
    true_rates: pd.Series
    """Each conveyor's typical worst rate, in mm/Mt."""
    true_belts: list[TrueBelt]

    def truth_at(self, as_of: date) -> pd.DataFrame:
        """For each belt on a conveyor at `as_of`: its thinnest cover and its wear-out date."""
        days = pd.DatetimeIndex(self.true_tonnes.index)
        day = (pd.Timestamp(as_of) - days[0]).days
        return pd.DataFrame(
            {
                "conveyor_id": belt.conveyor_id,
                "install_date": days[belt.install_day],
                "min_cover_mm": belt.cover_mm(day).min(),
                "wear_out_date": _date(days, belt.wear_out_day),
                "removal_date": _date(days, belt.removal_day),
                "chute_change_date": _date(days, belt.chute_change_day),
            }
            for belt in self.true_belts
            if belt.install_day <= day < (belt.removal_day or len(days))
        )


def simulate_port(spec: PortSpec) -> Port:
    rng = np.random.default_rng(spec.seed)
    history_days = round(spec.years * 365.25)
    days = pd.date_range(
        pd.Timestamp(spec.end_date) - pd.Timedelta(days=history_days - 1),
        periods=history_days + round(spec.future_years * 365.25),
    )
    layout = lay_out(spec.n_conveyors, rng)
    production = produce(layout, days, rng)
    design = layout.conveyors.assign(fines_share=production.fines_share.to_numpy())
    # Chute design and cleaning differ in ways that no register records.
    design["true_rate"] = WEAR_LAWS[spec.wear_law](design) * rng.lognormal(0, 0.15, len(design))
    belts, readings, records = [], [], {}
    for _, conveyor in design.iterrows():
        stops = production.shutdown_days[conveyor["area"]]
        daily_mt = production.tonnes[conveyor["conveyor_id"]].to_numpy() / 1e6
        lives = list(wear_belts(conveyor, daily_mt, stops, rng))
        belts += lives
        # Older workbooks have been lost, more on some conveyors than on others.
        kept_from_day = rng.uniform(0.25, 1.0) * history_days
        kept = [belt for belt in lives if (belt.removal_day or len(days)) > kept_from_day]
        for position, belt in enumerate(kept):
            # After a changeout that nobody wrote down, the old belt's workbook goes on.
            if position == 0 or rng.random() >= spec.errors.unrecorded_changeout_share:
                installed = days[belt.install_day]
            records[belt.conveyor_id, installed] = (
                _date(days, belt.removal_day),
                belt.removal_reason,
            )
            survey = survey_belt(belt, stops, spec.errors, rng)
            readings.append(survey.assign(conveyor_id=belt.conveyor_id, install_date=installed))
    return Port(
        spec,
        layout.conveyors,
        production.movements,
        _dated(pd.concat(readings, ignore_index=True), days),
        pd.DataFrame(
            [(*belt, *removal) for belt, removal in records.items()],
            columns=["conveyor_id", "install_date", "removal_date", "removal_reason"],
        ),
        _shutdown_calendar(production),
        _plans(layout.conveyors, production, history_days, rng),
        production.tonnes,
        design.set_index("conveyor_id")["true_rate"],
        belts,
    )


def _date(days: pd.DatetimeIndex, day: int | None) -> pd.Timestamp | None:
    return None if day is None else days[day]


def _dated(readings: pd.DataFrame, days: pd.DatetimeIndex) -> pd.DataFrame:
    dated = readings.assign(
        test_date=days[readings["day"]], section="Splice " + readings["section"].astype(str)
    )
    keys = ["conveyor_id", "install_date", "test_date", "section", "position_mm"]
    return dated[[*keys, "thickness_mm", "is_bound"]]


def _shutdown_calendar(production: Production) -> pd.DataFrame:
    return pd.DataFrame(
        {"start_date": start, "name": f"{area} {start:%b %Y}", "area": area}
        for area, stops in production.shutdown_days.items()
        for start in production.days[stops]
    )


def _plans(
    conveyors: pd.DataFrame, production: Production, history_days: int, rng: np.random.Generator
) -> pd.DataFrame:
    """Plant 1 alone plans its next four quarters, and misses them by about a tenth."""
    starts = range(history_days, min(history_days + 364, len(production.days) - 91), 91)
    planned = conveyors.loc[conveyors["area"] == "Plant 1", "conveyor_id"]
    return pd.DataFrame(
        [
            (
                conveyor,
                production.days[start],
                production.days[start + 90],
                round(production.tonnes[conveyor].iloc[start : start + 91].sum() * bias, -3),
            )
            for conveyor, bias in zip(planned, rng.lognormal(0, 0.1, len(planned)), strict=True)
            for start in starts
        ],
        columns=["conveyor_id", "start_date", "end_date", "tonnes"],
    )
