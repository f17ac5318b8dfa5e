"""The [forecast] table of site.toml."""

from pydantic import Field

from beltwise_ml.settings import Section


class ForecastSettings(Section):
    """Belt life and the replacement plan."""

    min_cover_mm: float = Field(
        3.0, ge=0, le=50, description="Cover at which a belt is worn out, unless the register says."
    )
    risk_threshold: float = Field(
        0.25, ge=0.01, le=0.99, description="Highest accepted chance of wear-out before the change."
    )
    lead_time_days: int = Field(
        180, ge=0, le=3650, description="Days from order to delivery, unless the register says."
    )
    survey_interval_days: int = Field(
        180, ge=7, le=3650, description="Longest planned time between surveys of a belt."
    )
    stale_survey_days: int = Field(
        270, ge=7, le=3650, description="Age at which a belt's latest survey is flagged as stale."
    )
    log_stopped_days: int = Field(
        7, ge=1, le=365, description="Days with no movement on site that mean the log has stopped."
    )
    idle_days: int = Field(
        90, ge=7, le=3650, description="Logged days with no tonnes after which a conveyor is idle."
    )
    changeout_recovery_mm: float = Field(
        2.5, gt=0, le=50, description="Least regained cover that counts as an unrecorded changeout."
    )
    speed_up_ratio: float = Field(
        1.4, gt=1, le=10, description="Recent over earlier wear rate that is flagged as a speed-up."
    )
    horizon_years: int = Field(
        30, ge=1, le=100, description="No wear-out date is given further ahead than this."
    )
    backtest_dates: int = Field(
        24, ge=1, le=1000, description="Most past dates that `beltwise backtest` replays."
    )
