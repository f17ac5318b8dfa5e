"""Withdrawing a file's data, and taking that back."""

import difflib
import os
from pathlib import Path

from beltwise.errors import UsageError
from beltwise.site import Site
from beltwise.steps.ingest.arrivals import enter_arrivals
from beltwise.steps.ingest.findings import record_findings
from beltwise.steps.ingest.supersession import reconcile
from beltwise.warehouse import ledger
from beltwise.warehouse.ledger import FileVersion
from beltwise.warehouse.store import Connection, open_store, transaction


def inbox_name(site: Site, given: str) -> str:
    """The path from the inbox down, whether given so or from the site or the working folder."""
    # Only the folders above the inbox are resolved, since those inside may link elsewhere.
    path = Path(os.path.normpath(Path(given).expanduser().absolute()))
    for folder in path.parents:
        if folder.resolve() == site.inbox.resolve():
            return path.relative_to(folder).as_posix()
    return Path(given).as_posix().removeprefix("inbox/")


def forget_file(site: Site, name: str, *, latest_only: bool = False) -> list[FileVersion]:
    """Withdraw the versions that go by `name`, and return them as they were."""
    with open_store(site) as store:
        # So that a file can be forgotten before any run has read it.
        enter_arrivals(site, store)
        versions = [v for v in _versions_named(store, name) if v.status != "forgotten"]
        versions = versions[-1:] if latest_only else versions
        _change_status(store, versions, "forgotten")
    return versions


def restore_file(site: Site, name: str) -> list[FileVersion]:
    """Have the next run read the forgotten versions of `name` again, from the archive."""
    with open_store(site) as store:
        versions = [v for v in _versions_named(store, name) if v.status == "forgotten"]
        _change_status(store, versions, "waiting")
    return versions


def _change_status(store: Connection, versions: list[FileVersion], status: str) -> None:
    with transaction(store):
        ledger.delete_contents(store, versions)
        ledger.save_versions(store, [version.unread(status) for version in versions])
    reconcile(store)
    record_findings(store)


def _versions_named(store: Connection, name: str) -> list[FileVersion]:
    versions = ledger.file_versions(store)
    paths = {version.path for version in versions}
    matches = {name} & paths or {path for path in paths if path.endswith(f"/{name}")}
    # It may have been renamed since.
    matches = matches or {version.path for version in versions if version.first_path == name}
    if len(matches) > 1:
        raise UsageError(f"{name} could be any of {', '.join(sorted(matches))}. Give its folder.")
    if not matches:
        raise UsageError(_explain_unknown(store, name, paths))
    return [version for version in versions if version.path in matches]


def _explain_unknown(store: Connection, name: str, paths: set[str]) -> str:
    originals = store.execute(
        "select files.path from raw.inbox join raw.files using (kind, content_hash) "
        "where ends_with('/' || inbox.path, '/' || ?)",
        [name],
    ).fetchall()
    if originals:
        return f"{name} is a copy and adds nothing. To withdraw the data, forget {originals[0][0]}."
    nearest = difflib.get_close_matches(name, sorted(paths), n=1)
    hint = f"Did you mean {nearest[0]}?" if nearest else "The table ingested_files lists them."
    return f"No file named {name} has been ingested. {hint}"
