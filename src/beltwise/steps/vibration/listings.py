"""A batch's list of recordings, with keys that say which of its signals have been read before."""

import hashlib
import io
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
import xxhash

from beltwise.errors import RefusedFile
from beltwise.readers import FileReading, kinds, read_file, settings_key
from beltwise.readers.limits import check_file_size
from beltwise.readers.signals.channels import BadRecording
from beltwise.readers.signals.files import locate
from beltwise.readers.signals.parquet import samples_column
from beltwise.site import Site
from beltwise.steps.vibration.batches import holds_samples
from beltwise_ml.idlers.features.extract import FEATURE_VERSION

NO_SOURCE = 0
"""The `source_key` of a signal that is not in the inbox."""


@dataclass(frozen=True)
class Listing:
    file: str
    content: bytes
    sha256: str
    size_bytes: int
    reading: FileReading
    rows: pa.Table
    """The reading's rows, those of one file together, with `path`, `problem` and both keys."""


@dataclass(frozen=True)
class _Source:
    path: str | None = None
    stamp: str | None = None
    problem: str | None = "is missing"


def short_hash(data: bytes | memoryview, seed: int = 0) -> int:
    """A hash that fits a signed 64-bit column."""
    return xxhash.xxh3_64_intdigest(data, seed) >> 1


def listing_key(site: Site) -> str:
    """Changes when the batches must be read again."""
    return settings_key(kinds.VIBRATION, site.settings) + _signal_key(site)


def read_listing(site: Site, file: str) -> Listing:
    """Read a batch's rows from the inbox, and none of its signals. Raises RefusedFile."""
    try:
        path = site.inbox / file
        source = _stat(site.inbox, locate(site.inbox.resolve(), "", file))
        size_bytes = path.stat().st_size
        if holds_samples(file):
            content = _without_samples(path)
        else:
            check_file_size(file, size_bytes, site.settings)
            content = path.read_bytes()
    except BadRecording as error:
        raise RefusedFile(f"{file}: it {error}") from None
    except (OSError, pa.ArrowException) as error:
        cause = getattr(error, "strerror", None) or "it is cut short, or is not Parquet"
        raise RefusedFile(f"{file}: {cause}") from None
    return _parse(site, file, content, size_bytes, source)


def recall_listing(site: Site, file: str, content: bytes, size_bytes: int) -> Listing:
    """Read again the stored copy of a listing that has left the inbox."""
    return _parse(site, file, content, size_bytes, None)


def _signal_key(site: Site) -> str:
    limits = site.settings.vibration
    return repr((FEATURE_VERSION, limits.min_samples, limits.max_samples, limits.max_file_mb))


def _without_samples(path: Path) -> bytes:
    with pq.ParquetFile(path) as batch:
        samples = samples_column(batch)
        table = batch.read([name for name in batch.schema_arrow.names if name != samples])
    # An empty column keeps the number of rows and the name that marks a batch.
    table = table.append_column(samples, pa.nulls(batch.metadata.num_rows, pa.list_(pa.float32())))
    pq.write_table(table.replace_schema_metadata(), content := io.BytesIO(), compression="zstd")
    return content.getvalue()


def _parse(site: Site, file: str, content: bytes, size_bytes: int, own: _Source | None) -> Listing:
    is_parquet = holds_samples(file)
    kind = kinds.VIBRATION_WITH_SAMPLES if is_parquet else kinds.VIBRATION
    reading = read_file(kind, file, content, site.settings)
    rows = reading.rows
    places = rows["source_line" if is_parquet else "file"].to_pylist()
    if is_parquet or own is None:
        sources = [own or _Source()] * len(places)
    else:
        inbox, folder = site.inbox.resolve(), file.rpartition("/")[0]
        sources = list(map(cache(lambda name: _find(inbox, folder, name)), places))
    how = (rows[name].to_pylist() for name in ("channel", "sample_rate_hz", "unit"))
    place_keys = [short_hash(repr(place).encode()) for place in zip(places, *how, strict=True)]
    salt = _signal_key(site)
    source_keys = [
        short_hash((source.stamp + salt).encode(), place) if source.stamp else NO_SOURCE
        for source, place in zip(sources, place_keys, strict=True)
    ]
    columns = {name: rows[name] for name in rows.column_names} | {
        "file": pc.fill_null(rows["file"], file),
        "path": pa.array([source.path for source in sources], pa.string()),
        "problem": pa.array([source.problem for source in sources], pa.string()),
        "place_key": pa.array(place_keys, pa.int64()),
        "source_key": pa.array(source_keys, pa.int64()),
    }
    rows = pa.table(columns) if is_parquet else pa.table(columns).sort_by("path")
    sha256 = hashlib.sha256(content + (str(size_bytes).encode() if is_parquet else b""))
    return Listing(file, content, sha256.hexdigest(), size_bytes, reading, rows)


def _find(inbox: Path, folder: str, listed: str) -> _Source:
    try:
        return _stat(inbox, locate(inbox, folder, listed))
    except BadRecording as error:
        return _Source(problem=str(error))


def _stat(inbox: Path, path: str) -> _Source:
    try:
        info = (inbox / path).stat()
    except OSError:
        return _Source(path)
    return _Source(path, repr((path, info.st_size, info.st_mtime_ns, info.st_ctime_ns)), None)
