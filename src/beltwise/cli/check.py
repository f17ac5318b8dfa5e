"""`beltwise check`: say how files would be read, changing nothing."""

import argparse
from pathlib import Path

from beltwise.errors import RefusedFile
from beltwise.site import Site


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("site", metavar="SITE", help="the site whose site.toml applies")
    parser.add_argument(
        "files", metavar="FILE", nargs="+", type=Path, help="a file or folder, in the inbox or not"
    )
    parser.add_argument(
        "--kind", help="such as thickness; without it, found from the folder or the headers"
    )
    parser.add_argument(
        "--rows", type=int, default=5, metavar="N", help="rows and rejections to show (default 5)"
    )


def run(args: argparse.Namespace) -> int:
    from beltwise.readers.checking import check, describe, files_named, is_signal_file, kind_named
    from beltwise.readers.signals.checking import describe_signal_file

    site = Site.open(args.site)
    kind = kind_named(args.kind) if args.kind else None
    status = 0
    for path in files_named(args.files, site):
        try:
            if kind is None and is_signal_file(path, site):
                print(describe_signal_file(path, site), end="\n\n")
                continue
            checked = check(path, site, kind)
        except RefusedFile as error:
            print(f"Refused: {error}\n")
            status = RefusedFile.exit_status
            continue
        print(describe(checked, site.settings.timezone, max(args.rows, 0)), end="\n\n")
        if checked.n_rejected:
            status = RefusedFile.exit_status
    return status
