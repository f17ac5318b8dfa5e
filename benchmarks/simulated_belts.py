"""A simulated port as the forecast's input, and forecasts of it beside the truth."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import date

import pandas as pd

from beltwise.simulate.port import Port
from beltwise_ml.life.arrays import day_of, days_of
from beltwise_ml.life.nightly import forecast_site
from beltwise_ml.life.records import SiteTables
from beltwise_ml.life.settings import ForecastSettings
from benchmarks.belt_tables import site_tables


def port_tables(port: Port, as_of: date) -> SiteTables:
    today, register = pd.Timestamp(as_of), port.conveyors
    belts = port.belt_records[port.belt_records["install_date"] <= today]
    tables = site_tables(
        register.assign(
            duty_group=register["duty"],
            load_frequency_hz=register["belt_speed_m_s"] / register["belt_length_m"],
        ),
        port.readings[port.readings["test_date"] <= today],
        port.true_tonnes.loc[:today],
        belts.assign(removal_date=belts["removal_date"].where(belts["removal_date"] <= today)),
    )
    return replace(
        tables,
        production_plans=port.plans if as_of >= port.spec.end_date else port.plans[:0],
        shutdowns=port.shutdowns.merge(register[["conveyor_id", "area"]]),
    )


def repeated(tables: SiteTables, copies: int) -> SiteTables:
    """A larger site: the same conveyors again under other names."""

    def copied(frame: pd.DataFrame) -> pd.DataFrame:
        ids = frame.columns.intersection(["conveyor_id", "belt_id"])
        return pd.concat(
            [frame.assign(**{name: f"{n}-" + frame[name] for name in ids}) for n in range(copies)],
            ignore_index=True,
        )

    frames = {
        name: value for name, value in vars(tables).items() if isinstance(value, pd.DataFrame)
    }
    return replace(
        tables, **{n: copied(f) for n, f in frames.items() if "conveyor_id" in f and len(f)}
    )


def forecasts_with_truth(port: Port, dates: Sequence[date]) -> pd.DataFrame:
    """One row per date and belt in service. `days` run from that date to wear-out."""
    tables = []
    for as_of in dates:
        truth = port.truth_at(as_of).rename(columns={"min_cover_mm": "cover"})
        truth["days"] = days_of(truth["wear_out_date"]) - day_of(as_of)
        forecasts = forecasts_on(port_tables(port, as_of), as_of)
        tables.append(forecasts.merge(truth, on="conveyor_id"))
    return pd.concat(tables, ignore_index=True)


def forecasts_on(tables: SiteTables, as_of: date) -> pd.DataFrame:
    """The nightly forecast, with its dates as days from `as_of`."""
    belts = forecast_site(tables, as_of, ForecastSettings()).belts
    dates = {f"days_{level}": f"wear_out_date_{level}" for level in ("p10", "p50", "p90")}
    dates |= {"site_practice": "site_practice_date", "steepest_line": "steepest_line_date"}
    return belts[["conveyor_id", "n_surveys"]].assign(
        cover_p10=belts["min_cover_mm_p10"],
        cover_p50=belts["min_cover_mm"],
        cover_p90=belts["min_cover_mm_p90"],
        **{name: days_of(belts[column]) - day_of(as_of) for name, column in dates.items()},
    )
