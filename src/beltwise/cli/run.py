"""`beltwise run`."""

import argparse
import uuid
from collections.abc import Collection
from contextlib import suppress
from datetime import date

from beltwise.cli.arguments import iso_date
from beltwise.cli.status import print_attention, step_line
from beltwise.pipeline.graph import STEP_BY_NAME
from beltwise.pipeline.replay import site_for
from beltwise.pipeline.runner import Run, run_steps
from beltwise.site import Site
from beltwise.warehouse.published import open_published
from beltwise.warehouse.run_log import StepRecord


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("site", metavar="SITE", help="the site's folder")
    parser.add_argument(
        "--as-of",
        type=iso_date,
        metavar="DATE",
        help="ignore everything dated later (default: today, in site time)",
    )
    parser.add_argument(
        "--only",
        type=_step_names,
        default=list(STEP_BY_NAME),
        metavar="STEP,...",
        help=f"run only these of: {', '.join(STEP_BY_NAME)}",
    )


def run(args: argparse.Namespace) -> int:
    site = Site.open(args.site)
    return run_site(site, args.as_of or site.today(), args.only)


def run_site(site: Site, as_of: date, steps: Collection[str]) -> int:
    """Run, print each step and the closing summary, and return the exit status."""
    site = site_for(site, as_of)
    if site.replay_of:
        print(f"A later date is already published, so this run writes to {site.output}.")
    run_id = f"{site.now():%Y%m%dT%H%M%S}-{uuid.uuid4().hex[:6]}"
    records = run_steps(Run(site, as_of, run_id), steps, _print_step)
    with open_published(site) as published:
        print_attention(published)
    if any(record.status == "failed" for record in records):
        return 1
    return 3 if any(record.input_problems for record in records) else 0


def _print_step(record: StepRecord) -> None:
    # A reader that has gone, as `head` does, must not cost the rest of the run.
    with suppress(BrokenPipeError):
        print(step_line(record.step, record.status, record.duration_s, record.message), flush=True)


def _step_names(text: str) -> list[str]:
    names = [name.strip().lower() for name in text.split(",")]
    for name in names:
        if name not in STEP_BY_NAME:
            raise argparse.ArgumentTypeError(
                f"{name!r} is not a step; choose from {', '.join(STEP_BY_NAME)}"
            )
    return names
