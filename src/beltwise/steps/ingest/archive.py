"""A copy of every table file, by content hash, to read again after it has left the inbox."""

import hashlib
import shutil
from pathlib import Path

from beltwise.site import Site
from beltwise.steps.ingest.inbox import InboxFile, is_unchanged


def archive_folder(site: Site) -> Path:
    return site.archive / "tables"


def keep_copy(site: Site, file: InboxFile) -> str | None:
    """Archive the file and return its hash, or None if it changed meanwhile."""
    draft = archive_folder(site) / "incoming"
    shutil.copyfile(site.inbox / file.path, draft)
    if not is_unchanged(site.inbox, file):
        draft.unlink()
        return None
    with draft.open("rb") as copy:
        content_hash = hashlib.file_digest(copy, "sha256").hexdigest()
    draft.replace(draft.with_name(content_hash))
    return content_hash
