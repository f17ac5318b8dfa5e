"""`beltwise run`."""

from __future__ import annotations

import argparse
from collections.abc import Collection
from datetime import date
from typing import TYPE_CHECKING

from beltwise.cli.arguments import iso_date
from beltwise.pipeline.graph import STEP_BY_NAME
from beltwise.site import Site

if TYPE_CHECKING:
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
    import uuid

    from beltwise.pipeline.replay import site_for
    from beltwise.pipeline.runner import Run, run_steps

    site = site_for(site, as_of)
    if site.replay_of:
        print(f"A later date is already published, so this run writes to {site.output}.")
    run_id = f"{site.now():%Y%m%dT%H%M%S}-{uuid.uuid4().hex[:6]}"
    records = run_steps(Run(site, as_of, run_id), steps, _print_step)
    if any(record.status == "failed" for record in records):
        return 1
    return 3 if any(record.input_problems for record in records) else 0


def _print_step(record: StepRecord) -> None:
    took = f"{record.duration_s:.1f} s"
    print(f"{record.step:<10}{record.status:<8}{took:>8}  {record.message}", flush=True)


def _step_names(text: str) -> list[str]:
    names = [name.strip().lower() for name in text.split(",")]
    for name in names:
        if name not in STEP_BY_NAME:
            raise argparse.ArgumentTypeError(
                f"{name!r} is not a step; choose from {', '.join(STEP_BY_NAME)}"
            )
    return names
