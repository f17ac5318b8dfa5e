"""`beltwise init`."""

import argparse
import csv
from pathlib import Path

from beltwise.site import Site


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("site", metavar="SITE", help="the folder to make or complete")


def run(args: argparse.Namespace) -> int:
    """Add what the folder lacks. Nothing that is there already is changed."""
    from beltwise.readers.kinds import KINDS
    from beltwise.settings.reference import commented_toml

    site = Site(Path(args.site).expanduser())
    # Outside the inbox, so that their example rows are never taken for the site's data.
    templates = site.root / "templates"
    templates.mkdir(parents=True, exist_ok=True)
    for kind in KINDS.values():
        (site.inbox / kind.name).mkdir(parents=True, exist_ok=True)
        template = templates / ("manifest.csv" if kind.name == "vibration" else f"{kind.name}.csv")
        if not template.exists():
            with template.open("w", newline="", encoding="utf-8") as file:
                rows = [(column.name, column.example) for column in kind.columns]
                csv.writer(file).writerows(zip(*rows, strict=True))
    if not site.settings_file.exists():
        site.settings_file.write_text(commented_toml(), encoding="utf-8")
    print(
        f"{site.root} is ready.\n"
        f"1. Set `timezone` in {site.settings_file}.\n"
        f"2. Put your files in the folders of {site.inbox}. {templates} shows the columns.\n"
        f"3. Run `beltwise run {args.site}`."
    )
    return 0
