"""Which batches have changed since the store last saw them, and recording that they have."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from beltwise.errors import RefusedFile
from beltwise.site import Site
from beltwise.steps.vibration.batches import Batch, holds_samples
from beltwise.steps.vibration.listings import (
    NO_SOURCE,
    Listing,
    listing_key,
    read_listing,
    recall_listing,
)
from beltwise.steps.vibration.waveforms import waveform_path
from beltwise.warehouse.store import Connection, append_rows, read_sql

_ROWS_AT_ONCE = 200_000


@dataclass(frozen=True)
class Stored:
    batch_id: int
    file: str
    is_latest: bool
    status: str
    stamp: str | None
    settings_key: str | None
    sha256: str | None
    modified_ns: int


@dataclass(frozen=True)
class Change:
    """A batch that was read, refused, or found to be one that was forgotten."""

    file: str
    stamp: str | None
    modified_ns: int
    previous: Stored | None
    listing: Listing | None = None
    refusal: str | None = None
    forgotten_sha256: str | None = None


def stored_batches(store: Connection) -> list[Stored]:
    columns = ", ".join(Stored.__annotations__)
    rows = store.execute(f"select {columns} from raw.batches order by batch_id").fetchall()
    return [Stored(*row) for row in rows]


def last_ingest_ns(store: Connection) -> int:
    [(time_ns,)] = store.execute("select epoch_ns(max(ingested_at)) from raw.batches").fetchall()
    return int(time_ns or 0)


def read_changes(site: Site, stored: list[Stored], batches: list[Batch]) -> Iterator[list[Change]]:
    """Read the listing of each new or changed batch, a bounded number of rows at a time."""
    key, present = listing_key(site), {batch.file for batch in batches}
    latest = {old.file: old for old in stored if old.is_latest}
    departed = {old.sha256: old for old in latest.values() if old.file not in present}
    forgotten = {old.sha256 for old in stored if old.status == "forgotten"}
    changes: list[Change] = []
    n_rows = 0
    for batch in batches:
        previous = latest.get(batch.file)
        if previous and (previous.stamp, previous.settings_key) == (batch.stamp, key):
            continue
        seen = (batch.file, batch.stamp, batch.modified_ns)
        try:
            listing = read_listing(site, batch.file)
        except RefusedFile as refusal:
            changes.append(Change(*seen, previous, refusal=str(refusal)))
            continue
        previous = previous or departed.pop(listing.sha256, None)
        if listing.sha256 in forgotten:
            changes.append(Change(*seen, previous, forgotten_sha256=listing.sha256))
            continue
        stamp = batch.stamp if _covers(batch, listing) else None
        changes.append(Change(batch.file, stamp, batch.modified_ns, previous, listing))
        n_rows += len(listing.rows)
        if n_rows >= _ROWS_AT_ONCE:
            yield changes
            changes, n_rows = [], 0
    if changes:
        yield changes


def recall_outdated(site: Site, store: Connection) -> Iterator[Change]:
    """Read again, from their stored copies, the listings that were read under other settings."""
    key = listing_key(site)
    for old in stored_batches(store):
        if old.status == "ingested" and old.settings_key != key:
            [(content, size_bytes)] = store.execute(
                "select listing, size_bytes from raw.batches where batch_id = ?", [old.batch_id]
            ).fetchall()
            try:
                listing = recall_listing(site, old.file, content, size_bytes)
            except RefusedFile:
                continue  # Its headers belong to the old settings, under which its rows stand.
            yield Change(old.file, None, old.modified_ns, old, listing)


def unread_rows(
    site: Site, store: Connection, listings: list[Listing]
) -> Iterator[tuple[Listing, NDArray[np.int64]]]:
    """The positions of the rows whose signals are in the inbox and have yet to be measured."""
    if not listings:
        return
    listed = pa.concat_tables(one.rows.select(["source_key", "failure_mode"]) for one in listings)
    store.register("listed", listed)
    known = store.execute(read_sql("vibration/known_sources")).fetchall()
    store.unregister("listed")
    done = [
        key
        for key, signal_id, is_labelled in known
        if not (signal_id and is_labelled) or waveform_path(site, signal_id).exists()
    ]
    is_unread = ~np.isin(listed["source_key"].to_numpy(), [NO_SOURCE, *done])
    ends = np.cumsum([len(listing.rows) for listing in listings])
    for listing, unread in zip(listings, np.split(is_unread, ends[:-1]), strict=True):
        if unread.any():
            yield listing, np.flatnonzero(unread)


def record_changes(site: Site, store: Connection, changes: list[Change]) -> None:
    """Commit batches whose signals have been measured. Call it inside a transaction."""
    [(last_id,)] = store.execute("select coalesce(max(batch_id), 0) from raw.batches").fetchall()
    key, versions, rows, rejects = listing_key(site), [], [], []
    for change in changes:
        previous, listing = change.previous, change.listing
        is_same = previous is not None and _is_same_version(previous, change)
        batch_id = previous.batch_id if previous and is_same else (last_id := last_id + 1)
        versions.append(_version(change, batch_id) | {"settings_key": key})
        if listing:
            rows.append(_of_batch(listing.rows, batch_id))
            rejects.append(_of_batch(listing.reading.rejected, batch_id))
    store.register("versions", pa.Table.from_pylist(versions, _VERSION_SCHEMA))
    store.execute(read_sql("vibration/record_batches"))
    if rows:
        store.register("listed", pa.concat_tables(rows))
        store.execute(read_sql("vibration/resolve_rows"), [site.settings.timezone])
        store.execute(read_sql("vibration/replace_rows"))
        store.unregister("listed")
        rejected = pa.concat_tables(rejects).drop_columns(["source_sheet", "source_cell"])
        append_rows(store, "raw.batch_rejects", rejected.rename_columns({"column": "column_name"}))
        store.execute(read_sql("vibration/rebuild_recordings"))
    store.unregister("versions")


_VERSION_SCHEMA = pa.schema(
    {
        **dict.fromkeys(["batch_id", "previous_id", "modified_ns"], pa.int64()),
        **dict.fromkeys(["size_bytes", "rows_read"], pa.int64()),
        **dict.fromkeys(["file", "status", "message", "stamp"], pa.string()),
        **dict.fromkeys(["sha256", "settings_key"], pa.string()),
        "listing": pa.binary(),
    }
)


def _is_same_version(previous: Stored, change: Change) -> bool:
    if change.listing:
        return previous.sha256 in (None, change.listing.sha256)
    # A refusal is noted on the last good version, but must not undo a forgetting.
    if change.refusal:
        return previous.status != "forgotten"
    return previous.sha256 == change.forgotten_sha256


def _version(change: Change, batch_id: int) -> dict[str, object]:
    version: dict[str, object] = {
        "batch_id": batch_id,
        "previous_id": change.previous and change.previous.batch_id,
        "file": change.file,
        "stamp": change.stamp,
        "modified_ns": change.modified_ns,
    }
    if not (listing := change.listing):
        status = "refused" if change.refusal else "forgotten"
        return version | {
            "status": status,
            "message": change.refusal,
            "sha256": change.forgotten_sha256,
        }
    warnings = (f"{warning.location}: {warning.message}" for warning in listing.reading.warnings)
    return version | {
        "status": "ingested",
        "message": " ".join(warnings) or None,
        "sha256": listing.sha256,
        "size_bytes": listing.size_bytes,
        "rows_read": listing.reading.rows_read,
        "listing": listing.content,
    }


def _of_batch(table: pa.Table, batch_id: int) -> pa.Table:
    return table.append_column("batch_id", pa.repeat(batch_id, len(table)))


def _covers(batch: Batch, listing: Listing) -> bool:
    """Whether the batch's stamp will change when any signal that it lists does."""
    if holds_samples(batch.file):
        return True
    folder = batch.file.rpartition("/")[0] + "/"
    sources = zip(*(listing.rows[name].to_pylist() for name in ("path", "problem")), strict=True)
    return all(
        path is None or path in batch.members or (is_missing and path.startswith(folder))
        for path, is_missing in sources
    )
