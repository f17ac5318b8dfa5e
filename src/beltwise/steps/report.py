"""The report step: the morning report and the work list, from the published tables."""

from datetime import date

from beltwise.report.build import WORKBOOK, write_report
from beltwise.report.tables import Tables
from beltwise.report.wording import count
from beltwise.site import Site
from beltwise.steps.result import StepResult
from beltwise.warehouse.published import open_published, published_tables


def run(site: Site, as_of: date) -> StepResult:
    with open_published(site) as published:
        tables = Tables(published, has_belts="conveyors" in published_tables(published))
        report = write_report(site, tables, as_of)
    work = report.work
    n_jobs = sum(map(len, (work.changes, work.orders, work.surveys, work.inspections)))
    front_page = (site.reports / "index.html").relative_to(site.root).as_posix()
    held_open = (
        f"The pages are written, but {WORKBOOK} is open in another program and was not "
        f"replaced. Today's list is {report.workbook}."
    )
    return StepResult(
        f"Wrote {front_page} and a work list of {count(n_jobs, 'job')}.",
        failure=None if report.workbook == WORKBOOK else held_open,
    )
