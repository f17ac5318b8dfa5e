"""Replacing the files under reports/ so that the report is usable at every moment."""

import hashlib
import re
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path

from beltwise.report.tables import conveyor_key

_LIST_OF_OWN_FILES = ".beltwise-files"
_DRAFTS = ".beltwise-drafts"
_OWN_NAME = re.compile(r"(\w+/)?\w[\w.-]*")


def safe_name(text: str) -> str:
    """A file name that any system takes, and that differs whenever `text` does."""
    readable = re.sub(r"[^a-z0-9]+", "-", text.lower())[:40].strip("-")
    return f"{readable}-{digest(text.encode())}".lstrip("-")


def digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:10]


@cache
def conveyor_page(conveyor_id: str | None) -> str:
    return f"conveyors/{safe_name(conveyor_key(conveyor_id))}.html"


class ReportFolder:
    """Files are drafted aside, and moved into place in the same order once all are written."""

    def __init__(self, root: Path) -> None:
        self.root = root
        self._drafts: dict[str, Path] = {}
        self._kept: set[str] = set()

    def draft(self, name: str) -> Path:
        """Where to write the file that is to become `name`."""
        return self._drafts.setdefault(name, self.root / _DRAFTS / str(len(self._drafts)))

    def write(self, name: str, text: str) -> None:
        self.draft(name).write_text(text, encoding="utf-8")

    def copy_once(self, name: str, source: Path) -> None:
        """For a file whose name changes with its content."""
        target = self.root / name
        if target.is_file() and target.stat().st_size == source.stat().st_size:
            self._kept.add(name)
        else:
            shutil.copyfile(source, self.draft(name))

    def place_now(self, name: str) -> bool:
        """Move one draft into place. False if another program holds the old file."""
        try:
            self._drafts[name].replace(self.root / name)
        except OSError:
            return False
        finally:
            self._kept.add(name)
        return True

    def commit(self) -> None:
        listing = self.root / _LIST_OF_OWN_FILES
        before = set(listing.read_text(encoding="utf-8").split()) if listing.exists() else set()
        now = self._kept | set(self._drafts)
        # Listed first, so that a file placed by a run that is then killed is still ours to remove.
        self._list(before | now)
        for name, draft in self._drafts.items():
            if name not in self._kept:
                (self.root / name).parent.mkdir(exist_ok=True)
                draft.replace(self.root / name)
        held = {name for name in before - now if not self._remove(name)}
        self._list(now | held)

    def _remove(self, name: str) -> bool:
        with suppress(OSError):
            if _OWN_NAME.fullmatch(name):
                (self.root / name).unlink(missing_ok=True)
            return True
        return False

    def _list(self, names: set[str]) -> None:
        draft = self.root / _DRAFTS / "list"
        draft.write_text("\n".join(sorted(names)), encoding="utf-8")
        draft.replace(self.root / _LIST_OF_OWN_FILES)


@contextmanager
def replacing_report(root: Path) -> Iterator[ReportFolder]:
    """Only files that an earlier report wrote are ever removed."""
    (root / _DRAFTS).mkdir(parents=True, exist_ok=True)
    try:
        folder = ReportFolder(root)
        yield folder
        folder.commit()
    finally:
        shutil.rmtree(root / _DRAFTS, ignore_errors=True)
