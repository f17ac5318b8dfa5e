"""A simulated port as the forecast's input, and forecasts of it beside the truth."""

from collections.abc import Sequence
from datetime import date

import numpy as np
import pandas as pd

from beltwise.simulate.port import Port
from beltwise_ml.life.arrays import day_of, days_of
from beltwise_ml.life.forecast import forecast_belts
from beltwise_ml.life.records import SiteTables
from beltwise_ml.life.settings import ForecastSettings
from beltwise_ml.life.site_model import SiteHistory, SiteModel


def port_tables(port: Port, as_of: date) -> SiteTables:
    """What dbt would publish on `as_of`, made directly so that many dates can be afforded."""
    today = pd.Timestamp(as_of)
    belts = _with_belt_id(port.belt_records[port.belt_records["install_date"] <= today])
    covers = port.conveyors.set_index("conveyor_id")["top_cover_mm"]
    tonnes = port.true_tonnes.loc[:today].rename_axis(index="date", columns="conveyor_id")
    throughput = tonnes.melt(value_name="tonnes", ignore_index=False).reset_index()
    register = port.conveyors.assign(
        duty_group=port.conveyors["duty"],
        load_frequency_hz=port.conveyors["belt_speed_m_s"] / port.conveyors["belt_length_m"],
    )
    return SiteTables(
        conveyors=register.reindex(
            columns=register.columns.union(["min_cover_mm", "lead_time_days"])
        ),
        belts=belts.assign(
            top_cover_mm=belts["conveyor_id"].map(covers),
            in_service=~(belts["removal_date"] <= today),
            removal_date=belts["removal_date"].where(belts["removal_date"] <= today),
        ),
        belt_sections=pd.DataFrame(
            columns=["conveyor_id", "section", "install_date", "removal_date", "top_cover_mm"]
        ),
        thickness_readings=_with_belt_id(
            port.readings[port.readings["test_date"] <= today].assign(section_is_named=True)
        ),
        conveyor_throughput=throughput[throughput["tonnes"] > 0],
        movement_log=pd.DataFrame({"first_date": tonnes.index[:1], "last_date": tonnes.index[-1:]}),
        movement_log_gaps=pd.DataFrame(columns=["start_date", "end_date"]),
        production_plans=port.plans if as_of >= port.spec.end_date else port.plans[:0],
        shutdowns=port.shutdowns.merge(port.conveyors[["conveyor_id", "area"]]),
    )


def _with_belt_id(frame: pd.DataFrame) -> pd.DataFrame:
    return frame.assign(belt_id=frame["conveyor_id"] + "@" + frame["install_date"].astype(str))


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
