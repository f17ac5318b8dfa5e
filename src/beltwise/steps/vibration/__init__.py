"""Vibration batches, from the inbox to stored features."""

from dataclasses import dataclass
from datetime import date

import pyarrow as pa

from beltwise.errors import UsageError
from beltwise.progress import progress
from beltwise.site import Site
from beltwise.steps.vibration import ledger
from beltwise.steps.vibration.batches import InboxBatches, find_batches
from beltwise.steps.vibration.history import export_history, set_window
from beltwise.steps.vibration.waveforms import waveform_path
from beltwise.warehouse.issues import replace_issues
from beltwise.warehouse.store import Connection, open_store, read_sql, transaction


@dataclass(frozen=True)
class VibrationIngest:
    summary: str
    input_problems: int


def ingest_vibration(site: Site, as_of: date | None = None) -> VibrationIngest:
    """Bring the stored recordings in line with inbox/vibration."""
    with open_store(site) as store:
        found = find_batches(site, ledger.last_ingest_ns(store))
        stored = ledger.stored_batches(store)
        present = [batch.file for batch in found.ready] + found.being_copied
        store.execute(read_sql("vibration/mark_present"), [present])
    n_read = sum(_ingest(site, some) for some in ledger.read_changes(site, stored, found.ready))
    with open_store(site) as store:
        for change in ledger.recall_outdated(site, store):
            with transaction(store):
                ledger.record_changes(site, store, [change])
        if stored != ledger.stored_batches(store) or n_read:
            _drop_unlisted_signals(site, store)
        with transaction(store):
            replace_issues(store, "vibration", _issues(store, found))
        _refresh(site, store, as_of or site.today())
        [(n_recordings, n_problems)] = store.execute(read_sql("vibration/totals")).fetchall()
    summary = f"{n_read:,} vibration signals read, {n_recordings:,} recordings in all"
    return VibrationIngest(
        summary if stored or found.ready else "", n_problems + len(found.unreadable)
    )


def forget_batch(site: Site, name: str) -> int:
    """Withdraw a batch, named by its file or folder. Returns the number of recordings it listed."""
    with open_store(site) as store:
        with transaction(store):
            store.execute(read_sql("vibration/find_forgotten"), [name.rstrip("/")])
            [(n_batches, n_rows)] = store.execute(
                "select count(*), sum(rows_read) from forgotten"
            ).fetchall()
            if n_batches == 0:
                raise UsageError(
                    f"No batch {name} has been ingested. Name its manifest, Parquet file or "
                    "folder. To withdraw one recording, take its row out of the manifest."
                )
            store.execute(read_sql("vibration/forget"))
            store.execute(read_sql("vibration/rebuild_recordings"))
        _drop_unlisted_signals(site, store)
        [(as_of,)] = store.execute("select as_of from private.vibration_window").fetchall()
        _refresh(site, store, as_of)
    return int(n_rows)


def restore_batch(site: Site, name: str) -> bool:
    """Let the next ingest read a forgotten batch again, if it is still in the inbox."""
    with open_store(site) as store:
        store.execute(read_sql("vibration/find_forgotten"), [name.rstrip("/")])
        restored = store.execute(
            "delete from raw.batches where status = 'forgotten' "
            "and batch_id in (select batch_id from forgotten) returning batch_id"
        )
        return bool(restored.fetchall())


def _ingest(site: Site, changes: list[ledger.Change]) -> int:
    # Imported here, since a night without new batches needs no signal processing.
    from beltwise.steps.vibration.shards import commit_shards, write_shards

    listings = [change.listing for change in changes if change.listing]
    with open_store(site) as store:
        n_read = commit_shards(site, store)
        unread = ledger.unread_rows(site, store, listings)
        parts = [(listing.file, listing.rows.take(rows)) for listing, rows in unread]
    with progress("measuring signals", sum(len(rows) for _, rows in parts)) as advance:
        write_shards(site, parts, advance)
    with open_store(site) as store:
        n_read += commit_shards(site, store)
        with transaction(store):
            ledger.record_changes(site, store, changes)
    return n_read


def _drop_unlisted_signals(site: Site, store: Connection) -> None:
    with transaction(store):
        dropped = store.execute(read_sql("vibration/drop_unlisted_signals")).fetchall()
    if site.replay_of is None:
        for (signal_id,) in dropped:
            waveform_path(site, signal_id).unlink(missing_ok=True)


def _refresh(site: Site, store: Connection, as_of: date) -> None:
    set_window(store, site, as_of)
    export_history(
        store, site, "idler_features", "private.all_idler_features", watched="private.recordings"
    )


def _issues(store: Connection, found: InboxBatches) -> pa.Table:
    warned = store.execute(
        "select file, message from raw.batches "
        "where status = 'ingested' and in_inbox and message is not null"
    ).fetchall()
    waiting = "It was still being copied, so it was left for the next run."
    unlisted = "This folder holds files but no manifest.csv, so they were not read as a batch."
    issues = [
        *(("refused_file", "error", file, why) for file, why in found.unreadable.items()),
        *(("still_being_copied", "note", file, waiting) for file in found.being_copied),
        *(("no_manifest", "warning", name, unlisted) for name in found.folders_without_manifest),
        *(("manifest_reading", "warning", file, message) for file, message in warned),
    ]
    names = ("kind", "severity", "file", "message")
    return pa.Table.from_pylist([dict(zip(names, issue, strict=True)) for issue in issues])
