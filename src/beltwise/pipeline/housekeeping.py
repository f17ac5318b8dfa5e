"""Deleting what would otherwise grow for ever."""

import shutil
import time

from beltwise.site import Site

_SECONDS_PER_DAY = 86_400


def prune_old_files(site: Site) -> None:
    """Delete logs and replays older than `keep_logs_days`."""
    oldest = time.time() - site.settings.schedule.keep_logs_days * _SECONDS_PER_DAY
    for logs in (site.logs, site.airflow_home / "logs"):
        # Deepest first, so that a folder is judged after its contents.
        for path, modified in sorted((p, p.lstat().st_mtime) for p in logs.rglob("*"))[::-1]:
            if modified >= oldest:
                continue
            if path.is_symlink() or not path.is_dir():
                path.unlink(missing_ok=True)
            elif not any(path.iterdir()):
                path.rmdir()
    for replay in site.replays.glob("????-??-??"):
        if replay.stat().st_mtime < oldest:
            shutil.rmtree(replay)
