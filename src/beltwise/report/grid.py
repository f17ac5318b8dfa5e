"""The data of a sortable, searchable table, which assets/grid.js draws a screenful at a time."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal

from beltwise.report.folder import conveyor_page
from beltwise.report.tables import Row
from beltwise.report.wording import STATES, state

Kind = Literal[
    "text", "prose", "words", "date", "number", "percent", "chance", "state", "conveyor", "link"
]
_RANK = {code: rank for rank, code in enumerate(STATES)}


@dataclass(frozen=True)
class Column:
    name: str
    title: str
    kind: Kind = "text"
    digits: int = 0


def grid_data(rows: Sequence[Row], columns: Sequence[Column]) -> dict[str, Any]:
    """Columns that are empty throughout are left out."""
    shown = [column for column in columns if any(row[column.name] is not None for row in rows)]
    return {"columns": [_describe(column, rows) for column in shown]}


def _describe(column: Column, rows: Sequence[Row]) -> dict[str, Any]:
    values = [row[column.name] for row in rows]
    described = {"title": column.title, "kind": column.kind, "digits": column.digits}
    # Pairs, since an id such as __proto__ cannot be the key of a JavaScript object.
    if column.kind == "conveyor":
        described["lookup"] = [(v, conveyor_page(v)) for v in dict.fromkeys(values) if v]
    if column.kind == "state":
        described["lookup"] = [
            (code, vars(state(code)) | {"rank": _RANK.get(code, len(_RANK))})
            for code in dict.fromkeys(values)
            if code
        ]
    return described | {"values": values}
