"""`python -m benchmarks [TOPIC ...] [--quick] [--write]`."""

import argparse
import importlib
import inspect
import os
import platform
import re
from importlib.metadata import version
from pathlib import Path

import psutil

from benchmarks.figure import Figure

TOPICS = {
    "wear_model": "Wear model",
    "belt_life": "Belt life",
    "idler_diagnosis": "Idler diagnosis",
    "vibration": "Vibration ingest and alarms",
    "large_fleet": "A large fleet of idlers",
    "ingest": "Ingest and transform",
    "report": "Report",
    "commands": "Every command",
}
PAGE = Path(__file__).parents[1] / "docs" / "benchmarks.md"


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks")
    parser.add_argument("topics", nargs="*", metavar="TOPIC", help=", ".join(TOPICS))
    mode = parser.add_mutually_exclusive_group()
    mode.add_argument("--quick", action="store_true", help="small sizes, to try the code")
    mode.add_argument("--write", action="store_true", help="put the figures in docs/benchmarks.md")
    args = parser.parse_args()
    for topic in args.topics or TOPICS:
        module = importlib.import_module(f"benchmarks.{topic}")
        figures = module.measure(quick=args.quick)
        section = _section(topic, inspect.cleandoc(module.__doc__ or ""), figures)
        print(section, flush=True)
        if args.write:
            _write(topic, section)


def _section(topic: str, method: str, figures: list[Figure]) -> str:
    rows = "\n".join(
        f"| {f.name} | {_number(f.value)} {f.unit} | {f.data} | {f.target} | "
        f"{'' if f.met is None else 'met' if f.met else '**missed**'} |"
        for f in figures
    )
    return (
        f"## {TOPICS.get(topic, topic)}\n\n{method}\n\n"
        f"`make bench TOPICS={topic}` on {_machine()}.\n\n"
        f"| Figure | Value | Data | Target | |\n|---|--:|---|---|---|\n{rows}\n"
    )


def _number(value: float) -> str:
    return f"{value:,.0f}" if abs(value) >= 100 else f"{value:.3g}"


def _machine() -> str:
    cpu_info = Path("/proc/cpuinfo")
    named = re.search(r"model name\s*: (.+)", cpu_info.read_text()) if cpu_info.exists() else None
    return (
        f"{os.cpu_count()} cores of {named[1] if named else platform.machine()} with "
        f"{psutil.virtual_memory().total / 2**30:.0f} GiB, {platform.system()}, "
        f"Python {platform.python_version()}, DuckDB {version('duckdb')}"
    )


def _write(topic: str, section: str) -> None:
    start, end = f"<!-- {topic} -->\n", f"<!-- end of {topic} -->\n"
    before, _, rest = PAGE.read_text(encoding="utf-8").partition(start)
    PAGE.write_text(before + start + section + end + rest.partition(end)[2], encoding="utf-8")


if __name__ == "__main__":
    main()
