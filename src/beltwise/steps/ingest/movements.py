"""Mark the movements that a newer export repeats or restates."""

import numpy as np
import numpy.typing as npt
import pyarrow as pa

from beltwise.warehouse.ledger import FileVersion, file_versions
from beltwise.warehouse.store import Connection, read_sql


def supersede_movements(store: Connection) -> None:
    versions = [version for version in file_versions(store) if version.kind == "movements"]
    changed = [version.file_id for version in versions if not version.is_reconciled]
    if not _is_appending(versions):
        store.execute("update raw.movements set superseded = null where superseded is not null")
        changed = [version.file_id for version in versions]
    store.execute("set variable first_changed_file = ?", [min(changed)])
    store.execute(read_sql("ingest/scope_movements"))
    # Nearly every movement is like no other. Sorting hashes finds the rest, and is four times
    # quicker than grouping millions of rows in SQL.
    keys = store.sql(read_sql("ingest/movement_keys")).fetchnumpy()
    row_ids = np.asarray(keys.pop("row_id"))
    is_alike = np.any([_is_repeated(np.asarray(key)) for key in keys.values()], axis=0)
    store.register("alike", pa.table({"row_id": row_ids[is_alike]}))
    store.execute(read_sql("ingest/supersede_movements"))
    store.unregister("alike")
    store.execute(read_sql("ingest/retract_movements"))


def _is_appending(versions: list[FileVersion]) -> bool:
    """Whether the only change is files newer than all others, so that the old marks stand."""
    if any(version.was_ever_loaded and not version.is_reconciled for version in versions):
        return False
    is_new = [not version.is_reconciled for version in versions if version.status == "loaded"]
    return is_new == sorted(is_new)


def _is_repeated(keys: npt.NDArray[np.uint64]) -> npt.NDArray[np.bool_]:
    """True for every key that occurs twice, and for a few that do not."""
    ordered = np.sort(keys)
    slots = np.zeros(1 << 26, bool)
    slots[ordered[1:][ordered[1:] == ordered[:-1]] >> 38] = True
    return np.take(slots, (keys >> 38).astype(np.intp))
