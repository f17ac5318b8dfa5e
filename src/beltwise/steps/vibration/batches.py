"""Finding the batches in the inbox, and telling cheaply whether one has changed."""

from collections import defaultdict
from dataclasses import dataclass
from pathlib import PurePosixPath

import xxhash

from beltwise.site import Site
from beltwise.steps.ingest.inbox import InboxFile, scan

FOLDER = "vibration"


@dataclass(frozen=True)
class Batch:
    file: str
    """Its manifest or Parquet file, from the inbox down."""
    stamp: str
    """Changes with the name, size or times of that file or of any signal beside it."""
    modified_ns: int
    members: frozenset[str]


@dataclass(frozen=True)
class InboxBatches:
    ready: list[Batch]
    being_copied: list[str]
    unreadable: dict[str, str]
    folders_without_manifest: list[str]


@dataclass(frozen=True)
class _ChangedBefore:
    """The files that need not be opened to see whether they are still being written."""

    time_ns: int

    def __contains__(self, file: object) -> bool:
        return isinstance(file, InboxFile) and file.changed_ns < self.time_ns


def is_manifest(file: str) -> bool:
    return file.rpartition("/")[2].lower().rpartition(".")[0] == "manifest"


def holds_samples(file: str) -> bool:
    return file.lower().endswith((".parquet", ".pq")) and not is_manifest(file)


def find_batches(site: Site, last_ingest_ns: int) -> InboxBatches:
    """List the batches, oldest first, by their files' sizes and times."""
    found = scan(site.inbox, site.inbox / FOLDER, known=_ChangedBefore(last_ingest_ns))
    listings, signals = [], defaultdict(list)
    for file in found.ready:
        if is_manifest(file.path) or holds_samples(file.path):
            listings.append(file)
        else:
            signals[file.path.rpartition("/")[0]].append(file)
    members: dict[str, list[InboxFile]] = {
        file.path.rpartition("/")[0]: [] for file in listings if is_manifest(file.path)
    }
    strays = []
    for folder, files in signals.items():
        above = (folder, *map(str, PurePosixPath(folder).parents))
        if owner := next((name for name in above if name in members), None):
            members[owner] += files
        else:
            strays.append(folder)
    batches = [
        _batch(file, members[file.path.rpartition("/")[0]] if is_manifest(file.path) else [])
        for file in sorted(listings, key=lambda file: (file.modified_ns, file.path))
    ]
    return InboxBatches(batches, found.being_copied, found.unreadable, sorted(strays))


def _batch(listing: InboxFile, members: list[InboxFile]) -> Batch:
    files = sorted((f.path, f.size_bytes, f.modified_ns, f.changed_ns) for f in [listing, *members])
    stamp = xxhash.xxh3_64_hexdigest(repr(files).encode())
    return Batch(listing.path, stamp, listing.modified_ns, frozenset(f.path for f in members))
