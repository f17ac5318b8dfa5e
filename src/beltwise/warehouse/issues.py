"""`data_issues`, to which every step adds its own findings."""

from __future__ import annotations

from typing import TYPE_CHECKING

from beltwise.warehouse.store import Connection, append_rows

if TYPE_CHECKING:
    import pandas as pd
    import pyarrow as pa


def replace_issues(store: Connection, step: str, issues: pd.DataFrame | pa.Table) -> None:
    """Replace what `step` found last time. Call it inside a transaction."""
    store.execute("delete from data_issues where step = ?", [step])
    append_rows(store, "data_issues", issues)
    store.execute("update data_issues set step = ? where step is null", [step])
