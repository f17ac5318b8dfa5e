"""Running the dbt project in this process, against one site."""

import hashlib
import os
import shutil
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from beltwise.errors import BeltwiseError
from beltwise.site import Site, bundled

_FAILING_ROWS_SHOWN = 10


def project_fingerprint() -> str:
    """Changes when any model, macro or description does."""
    project, digest = bundled("dbt_project"), hashlib.sha256()
    for folder in ("macros", "models"):
        for path in sorted((project / folder).rglob("*.*")):
            digest.update(path.name.encode() + path.read_bytes())
    return digest.hexdigest()


def build_draft(site: Site, *, with_unit_tests: bool = False) -> Path:
    """Build and test every model in a new database file, and return its path.

    The store must be closed. Nothing that is published or read by other steps is touched.
    """
    # The draft has the final file's name, since dbt writes that into its views.
    draft = site.state / "dbt" / "draft" / site.marts.name
    shutil.rmtree(draft.parent, ignore_errors=True)
    draft.parent.mkdir(parents=True)
    selection = [] if with_unit_tests else ["--exclude-resource-type", "unit_test"]
    with _environment(site, draft):
        problems = _invoke(["build", *selection, *_options(site)])
    if problems:
        raise BeltwiseError("\n".join([*problems, f"dbt's log is in {site.logs / 'dbt'}."]))
    return draft


def _options(site: Site) -> list[str]:
    project = str(bundled("dbt_project"))
    return [
        *("--project-dir", project, "--profiles-dir", project),
        # The package's folder may be read-only.
        *("--target-path", str(site.state / "dbt" / "target")),
        *("--log-path", str(site.logs / "dbt")),
        *("--log-level", "none", "--log-level-file", "info", "--no-use-colors"),
        *("--no-write-json", "--no-populate-cache", "--no-send-anonymous-usage-stats"),
    ]


@contextmanager
def _environment(site: Site, draft: Path) -> Iterator[None]:
    """Tell the profile its paths, and hide what is set for the machine's other dbt projects."""
    foreign = {name: os.environ.pop(name) for name in list(os.environ) if name.startswith("DBT_")}
    ours = {"BELTWISE_MARTS": str(draft), "BELTWISE_STORE": str(site.store)}
    os.environ.update(ours)
    try:
        yield
    finally:
        for name in ours:
            del os.environ[name]
        os.environ.update(foreign)


def _invoke(arguments: Sequence[str]) -> list[str]:
    """Run dbt, and return what went wrong."""
    from dbt.adapters.duckdb.connections import DuckDBConnectionManager
    from dbt.cli.main import dbtRunner

    try:
        outcome = dbtRunner().invoke(list(arguments))
        if isinstance(outcome.exception, KeyboardInterrupt):
            raise outcome.exception
        if outcome.exception is not None:
            return [f"dbt could not run: {outcome.exception}"]
        results: Any = outcome.result
        failed = [result for result in results if result.status in ("error", "fail")]
        return [_explain(result, DuckDBConnectionManager.env()) for result in failed]
    finally:
        # dbt would keep both files locked until the process ends.
        DuckDBConnectionManager.close_all_connections()  # type: ignore[no-untyped-call]


def _explain(result: Any, environment: Any) -> str:
    if result.status != "fail" or result.node.resource_type != "test":
        return f"dbt failed at {result.node.name}: {result.message}"
    rows = environment.conn.sql(result.node.compiled_code).limit(_FAILING_ROWS_SHOWN)
    return f"dbt's test {result.node.name} failed on {result.failures:,} rows:\n{rows}"
