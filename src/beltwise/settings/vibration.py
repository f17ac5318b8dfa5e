"""The [vibration] table of site.toml."""

from pydantic import Field

from beltwise_ml.settings import Section


class VibrationSettings(Section):
    """Reading vibration batches, and how much of their history is published."""

    min_samples: int = Field(
        256, ge=256, description="A recording with fewer samples is rejected as cut short."
    )
    max_samples: int = Field(
        5_000_000, ge=256, description="A recording with more samples is rejected."
    )
    max_file_mb: float = Field(
        200.0,
        gt=0,
        description="A signal file that is larger, or unpacks to more, is rejected. "
        "A Parquet batch may be of any size.",
    )
    recordings_per_shard: int = Field(
        10_000, ge=1, description="Recordings that one Airflow task measures."
    )
    published_recordings: int = Field(
        500_000,
        ge=0,
        description="The warehouse holds the newest whole months that fit in this many "
        "recordings. Older months are Parquet files under history/.",
    )
    published_days: int = Field(
        30, ge=0, description="Days back from the newest recording that it holds in any case."
    )
