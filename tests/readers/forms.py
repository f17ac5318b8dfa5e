"""Save rows as each kind of file, and read them back."""

import csv
import io
import zipfile
from datetime import date, datetime

import openpyxl
import pytest
import xlwt
from odf import opendocument, table, text

from beltwise.errors import RefusedFile
from beltwise.readers import read_file
from beltwise.settings import Settings


def read(kind, data, **settings):
    data = data.encode() if isinstance(data, str) else data
    return read_file(kind, "file", data, Settings.model_validate(settings))


def refusal(kind, data, **settings):
    with pytest.raises(RefusedFile) as refused:
        read(kind, data, **settings)
    assert str(refused.value).startswith("file: ")
    return str(refused.value)


def facts(reading):
    """The rows without where they came from, of a file that must have read without fault."""
    assert reading.rejected.to_pylist() == []
    return reading.rows.drop_columns(["source_sheet", "source_line", "source_cell"]).to_pylist()


def column(reading, name):
    return [row[name] for row in facts(reading)]


def reasons(reading):
    return reading.rejected["reason"].to_pylist()


def as_csv(rows, separator=","):
    out = io.StringIO()
    csv.writer(out, delimiter=separator).writerows(rows)
    return out.getvalue().encode()


def _sheets(rows):
    return rows if isinstance(rows, dict) else {"Sheet1": rows}


def _saved(book):
    out = io.BytesIO()
    book.save(out)
    return out.getvalue()


def as_xlsx(rows, edit=None):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, own in _sheets(rows).items():
        sheet = book.create_sheet(name)
        for row in own:
            sheet.append([None if cell == "" else cell for cell in row])
    if edit:
        edit(book)
    return _saved(book)


def as_xls(rows):
    book, dated = xlwt.Workbook(), xlwt.easyxf(num_format_str="yyyy-mm-dd hh:mm")
    for name, own in _sheets(rows).items():
        sheet = book.add_sheet(name)
        for line, row in enumerate(own):
            for index, cell in enumerate(row):
                sheet.write(line, index, cell, *([dated] if isinstance(cell, date) else []))
    return _saved(book)


def _ods_cell(cell):
    if isinstance(cell, date | datetime):
        return table.TableCell(valuetype="date", datevalue=cell.isoformat())
    if isinstance(cell, int | float):
        return table.TableCell(valuetype="float", value=cell)
    element = table.TableCell(valuetype="string") if cell else table.TableCell()
    if cell:
        element.addElement(text.P(text=cell))
    return element


def as_ods(rows):
    book = opendocument.OpenDocumentSpreadsheet()
    for name, own in _sheets(rows).items():
        sheet = table.Table(name=name)
        for row in own:
            element = table.TableRow()
            for cell in row or [""]:
                element.addElement(_ods_cell(cell))
            sheet.addElement(element)
        book.spreadsheet.addElement(sheet)
    return _saved(book)


def with_xml(data, part, old, new):
    """A zipped workbook with one piece of its XML replaced."""
    out = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(data)) as source, zipfile.ZipFile(out, "w", 8) as target:
        assert old in source.read(part)
        for name in source.namelist():
            content = source.read(name)
            target.writestr(name, content.replace(old, new) if name == part else content)
    return out.getvalue()


FORMATS = [as_csv, as_xlsx, as_xls, as_ods]
