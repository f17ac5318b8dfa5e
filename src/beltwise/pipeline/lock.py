"""One writer at a time for each site. The system frees the lock of a process that dies."""

import os
import socket
import sys
from collections.abc import Iterator
from contextlib import contextmanager

from filelock import FileLock, Timeout

from beltwise.errors import BeltwiseError
from beltwise.site import Site
from beltwise.warehouse.store import refuse_newer_store


@contextmanager
def hold_site(site: Site, purpose: str) -> Iterator[None]:
    """Hold the site, saying who has it and waiting if another process does."""
    wait_s = site.settings.schedule.lock_wait_s
    site.lock.parent.mkdir(parents=True, exist_ok=True)
    lock = FileLock(site.lock)
    try:
        lock.acquire(timeout=0)
    except Timeout:
        print(f"{_holder(site)} Waiting up to {wait_s:g} s.", file=sys.stderr, flush=True)
        try:
            lock.acquire(timeout=wait_s)
        except Timeout:
            raise BeltwiseError(f"{_holder(site)} Try again when it ends.") from None
    try:
        refuse_newer_store(Site(site.root))
        site.lock_holder.write_text(
            f"`{purpose}`, process {os.getpid()} on {socket.gethostname()}, "
            f"since {site.now():%Y-%m-%d %H:%M:%S}",
            encoding="utf-8",
        )
        # The note stays only after a crash, for `status` to show.
        try:
            yield
        except BeltwiseError:
            site.lock_holder.unlink()
            raise
        site.lock_holder.unlink()
    finally:
        lock.release()


def _holder(site: Site) -> str:
    try:
        holder = site.lock_holder.read_text(encoding="utf-8")
    except FileNotFoundError:
        holder = ""
    return f"The site is held by {holder or 'another run'}."
