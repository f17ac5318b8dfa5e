"""Refuse input that is past a stated limit, before spending time or memory on it."""

from beltwise.errors import RefusedFile
from beltwise.settings import Settings
from beltwise.settings.reading import ReadingSettings

MEGABYTE = 1_000_000


def past_limit(what: str, setting: str, limit: int) -> RefusedFile:
    return RefusedFile(f"{what}, past the limit of {limit:,} (reading.{setting} in site.toml)")


def check_file_size(name: str, size_bytes: int, settings: Settings) -> None:
    limit_mb = settings.reading.max_file_mb
    if size_bytes > limit_mb * MEGABYTE:
        raise past_limit(f"{name}: it is {size_bytes / MEGABYTE:,.0f} MB", "max_file_mb", limit_mb)


def check_sheet_cells(cells: int, limits: ReadingSettings) -> None:
    if cells > limits.max_sheet_cells:
        raise past_limit(
            f"a sheet spans {cells:,} cells", "max_sheet_cells", limits.max_sheet_cells
        )
