"""A simulated port as the forecast's input, and forecasts of it beside the truth."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import date

import numpy as np
import pandas as pd

from beltwise.simulate.port import Port
from beltwise_ml.life.arrays import day_of, days_of
from beltwise_ml.life.forecast import forecast_belts
from beltwise_ml.life.records import SiteTables
from beltwise_ml.life.settings import ForecastSettings
from beltwise_ml.life.site_model import SiteHistory, SiteModel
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


def forecasts_with_truth(port: Port, dates: Sequence[date]) -> pd.DataFrame:
    """One row per date and belt in service. Times are days from that date."""
    return pd.concat([against_truth(port, port_tables(port, when), when) for when in dates])


def against_truth(port: Port, tables: SiteTables, as_of: date) -> pd.DataFrame:
    history = SiteHistory(tables, ForecastSettings())
    model = SiteModel(history, day_of(as_of))
    now, rows = model.calendar.now, []
    for forecast in forecast_belts(model, [belt for belt in history.belts if belt.in_service]):
        lines = (forecast.site_practice, forecast.steepest_line)
        rows.append(
            [
                forecast.belt.conveyor.conveyor_id,
                len(np.unique(forecast.readings.days)),
                *forecast.cover_mm(np.array([now]))[0],
                *(forecast.wear_out - now),
                *(
                    line.wear_out_time(forecast.limit_mm) - now if line else np.nan
                    for line in lines
                ),
            ]
        )
    ranges = [f"{name}_p{level}" for name in ("cover", "days") for level in (10, 50, 90)]
    columns = ["conveyor_id", "n_surveys", *ranges, "site_practice", "steepest_line"]
    truth = port.truth_at(as_of)
    truth = truth.assign(
        cover=truth["min_cover_mm"], days=days_of(truth["wear_out_date"]) + 1 - now
    )
    return pd.DataFrame(rows, columns=columns).merge(truth, on="conveyor_id")
