"""The tables that dbt would publish, made directly so that many forecasts can be afforded."""

import pandas as pd

from beltwise_ml.life.records import SiteTables

_BELT = ["conveyor_id", "install_date"]


def site_tables(
    register: pd.DataFrame,
    readings: pd.DataFrame,
    daily_tonnes: pd.DataFrame | None = None,
    belts: pd.DataFrame | None = None,
) -> SiteTables:
    """`daily_tonnes` has days down and conveyors across. A conveyor's last belt is in service."""
    register = _with_columns(register, top_cover_mm=None, min_cover_mm=None, lead_time_days=None)
    belts = pd.concat([belts, readings[_BELT]]).drop_duplicates(_BELT)
    belts = _with_columns(belts, removal_date=pd.NaT)
    is_last = belts["install_date"] == belts.groupby("conveyor_id")["install_date"].transform("max")
    tonnes = pd.DataFrame() if daily_tonnes is None else daily_tonnes
    throughput = tonnes.rename_axis(index="date").reset_index().melt("date", var_name="conveyor_id")
    return SiteTables(
        conveyors=register,
        belts=_with_belt_id(belts).assign(
            top_cover_mm=belts["conveyor_id"].map(
                register.set_index("conveyor_id")["top_cover_mm"]
            ),
            in_service=is_last & belts["removal_date"].isna(),
        ),
        belt_sections=pd.DataFrame(columns=[*_BELT, "section", "removal_date", "top_cover_mm"]),
        thickness_readings=_with_columns(
            _with_belt_id(readings), section="A", section_is_named=True, is_bound=False
        ),
        conveyor_throughput=throughput[throughput["value"] > 0].rename(columns={"value": "tonnes"}),
        movement_log=pd.DataFrame({"first_date": tonnes.index[:1], "last_date": tonnes.index[-1:]}),
        movement_log_gaps=pd.DataFrame(columns=["start_date", "end_date"]),
        production_plans=pd.DataFrame(columns=["conveyor_id", "start_date", "end_date", "tonnes"]),
        shutdowns=pd.DataFrame(columns=["conveyor_id", "start_date", "name"]),
    )


def _with_columns(frame: pd.DataFrame, **defaults: object) -> pd.DataFrame:
    return frame.assign(**{name: value for name, value in defaults.items() if name not in frame})


def _with_belt_id(frame: pd.DataFrame) -> pd.DataFrame:
    return frame.assign(belt_id=frame["conveyor_id"] + "@" + frame["install_date"].astype(str))
