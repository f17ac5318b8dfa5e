"""Parsing the command line, and turning errors into messages and exit statuses."""

import argparse
import atexit
import gc
import importlib
import io
import sys
from collections.abc import Sequence

from beltwise.errors import BeltwiseError

COMMANDS = {
    "demo": "Simulate a port, run it, and say where to look.",
    "init": "Make a site's folder, a commented site.toml and input templates.",
    "run": "The nightly job: from the inbox to the warehouse and the report.",
    "status": "The last run, what is due, what is in alarm and which files were refused.",
    "sql": "Query the warehouse; a table, CSV or Parquet out.",
    "check": "Say how files would be read, changing nothing.",
    "forget": "Withdraw a file's data.",
    "predict": "Wear rate and range for the conveyors of a register file.",
    "evaluate": "Compare regression models on any table, holding out whole groups.",
    "backtest": "Replay the site's history and score the forecasts.",
    "up": "Airflow, the MLflow UI and the report, on this machine, until Ctrl-C.",
}
_EXIT_STATUSES = (
    "Exit status: 0 done; 1 a step failed; 2 wrong usage or settings; "
    "3 done, but a file was refused or rows could not be read."
)


def build_parser(wanted: str | None) -> argparse.ArgumentParser:
    """The parser, importing only the `wanted` command so that each starts quickly."""
    parser = argparse.ArgumentParser(
        prog="beltwise",
        description="Which belt to change at which shutdown, when to order it, "
        "and which idlers to walk to.",
        epilog=_EXIT_STATUSES,
    )
    parser.add_argument("--version", action="store_true", help="show the release")
    commands = parser.add_subparsers(dest="command", metavar="COMMAND")
    for name, purpose in COMMANDS.items():
        command = commands.add_parser(name, help=purpose, description=purpose)
        if name == wanted:
            module = importlib.import_module(f"beltwise.cli.{name}")
            module.add_arguments(command)
            command.set_defaults(run=module.run)
    return parser


def main(argv: Sequence[str] | None = None) -> int:
    # dbt, MLflow and pandas make millions of lasting objects, which are not worth sweeping often,
    # nor on the way out.
    gc.set_threshold(50_000)
    atexit.register(gc.freeze)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    words = list(sys.argv[1:] if argv is None else argv)
    parser = build_parser(words[0] if words else None)
    args = parser.parse_args(words)
    if args.version:
        from importlib.metadata import version

        print(f"beltwise {version('beltwise')}")
        return 0
    if args.command is None:
        parser.print_help(sys.stderr)
        return 2
    try:
        return int(args.run(args))
    except BeltwiseError as error:
        print(f"beltwise: {error}", file=sys.stderr)
        return error.exit_status
    except BrokenPipeError:
        return 0
    except OSError as error:
        print(f"beltwise: {error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        print("beltwise: stopped. What was published before still stands.", file=sys.stderr)
        return 130
