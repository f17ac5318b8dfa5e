"""The forecast step: each belt's life, and the plan for its replacement."""

from datetime import date

import pandas as pd

from beltwise.progress import progress
from beltwise.site import Site
from beltwise.steps.forecast.inputs import read_tables
from beltwise.steps.result import StepResult
from beltwise.warehouse.issues import replace_issues
from beltwise.warehouse.store import (
    Connection,
    append_rows,
    open_store,
    read_sql,
    replace_rows,
    transaction,
)
from beltwise_ml.life.changes import with_changes
from beltwise_ml.life.nightly import NightlyForecast, forecast_site

_NO_FORECAST = NightlyForecast(*[pd.DataFrame()] * 4)


def run(site: Site, as_of: date) -> StepResult:
    tables = read_tables(site)
    if tables is None:
        return _skip(site, as_of, "The transform step has not run yet.")
    belts = tables.belts
    in_service = int((belts["in_service"] & (belts["install_date"] <= pd.Timestamp(as_of))).sum())
    if not in_service:
        return _skip(
            site, as_of, "No belt is in service. Add surveys, or list belts in inbox/belts."
        )
    with progress("forecasting belts", in_service) as advance:
        night = forecast_site(tables, as_of, site.settings.forecast, advance)
    _write(site, as_of, night)
    return StepResult(
        f"Forecast {in_service:,} belt{'s' * (in_service > 1)}; "
        f"{night.belts['needs_attention'].sum():,} to look at."
    )


def _skip(site: Site, as_of: date, reason: str) -> StepResult:
    _write(site, as_of, _NO_FORECAST)
    return StepResult(reason, skipped=True)


def _write(site: Site, as_of: date, night: NightlyForecast) -> None:
    with open_store(site) as store, transaction(store):
        for table in ("belt_forecasts", "replacement_plan"):
            replace_rows(store, table, _columns_for(store, table, night.belts))
        replace_rows(store, "belt_forecast_curves", night.curves)
        replace_rows(store, "belt_forecast_parameters", night.parameters)
        replace_issues(store, "forecast", night.findings)
        _add_to_history(store, as_of, night.belts)


def _add_to_history(store: Connection, as_of: date, belts: pd.DataFrame) -> None:
    # Later nights are there only in the copy that a run for a past date works on.
    store.execute("delete from belt_forecast_history where as_of >= ?", [as_of])
    if len(belts):
        previous = store.execute(read_sql("forecast/previous")).df()
        rows = _columns_for(store, "belt_forecast_history", with_changes(belts, previous))
        append_rows(store, "belt_forecast_history", rows)


def _columns_for(store: Connection, table: str, rows: pd.DataFrame) -> pd.DataFrame:
    return rows.filter(store.table(table).columns)
