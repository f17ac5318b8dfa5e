"""Reading what the forecast needs from dbt's tables."""

import pandas as pd

from beltwise.site import Site
from beltwise.warehouse.store import open_store, read_sql
from beltwise_ml.life.records import SiteTables


def read_tables(site: Site) -> SiteTables | None:
    """None until the transform step has run."""
    if not site.marts.exists():
        return None
    with open_store(site) as store:

        def table(name: str) -> pd.DataFrame:
            return store.execute(f"select * from marts.{name}").df()

        return SiteTables(
            conveyors=table("conveyors"),
            belts=table("belts"),
            belt_sections=table("belt_sections"),
            thickness_readings=store.execute(read_sql("forecast/readings")).df(),
            conveyor_throughput=table("conveyor_throughput"),
            movement_log=table("movement_log"),
            movement_log_gaps=table("movement_log_gaps"),
            production_plans=table("production_plans"),
            shutdowns=table("shutdowns"),
            edge_margin_mm=site.settings.wear_rates.edge_margin_mm,
        )
