"""The score step: each recording's state from its idler's past, and its fault from the labels."""

import logging
from dataclasses import replace
from datetime import date

from beltwise.errors import TrackingError
from beltwise.site import Site
from beltwise.steps.result import StepResult
from beltwise.steps.score.alarms import assess
from beltwise.steps.score.classifier import classify
from beltwise.steps.score.registry import log_to_mlflow
from beltwise.steps.vibration.history import export_history
from beltwise.warehouse.store import open_store


def run(site: Site, as_of: date) -> StepResult:
    result = assess(site, as_of)
    try:
        diagnosed = classify(site, as_of)
        if not result.skipped:
            result = replace(result, summary=f"{result.summary}; {diagnosed}")
        log_to_mlflow(site)
    except TrackingError as error:
        result = replace(result, failure=f"{error} The next run logs the idler model again.")
    except Exception as error:
        # The alarms do not rest on the classifier, and must still reach people tonight.
        logging.getLogger(__name__).exception("The idler classifier failed")
        failure = f"The idler classifier failed, and its tables are as they were: {error!r}"
        result = replace(result, skipped=False, failure=failure)
    with open_store(site) as store:
        export_history(store, site, "idler_scores", "private.all_idler_scores")
    return result
