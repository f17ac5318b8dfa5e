"""Driving Beltwise as a user does."""

import contextlib
import io
from dataclasses import dataclass

import duckdb

from beltwise.cli.main import main

SMALL_MODEL = "[wear_model]\nfolds = 5\nrepeats = 2\ntrees = 50\n"


@dataclass(frozen=True)
class Outcome:
    code: int
    out: str
    err: str


def run_cli(*args):
    """Run the command in this process. A Site stands for its folder."""
    words = [str(arg.root if hasattr(arg, "inbox") else arg) for arg in args]
    out, err = io.StringIO(), io.StringIO()
    with contextlib.redirect_stdout(out), contextlib.redirect_stderr(err):
        try:
            code = main(words)
        except SystemExit as stop:
            code = stop.code
    return Outcome(code, out.getvalue(), err.getvalue())


def query(site, sql, parameters=None):
    with duckdb.connect(site.warehouse, read_only=True) as warehouse:
        return warehouse.execute(sql, parameters).df()


def write_files(folder, files):
    for name, content in files.items():
        path = folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
