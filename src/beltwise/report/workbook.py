"""work-list.xlsx: a summary, then one sheet for each kind of job with its header in row 1."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from pathlib import Path
from typing import Any

from xlsxwriter import Workbook

from beltwise.report.jobs import Job
from beltwise.report.overview import Overview
from beltwise.report.trust import Coverage

_SIMULATED = "SIMULATED DATA: do not act on it."
_STYLES: dict[str, dict[str, Any]] = {
    "text": {"num_format": "@"},
    "prose": {"num_format": "@", "text_wrap": True},
    "date": {"num_format": "yyyy-mm-dd", "align": "left"},
    "whole": {"num_format": "0"},
    "count": {"num_format": "0", "align": "left"},
    "decimal": {"num_format": "0.0"},
    "percent": {"num_format": "0%"},
    "header": {"bold": True, "bg_color": "#E8ECEF", "bottom": 1, "text_wrap": True},
    "strong": {"bold": True},
}


@dataclass(frozen=True)
class _Column:
    name: str
    title: str
    style: str = "text"
    width: int = 13


@dataclass(frozen=True)
class _Sheet:
    title: str
    jobs: Sequence[Job]
    coverage: Coverage
    columns: Sequence[_Column]


_EVERY_JOB = (
    _Column("key", "Job key", width=38),
    _Column("short_text", "Short text", width=28),
    _Column("functional_location", "Functional location", width=24),
    _Column("conveyor_id", "Conveyor"),
    _Column("urgency", "Urgency", width=10),
    _Column("due_date", "Due date", "date"),
)
_SHUTDOWN = (
    _Column("shutdown", "Shutdown", width=24),
    _Column("shutdown_date", "Shutdown date", "date"),
)
_WEAR_OUT = (
    _Column("min_cover_mm", "Cover now (mm)", "decimal"),
    _Column("wear_out_date_p10", "Wear-out early", "date"),
    _Column("wear_out_date_p50", "Wear-out likely", "date"),
    _Column("wear_out_date_p90", "Wear-out late", "date"),
)
_WHY = (_Column("advice", "Advice", "prose", 70), _Column("attention", "Attention", "prose", 70))
_ORDERS = (
    _Column("lead_time_days", "Lead time (days)", "whole"),
    _Column("belt_width_mm", "Width (mm)", "whole"),
    _Column("belt_length_m", "Length (m)", "whole"),
    _Column("belt_strength_kn_m", "Strength (kN/m)", "whole"),
    *_SHUTDOWN,
    *_WEAR_OUT,
    *_WHY,
)
_CHANGES = (
    *_SHUTDOWN,
    _Column("risk_at_shutdown", "Risk by then", "percent"),
    _Column("deferred_shutdown_date", "Following shutdown", "date"),
    _Column("risk_if_deferred", "Risk if deferred", "percent"),
    _Column("order_by_date", "Order by", "date"),
    *_WEAR_OUT,
    *_WHY,
)
_SURVEYS = (
    _Column("last_survey_date", "Last survey", "date"),
    _Column("last_min_reading_mm", "Lowest reading (mm)", "decimal"),
    _Column("worst_section", "Worst section", width=24),
    _Column("worst_position_mm", "Worst position (mm)", "whole"),
    *_WEAR_OUT,
    _Column("attention", "Attention", "prose", 70),
)
_INSPECTIONS = (
    _Column("frame", "Frame"),
    _Column("idler_id", "Idler", width=20),
    _Column("state", "State"),
    _Column("rise_db", "Rise (dB)", "decimal"),
    _Column("diagnosis", "Diagnosis", width=24),
    _Column("last_recorded_on", "Last recording", "date"),
    _Column("reason", "Reason", "prose", 80),
)


def write_workbook(path: Path, overview: Overview) -> None:
    work, trust = overview.work, overview.trust
    sheets = (
        _Sheet("Belts to order", work.orders, trust.belts, _ORDERS),
        _Sheet("Changes by shutdown", work.changes, trust.belts, _CHANGES),
        _Sheet("Surveys due", work.surveys, trust.belts, _SURVEYS),
        _Sheet("Idlers to inspect", work.inspections, trust.idlers, _INSPECTIONS),
    )
    with path.open("wb") as file, Workbook(file, {"in_memory": True}) as book:
        styles = {name: book.add_format(s | {"valign": "top"}) for name, s in _STYLES.items()}
        _write_summary(book.add_worksheet("Summary"), styles, overview, sheets)
        for sheet in sheets:
            _write_jobs(book.add_worksheet(sheet.title), styles, overview, sheet)


def _write_summary(
    page: Any, styles: dict[str, Any], overview: Overview, sheets: Sequence[_Sheet]
) -> None:
    rows: list[tuple[object, ...]] = [("Caution", _SIMULATED)] if overview.site["simulated"] else []
    rows += [("Caution", f"{n.headline} {n.detail}") for n in overview.trust.notices]
    rows += [("Site", overview.site["name"]), ("As of", overview.as_of), ()]
    for sheet in sheets:
        n_jobs = len(sheet.jobs) if sheet.jobs or sheet.coverage.is_known else "Not known"
        rows.append((sheet.title, n_jobs, sheet.coverage.caveat))
    for row, cells in enumerate(rows):
        for column, value in enumerate(cells):
            style = "date" if isinstance(value, date) else "prose" if column else "strong"
            _write_cell(page, row, column, value, styles["count" if type(value) is int else style])
    page.set_column(0, 0, 22)
    page.set_column(1, 2, 55)
    _set_up_printing(page, overview)


def _write_jobs(page: Any, styles: dict[str, Any], overview: Overview, sheet: _Sheet) -> None:
    # On every row, since an import into another system reads no other sheet.
    cautions = [_SIMULATED] if overview.site["simulated"] else []
    cautions += [sheet.coverage.caveat] if sheet.coverage.is_stale else []
    columns = [*_EVERY_JOB, *sheet.columns]
    if cautions:
        columns.insert(len(_EVERY_JOB), _Column("caution", "Caution", "prose", 34))
    for index, column in enumerate(columns):
        page.set_column(index, index, column.width)
        page.write_string(0, index, column.title, styles["header"])
    for row, job in enumerate(sheet.jobs, start=1):
        values = job.as_row() | {"caution": " ".join(cautions)}
        for index, column in enumerate(columns):
            _write_cell(page, row, index, values[column.name], styles[column.style])
    page.set_row(0, 32)
    page.freeze_panes(1, 2)
    page.autofilter(0, 0, len(sheet.jobs), len(columns) - 1)
    page.repeat_rows(0)
    _set_up_printing(page, overview)


def _write_cell(page: Any, row: int, column: int, value: object, style: Any) -> None:
    """By type, since `write` would make a formula or a link of some text."""
    if isinstance(value, str):
        # XlsxWriter takes text wrapped in <r> for ready-made XML.
        text = " " + value if value.startswith("<r>") else value
        page.write_string(row, column, text, style)
    elif isinstance(value, date):
        page.write_datetime(row, column, value, style)
    elif value is not None:
        page.write_number(row, column, value, style)


def _set_up_printing(page: Any, overview: Overview) -> None:
    page.set_landscape()
    page.fit_to_pages(1, 0)
    caution = _SIMULATED if overview.site["simulated"] else ""
    page.set_header(f"&L&A&C{caution}&RAs of {overview.as_of}")
