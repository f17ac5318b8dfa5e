"""Splitting the measuring of signals into shards, which any machine that sees the site can do.

A shard's rows are keyed by the file they were read from, not by the plan that asked for them. So
a shard may be lost, repeated or out of date: ingest commits what it finds and measures the rest.
"""

from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import TypedDict

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from numpy.typing import NDArray

from beltwise.errors import RefusedFile
from beltwise.site import Site
from beltwise.steps.vibration import ledger
from beltwise.steps.vibration.batches import find_batches
from beltwise.steps.vibration.drafts import replacing
from beltwise.steps.vibration.extraction import extract
from beltwise.steps.vibration.listings import read_listing, short_hash
from beltwise.warehouse.store import Connection, open_store, read_sql, transaction

_MOST_SPANS_PER_SHARD = 50
_ROWS_PER_FILE = 25_000


class Shard(TypedDict):
    spans: list[tuple[str, int, int]]
    """Each a batch, and the range of its listing's rows to measure."""


def pending_shards(site: Site, most: int = 256) -> list[Shard]:
    """The signals that the next ingest would have to read. Whatever exceeds `most`, it will."""
    shards: list[Shard] = []
    size, room = site.settings.vibration.recordings_per_shard, 0
    with open_store(site) as store:
        batches = find_batches(site, ledger.last_ingest_ns(store)).ready
        for changes in ledger.read_changes(site, ledger.stored_batches(store), batches):
            listings = [change.listing for change in changes if change.listing]
            for listing, rows in ledger.unread_rows(site, store, listings):
                for first, last in _spans(rows, size):
                    if last - first > room or len(shards[-1]["spans"]) == _MOST_SPANS_PER_SHARD:
                        shards.append(Shard(spans=[]))
                        room = size
                    shards[-1]["spans"].append((listing.file, first, last))
                    room -= last - first
    return shards[:most]


def extract_shard(site: Site, shard: Shard) -> int:
    """Measure one shard, without the store or the site's lock. Returns its number of rows."""
    parts = []
    for file in dict.fromkeys(file for file, _, _ in shard["spans"]):
        # A batch that has gone or broken since it was listed is left for ingest to report.
        with suppress(RefusedFile):
            rows = read_listing(site, file).rows
            spans = [rows[first:last] for name, first, last in shard["spans"] if name == file]
            chosen = pa.concat_tables(spans)
            parts.append((file, chosen.filter(chosen["problem"].is_null())))
    return write_shards(site, [part for part in parts if len(part[1])], lambda _: None)


def write_shards(
    site: Site, parts: list[tuple[str, pa.Table]], advance: Callable[[int], object]
) -> int:
    """Measure rows into files of bounded size, so that a kill loses little."""
    held: list[pa.Table] = []
    total = written = 0
    for table in extract(site, parts):
        held.append(table)
        total += len(table)
        advance(len(table))
        if total - written >= _ROWS_PER_FILE:
            _write(site, pa.concat_tables(held))
            held, written = [], total
    if held:
        _write(site, pa.concat_tables(held))
    return total


def commit_shards(site: Site, store: Connection) -> int:
    """Move every finished shard into the store. Returns their number of rows."""
    paths = sorted(_folder(site).glob("*.parquet"))
    with transaction(store):
        n_rows = sum(_insert(store, path) for path in paths)
    for path in [*paths, *_folder(site).glob(".*.draft")]:
        path.unlink(missing_ok=True)
    return n_rows


def _insert(store: Connection, path: Path) -> int:
    try:
        with pq.ParquetFile(path) as file:
            shard = file.read(use_threads=False)
    except (OSError, pa.ArrowException):
        return 0  # What a crashed machine left half written is measured again.
    is_first = np.zeros(len(shard), bool)
    is_first[np.unique(shard["signal_id"].fill_null(0).to_numpy(), return_index=True)[1]] = True
    store.register("shard", shard.append_column("is_first", [is_first]))
    store.execute(read_sql("vibration/commit_shard"))
    store.unregister("shard")
    return len(shard)


def _folder(site: Site) -> Path:
    return site.state / "shards"


def _write(site: Site, table: pa.Table) -> None:
    name = short_hash(table["source_key"].to_numpy().tobytes())
    with replacing(_folder(site) / f"{name:016x}.parquet") as draft:
        pq.write_table(
            table, draft, compression="none", use_dictionary=False, write_statistics=False
        )


def _spans(rows: NDArray[np.int64], size: int) -> Iterator[tuple[int, int]]:
    """Runs of consecutive rows, none longer than a shard."""
    for run in np.split(rows, np.flatnonzero(np.diff(rows) > 1) + 1):
        for first in run[::size].tolist():
            yield first, min(first + size, int(run[-1]) + 1)
