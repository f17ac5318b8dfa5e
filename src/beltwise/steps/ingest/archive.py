"""A copy of every table file, by content hash, to read again after it has left the inbox."""

import hashlib
import shutil
import threading
from pathlib import Path

from beltwise.site import Site
from beltwise.steps.ingest.inbox import InboxFile, is_unchanged


def archive_folder(site: Site) -> Path:
    return site.archive / "tables"


def archived_hashes(site: Site) -> set[str]:
    """What the archive holds, once cleared of the drafts of a run that was killed."""
    archive_folder(site).mkdir(parents=True, exist_ok=True)
    for draft in archive_folder(site).glob("incoming-*"):
        draft.unlink()
    return {copy.name for copy in archive_folder(site).iterdir()}


def keep_copy(site: Site, file: InboxFile) -> str | None:
    """Archive the file and return its hash, or None if it changed meanwhile."""
    draft = archive_folder(site) / f"incoming-{threading.get_ident()}"
    shutil.copyfile(site.inbox / file.path, draft)
    if not is_unchanged(site.inbox, file):
        draft.unlink()
        return None
    with draft.open("rb") as copy:
        content_hash = hashlib.file_digest(copy, "sha256").hexdigest()
    draft.replace(draft.with_name(content_hash))
    return content_hash
