"""What the pages and the workbook all start from."""

from dataclasses import dataclass
from datetime import date

from beltwise.report.jobs import WorkList, plan_work
from beltwise.report.tables import Row, Tables
from beltwise.report.trust import Trust, assess_trust
from beltwise.settings import Settings


@dataclass(frozen=True)
class Overview:
    site: Row
    as_of: date
    conveyors: list[Row]
    """Each belt in service, most urgent first, then each conveyor that has none."""
    idlers: list[Row]
    """In walking order."""
    work: WorkList
    trust: Trust


def read_overview(tables: Tables, as_of: date, settings: Settings) -> Overview:
    [site] = tables.whole("site_info")
    # A report written alone describes the day of the tables, whatever day it is asked for.
    as_of = site["as_of"] or as_of
    conveyors, idlers = tables.query("belts/in_service"), tables.query("idlers")
    belts = [conveyor for conveyor in conveyors if conveyor["belt_id"]]
    return Overview(
        site,
        as_of,
        conveyors,
        idlers,
        plan_work(belts, idlers, as_of),
        assess_trust(tables, conveyors, idlers, as_of, settings),
    )
