"""The `train` step: the wear-rate study when its inputs have changed, and tonight's predictions."""

from datetime import date

import pandas as pd

from beltwise.errors import TrackingError
from beltwise.progress import progress
from beltwise.site import Site
from beltwise.steps.result import StepResult
from beltwise.steps.train import registry, tables
from beltwise.steps.train.predictions import export_model, prediction_rows
from beltwise.warehouse.models import fingerprint, load_model
from beltwise.warehouse.store import open_store, read_sql, transaction
from beltwise_ml.errors import DataError
from beltwise_ml.wear.predictors import CONVEYOR


def run(site: Site, as_of: date) -> StepResult:
    if not site.marts.exists():
        return _skip(site, "There are no wear rates to model: `transform` has not run.")
    with open_store(site) as store:
        belts = store.execute("from marts.wear_model_table order by belt_id").df()
        conveyors = store.execute("from marts.conveyors order by conveyor_id").df()
        stored = load_model(store, tables.MODEL_NAME)
    settings, n_conveyors = site.settings.wear_model, belts[CONVEYOR].nunique()
    if n_conveyors < settings.min_conveyors:
        return _skip(
            site,
            f"Too few conveyors to model wear: {n_conveyors} with a wear rate in mm/Mt, "
            f"and {settings.min_conveyors} are needed.",
        )

    inputs = fingerprint(
        # The warehouse sums in parallel, so the last digits of a rate can differ between nights.
        belts.map(lambda value: f"{value:.9g}" if isinstance(value, float) else value),
        settings.model_dump(exclude={"threads", "min_conveyors"}),
        site.settings.wear_rates.duty_groups,
    )
    if stored and stored.fingerprint == inputs:
        outcome = "Kept the model, as its inputs have not changed"
        predictions = prediction_rows(stored.model, stored.version, conveyors)
        with open_store(site) as store, transaction(store):
            tables.write_nightly(store, belts, predictions)
    else:
        outcome = f"Trained on {len(belts):,} belts of {n_conveyors:,} conveyors"
        try:
            _train(site, as_of, belts, conveyors, inputs)
        except DataError as error:
            return _skip(site, f"Wear cannot be modelled. {error}")

    summary = f"{outcome}; {_headline(site)}; predicted {len(conveyors):,} conveyors."
    try:
        registry.log_unless_logged(site)
    except TrackingError as error:
        return StepResult(summary, failure=f"{error} The next run will log the study again.")
    finally:
        export_model(site)
    return StepResult(summary)


def _train(
    site: Site, as_of: date, belts: pd.DataFrame, conveyors: pd.DataFrame, inputs: str
) -> None:
    from beltwise.steps.train.figures import draw_figures
    from beltwise_ml.wear.study import run_study
    from beltwise_ml.wear.validation.cross_validation import fitted_to

    with open_store(site) as store:
        example_belt = store.execute(read_sql("wear/example_belt")).df()
    settings = fitted_to(site.settings.wear_model, belts[CONVEYOR].nunique())
    with progress("testing wear models", settings.folds * settings.repeats) as advance:
        study = run_study(belts, settings, site.settings.wear_rates.duty_groups, advance)
    results = tables.study_tables(study, belts, as_of)
    results["figures"] = draw_figures(results, belts, example_belt, site.settings.simulated)
    predictions = prediction_rows(study.model, tables.UNREGISTERED, conveyors)
    with open_store(site) as store, transaction(store):
        tables.write_study(store, results, study, inputs)
        tables.write_nightly(store, belts, predictions)


def _skip(site: Site, reason: str) -> StepResult:
    with open_store(site) as store, transaction(store):
        tables.clear(store)
    export_model(site)
    return StepResult(reason, skipped=True)


def _headline(site: Site) -> str:
    with open_store(site) as store:
        [(rmse, gain)] = store.execute(
            "select rmse_mean, improvement_over_null_pct from wear_model_scores "
            "where algorithm = 'champion'"
        ).fetchall()
    versus_null = f"{abs(gain):.0f}% {'below' if gain > 0 else 'above'} that of the mean rate"
    return f"its error is {rmse:.3f} mm/Mt, {versus_null}"
