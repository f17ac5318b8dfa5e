"""Driving Beltwise as a user does."""

import contextlib
import io
import shutil
import socket
import time
from dataclasses import dataclass

import duckdb

from beltwise.cli.main import main
from beltwise.site import Site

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


# What differs between two runs over the same facts: clocks, ids and the order of arrival.
_BOOKKEEPING_TABLES = {"runs", "site_info", "table_freshness"}
_BOOKKEEPING_COLUMNS = {"ingested_at", "mlflow_run_id", "mlflow_experiment_id"}


def published_results(site):
    """Every published table as sorted rows, less its bookkeeping."""
    results = {}
    with duckdb.connect(site.warehouse, read_only=True) as warehouse:
        for (table,) in warehouse.execute("show tables").fetchall():
            names = [row[0] for row in warehouse.execute(f"describe {table}").fetchall()]
            columns = ", ".join(f'"{name}"' for name in names if name not in _BOOKKEEPING_COLUMNS)
            if table not in _BOOKKEEPING_TABLES:
                rows = warehouse.execute(f"select {columns} from {table} order by all")
                results[table] = rows.fetchall()
    return results


def differing_tables(site, other):
    ours, theirs = published_results(site), published_results(other)
    return sorted(name for name in ours | theirs if ours.get(name) != theirs.get(name))


def as_of_date(site):
    return query(site, "select as_of::text as as_of from site_info")["as_of"][0]


def copy_inputs(site, folder):
    """A site with the same inbox and settings that has never been run."""
    shutil.copytree(site.inbox, folder / "inbox")
    shutil.copy(site.settings_file, folder)
    return Site(folder)


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def wait_for(condition, what, timeout_s=300, pause_s=2):
    deadline = time.monotonic() + timeout_s
    while not (value := condition()):
        assert time.monotonic() < deadline, f"Gave up waiting for {what}."
        time.sleep(pause_s)
    return value
