"""`beltwise predict`: wear rate and range for the conveyors of a register file."""

import argparse
import sys
from dataclasses import replace
from pathlib import Path

from beltwise.cli.frames import print_csv, print_table
from beltwise.errors import RefusedFile, UsageError
from beltwise.site import Site


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("site", metavar="SITE", help="the site whose model to use")
    parser.add_argument(
        "file",
        metavar="FILE",
        type=Path,
        help="conveyors, laid out like the register; it may also have a column percent_fines",
    )
    parser.add_argument(
        "--format", choices=("table", "csv"), default="table", help="csv has every column"
    )


def run(args: argparse.Namespace) -> int:
    from beltwise.readers import read_file
    from beltwise.readers.checking import describe_rejection
    from beltwise.readers.kinds import CONVEYORS, Column
    from beltwise.readers.limits import check_file_size
    from beltwise.steps.train.predictions import predict_register

    site = Site.open(args.site)
    if not args.file.is_file():
        raise UsageError(f"{args.file} is not a file.")
    check_file_size(args.file.name, args.file.stat().st_size, site.settings)
    # A conveyor on the drawing board may lack any figure, even its width.
    columns = [replace(c, required=c.name == "conveyor_id") for c in CONVEYORS.columns]
    fines = Column(
        "percent_fines", "number", "", "", aliases="fines %fines fines%", limits=(0, 100)
    )
    kind = replace(CONVEYORS, columns=(*columns, fines))
    reading = read_file(kind, args.file.name, args.file.read_bytes(), site.settings)

    predictions = predict_register(site, reading.rows.to_pandas())
    if args.format == "csv":
        print_csv(predictions, sys.stdout)
    else:
        print_table(predictions[["conveyor_id", "rate_mm_per_mt", "rate_p10", "rate_p90", "note"]])
        source = "simulated data" if site.settings.simulated else "this site's belts"
        print(f"\nMaximum wear in mm/Mt, with an 80% range, from a model of {source}.")
    for rejected in reading.rejected.to_pylist():
        print(f"beltwise: {args.file.name}: {describe_rejection(rejected)}", file=sys.stderr)
    return RefusedFile.exit_status if reading.rejected.num_rows else 0
