"""The backtest of a site: its tables in, its scores out."""

from datetime import date

from beltwise.errors import BeltwiseError
from beltwise.progress import progress
from beltwise.site import Site
from beltwise.steps.forecast.inputs import read_tables
from beltwise.warehouse.store import open_store, replace_rows, transaction
from beltwise_ml.errors import DataError
from beltwise_ml.life.backtest import Backtest, backtest


def run_backtest(site: Site, as_of: date) -> Backtest:
    """Replay the history up to `as_of` and store the result. The caller holds the site."""
    tables = read_tables(site)
    if tables is None:
        raise BeltwiseError(f"{site.root} has no belt history yet. Run `beltwise run` first.")
    try:
        with progress("replaying dates", site.settings.forecast.backtest_dates) as advance:
            result = backtest(tables, as_of, site.settings.forecast, advance)
    except DataError as error:
        raise BeltwiseError(str(error)) from error
    with open_store(site) as store, transaction(store):
        replace_rows(store, "backtest_forecasts", result.forecasts)
        replace_rows(store, "backtest_scores", result.scores)
    return result
