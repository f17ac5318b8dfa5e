"""`beltwise forget`: withdraw a file's data."""

import argparse

from beltwise.errors import UsageError
from beltwise.site import Site


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("site", metavar="SITE")
    parser.add_argument("file", metavar="FILE", help="its path, which need no longer exist")
    choice = parser.add_mutually_exclusive_group()
    choice.add_argument(
        "--latest",
        action="store_true",
        help="only the newest version of a file that was saved over (default: every version)",
    )
    choice.add_argument("--undo", action="store_true", help="bring back what was forgotten")


def run(args: argparse.Namespace) -> int:
    from beltwise.pipeline.lock import hold_site
    from beltwise.pipeline.publishing import publish_withdrawal
    from beltwise.steps.ingest.forgetting import inbox_name

    site = Site.open(args.site)
    name = inbox_name(site, args.file)
    with hold_site(site, "forget"):
        is_batch = name.partition("/")[0] == "vibration"
        outcome = _forget_batch(site, name, args) if is_batch else _forget_table(site, name, args)
        publish_withdrawal(site, outcome)
    print(f"{outcome}\nRates, forecasts and alarms are stale until the next `beltwise run`.")
    return 0


def _forget_table(site: Site, name: str, args: argparse.Namespace) -> str:
    from beltwise.steps.ingest.forgetting import forget_file, restore_file

    if args.undo:
        return _restored(name, bool(restore_file(site, name)))
    versions = forget_file(site, name, latest_only=args.latest)
    if not versions:
        return f"{name} was already forgotten."
    rows = sum(version.rows_read for version in versions)
    extent = f" in {len(versions)} versions" if len(versions) > 1 else ""
    return f"Forgot {versions[-1].path}: {rows:,} rows{extent}. --undo brings them back."


def _forget_batch(site: Site, name: str, args: argparse.Namespace) -> str:
    from beltwise.steps.vibration import forget_batch, restore_batch

    if args.latest:
        raise UsageError("--latest is for tables, not for vibration batches.")
    if args.undo:
        return _restored(name, restore_batch(site, name))
    return f"Forgot {name}: {forget_batch(site, name):,} recordings."


def _restored(name: str, was_forgotten: bool) -> str:
    return f"{name} will be read again." if was_forgotten else f"{name} was not forgotten."
