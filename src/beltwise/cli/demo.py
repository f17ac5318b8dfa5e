"""`beltwise demo`."""

import argparse
import shlex
import tempfile
from datetime import date, datetime, timedelta
from pathlib import Path
from zoneinfo import ZoneInfo

from beltwise.cli.run import run_site
from beltwise.errors import UsageError
from beltwise.pipeline.graph import STEP_BY_NAME
from beltwise.site import Site

_AS_OF_FILE = Path("truth", "as_of.txt")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "site", metavar="SITE", nargs="?", default="demo", help="a new folder (default: demo)"
    )
    parser.add_argument("--seed", type=int, default=0, help="another number gives another port")
    parser.add_argument("--quick", action="store_true", help="19 conveyors and a short study")


def run(args: argparse.Namespace) -> int:
    root = Path(args.site).expanduser().resolve()
    if (root / _AS_OF_FILE).exists():
        print(f"{root} holds a simulated port already; running it again.")
    else:
        _simulate(root, args.seed, args.quick)
    site = Site.open(root)
    as_of = date.fromisoformat((root / _AS_OF_FILE).read_text(encoding="utf-8"))
    status = run_site(site, as_of, STEP_BY_NAME)
    name = shlex.quote(args.site)
    print(
        "\nAll of this is simulated. Where to look:\n"
        f"  The morning report  {site.reports / 'index.html'}\n"
        f"  The work list       {site.reports / 'work-list.xlsx'}\n"
        f'  The tables          beltwise sql {name} "from replacement_plan"\n'
        f"  Airflow and MLflow  beltwise up {name}\n"
        f"  What is true        {root / 'truth'}"
    )
    return status


def _simulate(root: Path, seed: int, quick: bool) -> None:
    from beltwise.simulate.demo import TIMEZONE, DemoSpec, write_demo

    if root.exists() and (not root.is_dir() or any(root.iterdir())):
        raise UsageError(f"{root} is in use, and simulated data must not mix with real data.")
    if seed < 0:
        raise UsageError("--seed must be 0 or more.")
    print(f"Simulating a port in {root}.", flush=True)
    today = datetime.now(ZoneInfo(TIMEZONE)).date()
    root.mkdir(parents=True, exist_ok=True)
    # Written aside, so that an interrupted demo leaves the folder empty for the next try.
    with tempfile.TemporaryDirectory(dir=root) as folder:
        draft = Path(folder)
        write_demo(draft, DemoSpec(today - timedelta(days=1), seed, quick=quick))
        (draft / _AS_OF_FILE).write_text(today.isoformat(), encoding="utf-8")
        for part in draft.iterdir():
            part.rename(root / part.name)
