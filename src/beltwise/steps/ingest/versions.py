"""Telling new files from renames, copies and reverts, and putting versions in order."""

import time
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import replace
from datetime import datetime

from beltwise.readers.kinds import KINDS
from beltwise.steps.ingest.inbox import InboxFile
from beltwise.warehouse.ledger import FileVersion

Hashes = Mapping[InboxFile, str]


def kind_of(path: str) -> str | None:
    """The kind of table that belongs at `path`, if any."""
    folder, _, rest = path.lower().partition("/")
    return folder if rest and folder in KINDS and folder != "vibration" else None


def changed_versions(
    versions: list[FileVersion], before: Hashes, after: Hashes, now: datetime
) -> list[FileVersion]:
    """The ledger's new and altered rows, given it oldest first and the inbox then and now."""
    ledger = _Ledger(versions, now)
    was_at = {file.path: content_hash for file, content_hash in before.items()}
    is_at = {file.path: content_hash for file, content_hash in after.items()}
    was_lying = _by_content(before)
    for (kind, content_hash), copies in _by_content(after).items():
        # A copy's name is longer than the original's: "Copy of ...", "... (2)".
        original = min(copies, key=lambda file: (file.path not in was_at, len(file.path)))
        version = ledger.by_content.get((kind, content_hash))
        if version is None:
            ledger.add(kind, content_hash, original)
            continue
        if version.status == "forgotten" and (kind, content_hash) not in was_lying:
            version = ledger.put(version.unread("waiting"))
        is_latest = ledger.latest.get(version.path, version).file_id == version.file_id
        is_reverted = is_at.get(version.path) == content_hash != was_at.get(version.path)
        if is_latest and version.path not in is_at:
            ledger.rename(version, original.path)
        elif is_reverted and not is_latest:
            ledger.make_latest(version, original.modified_ns)
    unchanged = set(versions)
    return [version for version in ledger.by_content.values() if version not in unchanged]


def _by_content(hashes: Hashes) -> dict[tuple[str, str], list[InboxFile]]:
    copies = defaultdict(list)
    for file in sorted(hashes, key=lambda file: (file.modified_ns, file.path)):
        if kind := kind_of(file.path):
            copies[kind, hashes[file]].append(file)
    return copies


class _Ledger:
    """A working copy of the ledger, which knows the latest version under each name."""

    def __init__(self, versions: list[FileVersion], now: datetime) -> None:
        self.by_content = {(version.kind, version.content_hash): version for version in versions}
        self.latest = {version.path: version for version in versions}
        self._arrivals = max((version.arrival for version in versions), default=0)
        self._now, self._now_ns = now.replace(microsecond=0), time.time_ns()

    def put(self, version: FileVersion) -> FileVersion:
        self.by_content[version.kind, version.content_hash] = version
        return version

    def add(self, kind: str, content_hash: str, file: InboxFile) -> None:
        version = FileVersion(
            file_id=len(self.by_content) + 1,
            kind=kind,
            content_hash=content_hash,
            first_path=file.path,
            path=file.path,
            size_bytes=file.size_bytes,
            modified_ns=file.modified_ns,
            arrival=0,
            arrived_at=self._now,
        )
        self.make_latest(version, file.modified_ns)

    def rename(self, version: FileVersion, path: str) -> None:
        del self.latest[version.path]
        reason = version.reason and version.reason.replace(version.path, path, 1)
        renamed = replace(version, path=path, reason=reason, is_reconciled=False)
        if path in self.latest:
            self.make_latest(renamed, version.modified_ns)
        else:
            self.latest[path] = self.put(renamed)

    def make_latest(self, version: FileVersion, modified_ns: int) -> None:
        """Place `version` by its time, but after whatever went by its name before."""
        # A clock set in the future must not let a file outrank every correction to come.
        modified_ns = min(modified_ns, self._now_ns)
        if earlier := self.latest.get(version.path):
            modified_ns = max(modified_ns, earlier.modified_ns)
        self._arrivals += 1
        self.latest[version.path] = self.put(
            replace(version, modified_ns=modified_ns, arrival=self._arrivals, is_reconciled=False)
        )
