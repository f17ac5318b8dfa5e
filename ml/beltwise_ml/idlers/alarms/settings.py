"""The [alarms] table of site.toml."""

from typing import Self

from pydantic import Field, model_validator

from beltwise_ml.settings import Section

LONGEST_WINDOW = 16


class Bearing(Section):
    """The geometry of a rolling bearing."""

    balls: int = Field(ge=3, le=100, description="Balls or rollers in one row.")
    ball_diameter_mm: float = Field(gt=0, description="Their diameter.")
    pitch_diameter_mm: float = Field(gt=0, description="The circle through their centres.")
    contact_angle_deg: float = Field(
        default=0.0, ge=0, lt=90, description="0 for a deep groove bearing."
    )
    outer_ring_turns: bool = Field(
        default=True, description="True in an idler; false on a turning shaft."
    )

    @model_validator(mode="after")
    def _balls_fit(self) -> Self:
        if self.ball_diameter_mm >= self.pitch_diameter_mm:
            raise ValueError("ball_diameter_mm must be less than pitch_diameter_mm")
        return self


class AlarmSettings(Section):
    """Idler alarms, which need no labels. A rise of 6 dB is a doubling."""

    learning_readings: int = Field(
        10, ge=3, description="Recordings before an idler is judged by its own baseline."
    )
    baseline_readings: int = Field(
        24, ge=3, description="Recordings, over a day at least, after which the baseline is fixed."
    )
    scatter_limit: float = Field(
        4.0, gt=0, description="Standard deviations of its own scatter that a rise must exceed."
    )
    least_rise_db: float = Field(
        1.5, gt=0, description="The least rise that counts, given impacts or a changed spectrum."
    )
    large_rise_db: float = Field(6.0, gt=0, description="A rise that counts with no other sign.")
    severe_rise_db: float = Field(12.0, gt=0, description="A rise that alarms in two recordings.")
    window: int = Field(
        5, ge=1, le=LONGEST_WINDOW, description="Recent recordings that are weighed."
    )
    persistence: int = Field(
        3,
        ge=1,
        description="Those of them that must show a fault plainly, for an alarm. "
        "Doubtful signs count for 0.6 each.",
    )
    clear_after: int = Field(5, ge=1, description="Calm recordings in a row that end an alarm.")
    neighbour_hours: float = Field(
        1.0, ge=0, description="How old a neighbour's recording may be and still show today's load."
    )
    stopped_drop_db: float = Field(14.0, gt=0, description="A fall that means a stopped belt.")
    stopped_rms_g: float = Field(
        0.003, ge=0, description="Below this the belt is stopped, unless the manifest gives an rpm."
    )
    clipped_fraction: float = Field(
        0.01, gt=0, le=1, description="The share of samples at full scale that means clipping."
    )
    flat_fraction: float = Field(
        0.5, gt=0, le=1, description="The share of unchanging samples that means a dead sensor."
    )
    silent_after_days: float = Field(
        3.0,
        gt=0,
        description="Days without a recording that make a sensor silent, "
        "if that is also twice its usual interval.",
    )
    bearings: dict[str, Bearing] = Field(
        {},
        description="Bearings beyond the built-in ones, such as "
        "{ 6206 = { balls = 9, ball_diameter_mm = 9.525, pitch_diameter_mm = 46 } }.",
    )

    @model_validator(mode="after")
    def _in_order(self) -> Self:
        if self.persistence > self.window:
            raise ValueError("persistence cannot exceed window")
        if not self.least_rise_db <= self.large_rise_db <= self.severe_rise_db:
            raise ValueError("least_rise_db, large_rise_db and severe_rise_db must ascend")
        return self
