"""Runs of a past date, kept apart so that they never replace newer results."""

import shutil
from datetime import date

from beltwise.site import Site
from beltwise.warehouse.published import open_published
from beltwise.warehouse.run_log import forget_runs_after
from beltwise.warehouse.store import open_store


def site_for(site: Site, as_of: date) -> Site:
    """`site` itself, or its replay if a later date is already published."""
    # Today's run is never a replay, or one mistyped year would stop every night after it.
    if as_of >= site.today() or not site.snapshot.exists():
        return site
    with open_published(site) as published:
        [(published_as_of,)] = published.execute("select as_of from site_info").fetchall()
    is_past = published_as_of is not None and as_of < published_as_of
    return Site(site.root, replay_of=as_of) if is_past else site


def start_replay(replay: Site, as_of: date) -> None:
    """Give the replay a copy of all that was ingested, some of which may have left the inbox."""
    site = Site(replay.root)
    shutil.rmtree(replay.output, ignore_errors=True)
    replay.state.mkdir(parents=True)
    # Closing the store folds its log into the file, so that the file alone is whole.
    with open_store(site):
        pass
    if site.history.exists():
        shutil.copytree(site.history, replay.history)
    draft = replay.store.with_suffix(".copying")
    shutil.copyfile(site.store, draft)
    draft.replace(replay.store)
    with open_store(replay) as store:
        forget_runs_after(store, as_of)
