"""The report step: the morning report and the work list, from the published tables."""

from datetime import date

from beltwise.site import Site
from beltwise.steps.result import StepResult
from beltwise.warehouse.published import open_published, published_tables


def run(site: Site, as_of: date) -> StepResult:
    with open_published(site) as published:
        tables = published_tables(published)
    return StepResult(f"No pages yet for the {len(tables)} published tables.", skipped=True)
