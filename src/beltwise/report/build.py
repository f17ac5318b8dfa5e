"""Writing the whole report."""

from dataclasses import dataclass
from datetime import date

from beltwise.report.changes import IdlerMemory, find_changes
from beltwise.report.folder import ReportFolder, replacing_report
from beltwise.report.jobs import WorkList
from beltwise.report.overview import Overview, read_overview
from beltwise.report.pages import write_pages
from beltwise.report.render import Pages
from beltwise.report.tables import Tables
from beltwise.report.workbook import write_workbook
from beltwise.site import Site

WORKBOOK = "work-list.xlsx"


@dataclass(frozen=True)
class WrittenReport:
    work: WorkList
    workbook: str
    """Another name than WORKBOOK when that file was open in Excel."""


def write_report(site: Site, tables: Tables, as_of: date) -> WrittenReport:
    overview = read_overview(tables, as_of, site.settings)
    memory = IdlerMemory(site.state / "reported-idlers.json", overview.as_of)
    changes = find_changes(tables.query("belts/moves"), overview.idlers, memory)
    with replacing_report(site.reports) as folder:
        workbook = _place_workbook(folder, overview)
        write_pages(Pages(folder, overview, workbook), tables, overview, changes)
    if not overview.trust.idlers.is_stale:
        memory.save(overview.idlers)
    return WrittenReport(overview.work, workbook)


def _place_workbook(folder: ReportFolder, overview: Overview) -> str:
    write_workbook(folder.draft(WORKBOOK), overview)
    if folder.place_now(WORKBOOK):
        return WORKBOOK
    spare = f"work-list-{overview.site['published_at']:%Y%m%d-%H%M%S}.xlsx"
    folder.draft(WORKBOOK).replace(folder.draft(spare))
    return spare
