"""`beltwise backtest`."""

from __future__ import annotations

import argparse
from typing import TYPE_CHECKING

from beltwise.site import Site

if TYPE_CHECKING:
    import pandas as pd

_OUTCOMES = {
    "next_survey": "The minimum of the next survey (errors in mm)",
    "wear_out": "The wear-out date (errors in days)",
}
_ROWS = {
    ("compared", "beltwise"): "Beltwise",
    ("compared", "site_practice"): "Site practice",
    ("compared", "steepest_line"): "Steepest line",
    ("few_surveys", "beltwise"): "Beltwise, 1 to 3 surveys",
    ("many_surveys", "beltwise"): "Beltwise, 4 or more",
    ("all", "beltwise"): "Beltwise, all",
}
_LAYOUT = "  {:<26}{:>10}{:>7}{:>12}{:>9}{:>9}{:>16}"
_FEW_BELTS = 10


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("site", metavar="SITE", help="the site's folder, after `beltwise run`")


def run(args: argparse.Namespace) -> int:
    from beltwise.pipeline.freshness import latest_as_of
    from beltwise.pipeline.lock import hold_site
    from beltwise.pipeline.publishing import publish
    from beltwise.steps.forecast.backtest import run_backtest
    from beltwise.warehouse.run_log import step_records
    from beltwise.warehouse.store import open_store

    site = Site.open(args.site)
    with hold_site(site, "a backtest"):
        with open_store(site) as store:
            as_of = latest_as_of(step_records(store)) or site.today()
        result = run_backtest(site, as_of)
        publish(site)
    data = "this simulated site" if site.settings.simulated else "this site"
    dates = result.forecasts["as_of"].nunique()
    print(f"Replayed {dates} past dates of {data}, each with only what was known then.")
    for outcome, title in _OUTCOMES.items():
        print(f"\n{title}")
        _print_scores(result.scores[result.scores["outcome"] == outcome])
    print("\nThe three methods are compared on the forecasts that all of them could make.")
    print("A positive bias is too hopeful. The rows are in backtest_forecasts and backtest_scores.")
    return 0


def _print_scores(scores: pd.DataFrame) -> None:
    if scores.empty:
        print("  Nothing to score: no belt with a forecast was later surveyed near the limit.")
        return
    print(_LAYOUT.format("", "forecasts", "belts", "mean error", "median", "bias", "in 80% range"))
    for row in scores.to_dict("records"):
        digits = 2 if row["unit"] == "mm" else 0
        errors = (row[name] for name in ("mean_absolute_error", "median_absolute_error", "bias"))
        line = _LAYOUT.format(
            _ROWS[row["cases"], row["method"]],
            row["n_forecasts"],
            row["n_belts"],
            *(f"{error:.{digits}f}" for error in errors),
            f"{row['coverage_pct']:.0f}%" if row["method"] == "beltwise" else "no range",
        )
        print(line)
    if scores["n_belts"].max() < _FEW_BELTS:
        print("  So few belts give only a rough guide.")
