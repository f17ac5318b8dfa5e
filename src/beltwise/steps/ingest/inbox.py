"""What lies in the inbox, and which of it has finished arriving."""

import os
import re
import signal
import stat
import sys
import time
from collections.abc import Container, Iterator
from dataclasses import dataclass, field
from pathlib import Path

# A file written this recently is watched for the rest of that time, to see whether it grows.
_QUIET_S = 0.5
_LITTER = re.compile(
    r"~\$.*|\..*|.*~|thumbs\.db|ehthumbs\.db|desktop\.ini|icon\r|__macosx|\$recycle\.bin|@eadir"
    r"|.*:zone\.identifier|.*\.(tmp|temp|part|partial|filepart|crdownload|download|swp|lnk|xlk)",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class InboxFile:
    path: str
    """From the inbox down, with forward slashes."""
    size_bytes: int
    modified_ns: int
    changed_ns: int
    """Moves on every write, even when the writer puts the modification time back."""


@dataclass(frozen=True)
class Scan:
    ready: list[InboxFile] = field(default_factory=list)
    being_copied: list[str] = field(default_factory=list)
    unreadable: dict[str, str] = field(default_factory=dict)
    """Each path that the system would not show, with its reason."""


def scan(
    inbox: Path, folder: Path, known: Container[InboxFile] = (), skip: str | None = None
) -> Scan:
    """List the files under `folder`, bar litter. Those in `known` are taken to be complete."""
    result = Scan()
    if not folder.exists():
        return result
    top = folder.relative_to(inbox).as_posix()
    walk = _walk(str(inbox), top, skip, result.unreadable, frozenset())
    found = sorted(walk, key=lambda file: file.path)
    newest_ns = max((file.changed_ns for file in found if file not in known), default=0)
    time.sleep(min(max(_QUIET_S - (time.time() - newest_ns / 1e9), 0), _QUIET_S))
    for file in found:
        if file in known or (is_unchanged(inbox, file) and not _is_open(inbox / file.path)):
            result.ready.append(file)
        else:
            result.being_copied.append(file.path)
    return result


def is_unchanged(inbox: Path, file: InboxFile) -> bool:
    try:
        return _described(file.path, (inbox / file.path).stat()) == file
    except OSError:
        return False


def _described(path: str, status: os.stat_result) -> InboxFile:
    return InboxFile(path, status.st_size, status.st_mtime_ns, status.st_ctime_ns)


def _walk(
    inbox: str, name: str, skip: str | None, unreadable: dict[str, str], above: frozenset[str]
) -> Iterator[InboxFile]:
    # Paths stay text here, since an inbox can hold a hundred thousand recordings.
    path, printable = f"{inbox}/{name}", os.fsencode(name).decode(errors="replace")
    try:
        status = os.stat(path)  # noqa: PTH116
        if printable != name:
            unreadable[printable] = "its name is not valid Unicode"
        elif stat.S_ISREG(status.st_mode):
            yield _described(name, status)
        # Links to folders are followed, but not round in a circle.
        elif stat.S_ISDIR(status.st_mode) and (real := os.path.realpath(path)) not in above:
            for child in os.listdir(path):  # noqa: PTH208
                inner = f"{name}/{child}".removeprefix("./")
                if inner != skip and not _LITTER.fullmatch(child):
                    yield from _walk(inbox, inner, skip, unreadable, above | {real})
    except OSError as error:
        unreadable[printable] = str(error.strerror)


def _is_open(path: Path) -> bool:
    """Whether a writer has the file open, which catches a copy that has stalled.

    Linux grants no read lease on such a file. Where that cannot be asked, the answer is no.
    """
    if sys.platform != "linux":
        return False
    import fcntl

    try:
        with path.open("rb", buffering=0) as file:
            # A writer that turns up during the lease would otherwise kill us with SIGIO.
            fcntl.fcntl(file, fcntl.F_SETSIG, signal.SIGURG)
            fcntl.fcntl(file, fcntl.F_SETLEASE, fcntl.F_RDLCK)
    except OSError as error:
        # Network file systems refuse leases on idle files too, in the same words.
        return isinstance(error, BlockingIOError) and time.time() - path.stat().st_mtime < 600
    return False
