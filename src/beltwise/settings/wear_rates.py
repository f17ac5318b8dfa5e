"""Settings of the wear-rate method."""

from typing import Self

from pydantic import Field, model_validator

from beltwise_ml.settings import Section


class WearRateSettings(Section):
    """Which movements and readings count toward a wear rate."""

    min_rate_t_h: float = Field(
        300, ge=0, description="A movement must be faster than this, in tonnes an hour."
    )
    max_rate_t_h: float = Field(15_000, gt=0, description="A movement must be slower than this.")
    test_hour: int = Field(
        12, ge=0, le=23, description="The hour, in site time, at which a test is taken to happen."
    )
    log_end_grace_days: float = Field(
        1,
        ge=0,
        le=366,
        description="A test later than this after the movement log ends has unknown tonnage.",
    )
    log_gap_days: int = Field(
        7,
        ge=1,
        le=36_600,
        description="This many days without a movement anywhere on site are a hole in the log, "
        "and not idle time.",
    )
    edge_margin_mm: float = Field(
        400, ge=0, description="Rates use positions further than this from both edges."
    )
    min_test_dates: int = Field(3, ge=3, le=1000, description="Test dates needed for a rate.")
    cover_tolerance_mm: float = Field(
        5, ge=0, description="A reading this far above the belt's cover when new is suspect."
    )
    max_thickness_mm: float = Field(
        60, gt=0, le=1000, description="No top cover is thicker than this, whatever the belt."
    )
    fines_products: list[str] = Field(
        ["fines", "fine"],
        description="A product is fines if its name has one of these words, in any case.",
    )
    duty_groups: dict[str, str] = Field(
        {"Wharf": "Yard", "Tunnel": "Yard", "Car dumper": "Transfer"},
        description="Duties that join another. The rest keep their names.",
    )

    @model_validator(mode="after")
    def _rates_in_order(self) -> Self:
        if self.min_rate_t_h >= self.max_rate_t_h:
            raise ValueError("min_rate_t_h must be less than max_rate_t_h")
        return self
