"""Publishing: the store's and dbt's last good tables, each marked fresh or stale."""

from importlib.metadata import version

from beltwise.pipeline.freshness import freshness_by_step, latest_as_of
from beltwise.pipeline.graph import INGEST, writer_of
from beltwise.site import Site
from beltwise.tracking.location import ui_url
from beltwise.warehouse import snapshot
from beltwise.warehouse.run_log import StepRecord, record_step, step_records
from beltwise.warehouse.store import Connection, open_store, transaction


def publish(site: Site) -> None:
    """Replace warehouse.duckdb. The caller holds the site."""
    with open_store(site) as store:
        relations = snapshot.publishable(store)
        with transaction(store):
            _write_site_info(site, store)
            stale = _write_freshness(store, relations)
        snapshot.write_snapshot(site, store, relations, stale)
    snapshot.release_snapshot(site)


def publish_withdrawal(site: Site, summary: str) -> None:
    """Publish after data was withdrawn. It is logged as an ingest, so that the rest go stale."""
    now = site.now()
    with open_store(site) as store:
        as_of = latest_as_of(step_records(store)) or now.date()
        run_id = f"forget-{now:%Y%m%dT%H%M%S%f}"
        started_at = now.replace(microsecond=0)
        record_step(store, StepRecord(run_id, INGEST.name, as_of, "ok", started_at, 0.0, summary))
    publish(site)


def publish_run_log(site: Site) -> None:
    """Add to the warehouse the steps that ran after it was published."""
    with open_store(site) as store:
        runs = [relation for relation in snapshot.publishable(store) if relation.name == "runs"]
        snapshot.amend_snapshot(site, store, runs)
    snapshot.release_snapshot(site)


def _write_site_info(site: Site, store: Connection) -> None:
    settings = site.settings
    store.execute("delete from site_info")
    store.execute(
        "insert into site_info values (?, ?, ?, ?, ?, ?, ?)",
        [
            settings.name or site.root.name,
            settings.timezone,
            settings.simulated,
            latest_as_of(step_records(store)),
            site.now().replace(microsecond=0),
            version("beltwise"),
            ui_url(site),
        ],
    )


def _write_freshness(store: Connection, relations: list[snapshot.Relation]) -> dict[str, str]:
    """Fill `table_freshness`, and return why each stale table is so."""
    by_step = freshness_by_step(step_records(store))
    rows = []
    for relation in relations:
        if step := writer_of(relation.name, built_by_dbt=relation.built_by_dbt):
            write, reason = by_step[step.name].last_write, by_step[step.name].stale_reason
            written = (write.as_of, write.started_at) if write else (None, None)
            rows.append((relation.name, step.name, *written, reason is not None, reason))
    store.execute("delete from table_freshness")
    store.executemany("insert into table_freshness values (?, ?, ?, ?, ?, ?)", rows)
    return {table: reason for table, *_, reason in rows if reason}
