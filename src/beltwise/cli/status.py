"""`beltwise status`, and the same summary at the end of a run."""

import argparse
from datetime import date
from itertools import groupby

from beltwise.site import Site
from beltwise.warehouse.published import open_published
from beltwise.warehouse.store import Connection

_HEADINGS = {
    "stale": "Stale tables",
    "belt": "Belts to act on",
    "survey": "Surveys due",
    "alarm": "Idlers in alarm",
    "watch": "Idlers to watch",
    "silent": "Silent sensors",
    "refused": "Files refused",
    "rejected": "Files with unreadable rows",
    "data": "Data to check",
}
_NAMES_ONLY = ("survey", "watch", "silent")
_MOST_SHOWN = 8


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("site", metavar="SITE", help="the site's folder")
    parser.add_argument("--all", action="store_true", help="list every item, not the first few")


def run(args: argparse.Namespace) -> int:
    site = Site.open(args.site)
    if site.lock_holder.exists():
        holder = site.lock_holder.read_text(encoding="utf-8")
        print(f"Still running, or stopped before it finished: {holder}.")
    if not site.snapshot.exists():
        print(f"{site.root} has not been run yet. `beltwise run` does that.")
        return 0
    with open_published(site) as published:
        _print_last_run(published)
        print_attention(published, most=None if args.all else _MOST_SHOWN)
    return 0


def step_line(step: str, status: str, duration_s: float | None, message: str) -> str:
    took = "" if duration_s is None else f"{duration_s:.1f} s"
    return f"{step:<10}{status:<8}{took:>8}  {_plain(message)}"


def print_attention(published: Connection, most: int | None = _MOST_SHOWN) -> None:
    rows = published.execute(
        "select topic, subject, message from attention order by topic, priority"
    ).fetchall()
    by_topic = {topic: list(items) for topic, items in groupby(rows, lambda row: row[0])}
    if published.execute("from site_info where simulated").fetchall():
        print("\nThese results come from simulated data.")
    if not rows:
        print("\nNothing in the data so far needs attention.")
    for topic, heading in _HEADINGS.items():
        if items := by_topic.get(topic):
            print(f"\n{heading} ({len(items)})")
            _print_items(items, most, names_only=topic in _NAMES_ONLY)


def _print_items(items: list[tuple[str, ...]], most: int | None, *, names_only: bool) -> None:
    shown = items[:most]
    if names_only:
        print("  " + _plain(", ".join(subject for _, subject, _ in shown)))
    else:
        for _, subject, message in shown:
            print(
                "  " + _plain(message if message.startswith(subject) else f"{subject}: {message}")
            )
    if len(shown) < len(items):
        print(f"  and {len(items) - len(shown)} more; `beltwise status --all` lists them")


def _print_last_run(published: Connection) -> None:
    [(name, as_of, published_at)] = published.execute(
        "select name, as_of, published_at from site_info"
    ).fetchall()
    print(
        f"{_plain(name)}: as of {as_of or 'no date yet'}, published {published_at:%Y-%m-%d %H:%M}."
    )
    # One day's grace, since this machine's date may not be the site's.
    if as_of and (age_days := (date.today() - as_of).days) > 1:
        print(f"These results are {age_days} days old.")
    latest = published.execute(
        "select step, status, duration_s, concat_ws(' ', summary, error) from runs "
        "where sequence_number in (select max(sequence_number) from runs group by step) "
        "order by sequence_number"
    ).fetchall()
    for row in latest:
        print(step_line(*row))


def _plain(text: str) -> str:
    """Keep text from users' files from moving the cursor or colouring the terminal."""
    return "".join(letter if letter.isprintable() else " " for letter in text)
