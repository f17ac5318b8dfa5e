"""Writing a simulated port as the files that a site keeps, with the truth apart."""

import shutil
from datetime import date
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.csv
import xlsxwriter

from beltwise.progress import track
from beltwise.simulate.port import Port

_EXPORT_OVERLAP = pd.Timedelta(days=3)
_COPIED_WORKBOOK_EVERY = 60


def write_port(port: Port, root: Path, until: date | None = None) -> None:
    """Write ROOT/inbox as it stands at the end of `until`, and ROOT/truth."""
    last_day = pd.Timestamp(until or port.spec.end_date)
    inbox = root / "inbox"
    records = port.belt_records[port.belt_records["install_date"] <= last_day].copy()
    records.loc[records["removal_date"] > last_day, ["removal_date", "removal_reason"]] = None
    tables = {
        inbox / "conveyors" / "register.csv": port.conveyors,
        inbox / "belts" / "changeouts.csv": records,
        inbox / "shutdowns" / "calendar.csv": port.shutdowns,
        inbox / "plans" / "plan.csv": port.plans,
        root / "truth" / "belts.csv": port.truth_at(last_day.date()),
        root / "truth" / "wear_rates.csv": port.true_rates.reset_index(),
    }
    for path, table in tables.items():
        path.parent.mkdir(parents=True, exist_ok=True)
        table.to_csv(path, index=False)
    for year in range(port.movements["start_time"].iloc[0].year, last_day.year + 1):
        first = pd.Timestamp(year, 1, 1) - _EXPORT_OVERLAP
        last = min(pd.Timestamp(year, 12, 31), last_day)
        write_movements(port, inbox / "movements" / f"{year}.csv", first.date(), last.date())
    _write_workbooks(port.readings[port.readings["test_date"] <= last_day], inbox / "thickness")


def write_movements(port: Port, path: Path, first: date, last: date) -> None:
    """One export of the movements that started from `first` to `last`."""
    bounds = [np.datetime64(first), np.datetime64(last) + 1]
    start, stop = np.searchsorted(port.movements["start_time"].to_numpy(), bounds)
    path.parent.mkdir(parents=True, exist_ok=True)
    export = pa.Table.from_pandas(port.movements.iloc[start:stop], preserve_index=False)
    pyarrow.csv.write_csv(export, path)


def _write_workbooks(readings: pd.DataFrame, folder: Path) -> None:
    """A workbook for each belt and splice, as the paper's sites kept them."""
    cells = readings["thickness_mm"].astype(object).mask(readings["is_bound"], "<3")
    groups = readings.assign(cell=cells).groupby(["conveyor_id", "install_date", "section"])
    for number, (_, survey) in enumerate(track(groups, "survey workbooks", groups.ngroups), 1):
        first = survey.iloc[0]
        name = f"{first['conveyor_id']} {first['install_date']:%Y-%m} {first['section']}.xlsx"
        path = folder / first["conveyor_id"] / name
        path.parent.mkdir(parents=True, exist_ok=True)
        _write_workbook(path, survey, dates_down=number % 4 == 0)
        if number % _COPIED_WORKBOOK_EVERY == 0:
            shutil.copyfile(path, path.with_name(f"Copy of {name}"))


def _write_workbook(path: Path, survey: pd.DataFrame, *, dates_down: bool) -> None:
    matrix = survey.pivot(index="position_mm", columns="test_date", values="cell").fillna("n/a")
    matrix = matrix.T if dates_down else matrix
    first = survey.iloc[0]
    options = {"default_date_format": "d-mmm-yyyy", "in_memory": True}
    with xlsxwriter.Workbook(path, options) as workbook:
        sheet = workbook.add_worksheet(first["section"])
        sheet.write_row(0, 0, ["Top cover thickness (simulated)"])
        sheet.write_row(2, 0, ["Conveyor:", first["conveyor_id"]])
        sheet.write_row(3, 0, ["Install date:", first["install_date"]])
        sheet.write_row(5, 0, ["Date" if dates_down else "Position (mm)", *matrix.columns])
        for row, values in enumerate(matrix.itertuples(), 6):
            sheet.write_row(row, 0, values)
