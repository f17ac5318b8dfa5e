"""The transform step: throughput and wear rates, built by dbt from the `raw` schema."""

import hashlib
import re
from datetime import date
from pathlib import Path

import pyarrow as pa

from beltwise import dbt_runner
from beltwise.settings.wear_rates import WearRateSettings
from beltwise.site import Site
from beltwise.steps.ingest.supersession import reconcile
from beltwise.steps.result import StepResult
from beltwise.warehouse.issues import replace_issues
from beltwise.warehouse.store import (
    Connection,
    connect,
    open_store,
    read_sql,
    replace_rows,
    transaction,
)


def run(site: Site, as_of: date) -> StepResult:
    with open_store(site) as store:
        # An ingest that was killed may have loaded files without marking what they replace.
        reconcile(store)
        write_settings(store, site.settings.wear_rates, as_of)
        fingerprint = _fingerprint(store, site.settings.wear_rates)
        is_current = site.marts.exists() and _built_from(store) == fingerprint
    if not is_current:
        _release(dbt_runner.build_draft(site), fingerprint, site)
    with open_store(site) as store:
        _copy_findings(store)
        return _result(store, is_current)


def write_settings(store: Connection, settings: WearRateSettings, as_of: date) -> None:
    words = "|".join(re.escape(word) for word in settings.fines_products)
    row = settings.model_dump(exclude={"fines_products", "duty_groups"}) | {
        "as_of": as_of,
        "fines_pattern": rf"(^|\PL)({words})(\PL|$)" if words else r"\b\B",
    }
    groups = [{"duty": duty, "duty_group": group} for duty, group in settings.duty_groups.items()]
    with transaction(store):
        replace_rows(store, "raw.transform_settings", pa.Table.from_pylist([row]))
        replace_rows(store, "raw.duty_groups", pa.Table.from_pylist(groups))


def _fingerprint(store: Connection, settings: WearRateSettings) -> str:
    """Changes whenever the build could come out differently."""
    inputs = store.execute(read_sql("transform/inputs")).fetchall()
    parts = (dbt_runner.project_fingerprint(), settings.model_dump_json(), inputs)
    return hashlib.sha256(repr(parts).encode()).hexdigest()


def _built_from(store: Connection) -> str:
    [(fingerprint,)] = store.execute("select fingerprint from marts.work.built_from").fetchall()
    return str(fingerprint)


def _release(draft: Path, fingerprint: str, site: Site) -> None:
    # Kept inside the file, the fingerprint cannot outlive or lag the tables that it stands for.
    with connect(draft) as marts:
        marts.execute("create table work.built_from as select ? as fingerprint", [fingerprint])
        marts.execute("checkpoint")
    draft.replace(site.marts)


def _copy_findings(store: Connection) -> None:
    findings = store.sql(read_sql("transform/findings")).to_arrow_table()
    with transaction(store):
        replace_issues(store, "transform", findings)
        store.execute("delete from private.excluded_rows")
        store.execute(
            "insert into private.excluded_rows "
            "select file_id, rows_excluded from marts.work.excluded_rows"
        )


def _result(store: Connection, is_current: bool) -> StepResult:
    [(conveyors, belts, rated, misread)] = store.execute(read_sql("transform/summary")).fetchall()
    if conveyors == 0:
        return StepResult("no conveyor register in inbox/conveyors", skipped=True)
    summary = f"conveyors: {conveyors:,}; belts: {belts:,}, of which {rated:,} with a wear rate"
    return StepResult(summary + " (unchanged)" * is_current, input_problems=misread)
