"""Enter in the ledger what has arrived, been renamed or come back since the last run."""

import os
from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from pathlib import PurePosixPath

import pyarrow as pa

from beltwise.errors import RefusedFile
from beltwise.progress import track
from beltwise.readers.kinds import KINDS
from beltwise.readers.limits import check_file_size
from beltwise.site import Site
from beltwise.steps.ingest.archive import archived_hashes, keep_copy
from beltwise.steps.ingest.inbox import InboxFile, scan
from beltwise.steps.ingest.versions import changed_versions, kind_of
from beltwise.warehouse.ledger import as_table, file_versions, save_versions
from beltwise.warehouse.store import Connection, replace_rows, transaction

_TABLE_SUFFIXES = {".csv", ".tsv", ".xlsx", ".xlsm", ".xls", ".ods", ".parquet"}


@dataclass(frozen=True)
class _Unopened:
    path: str
    kind: str | None
    status: str
    reason: str


def enter_arrivals(site: Site, store: Connection) -> None:
    """Bring `raw.files`, `raw.inbox` and `raw.unopened_files` up to date with the inbox."""
    rows = store.execute(
        "select path, size_bytes, modified_ns, changed_ns, content_hash from raw.inbox"
    ).fetchall()
    before = {InboxFile(*row[:4]): row[4] for row in rows}
    hashes, unopened = _take_stock(site, before)
    changed = changed_versions(file_versions(store), before, hashes, site.now())
    lying = [
        {**vars(file), "kind": kind_of(file.path), "content_hash": content_hash}
        for file, content_hash in hashes.items()
    ]
    with transaction(store):
        save_versions(store, changed)
        replace_rows(store, "raw.unopened_files", as_table(unopened))
        if hashes != before:
            replace_rows(store, "raw.inbox", pa.Table.from_pylist(lying))


def _take_stock(
    site: Site, before: Mapping[InboxFile, str]
) -> tuple[dict[InboxFile, str], list[_Unopened]]:
    """The hash of each table file in the inbox, and what could not be opened."""
    archived = archived_hashes(site)
    found = scan(site.inbox, site.inbox, before, skip="vibration")
    unopened = [_waiting(path) for path in found.being_copied]
    unopened += [_refused(path, f"{path}: {why}") for path, why in found.unreadable.items()]
    hashes = {file: before[file] for file in found.ready if before.get(file) in archived}
    fresh = [file for file in found.ready if file not in hashes]
    with ThreadPoolExecutor(2) as pool:
        outcomes = track(pool.map(partial(_take, site), fresh), "Archiving files", len(fresh))
        for taken, file in zip(outcomes, fresh, strict=True):
            if isinstance(taken, str):
                hashes[file] = taken
            else:
                unopened.append(taken)
    # A file that cannot be opened tonight has not left: its last version holds its place.
    held = {file.path for file in unopened}
    return {file: before[file] for file in before if file.path in held} | hashes, unopened


def _take(site: Site, file: InboxFile) -> str | _Unopened:
    if kind_of(file.path) is None:
        return _misplaced(file.path)
    if not os.access(site.inbox / file.path, os.R_OK):
        return _refused(file.path, f"{file.path}: Beltwise has no permission to read it")
    try:
        check_file_size(file.path, file.size_bytes, site.settings)
        return keep_copy(site, file) or _waiting(file.path)
    except RefusedFile as refusal:
        return _refused(file.path, str(refusal))
    except FileNotFoundError:
        return _waiting(file.path)


def _waiting(path: str) -> _Unopened:
    return _Unopened(path, kind_of(path), "waiting", f"{path}: it is still being written")


def _refused(path: str, reason: str) -> _Unopened:
    return _Unopened(path, kind_of(path), "refused", reason)


def _misplaced(path: str) -> _Unopened:
    status = "refused" if PurePosixPath(path).suffix.lower() in _TABLE_SUFFIXES else "ignored"
    reason = f"{path}: it is in none of the inbox's folders, which are {', '.join(KINDS)}"
    return _Unopened(path, None, status, reason)
