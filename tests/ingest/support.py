"""Small input files, and a site whose inbox changes from night to night."""

import os
from datetime import date

from beltwise.site import Site
from beltwise.steps import ingest
from beltwise.warehouse.store import open_store
from tests.support import write_files

AS_OF = date(2026, 1, 1)
MOVEMENTS = "movement_id,start_time,end_time,tonnes,equipment_ids"
THICKNESS = "conveyor_id,install_date,test_date,section,position_mm,thickness_mm"
POSITIONS_MM = range(450, 1400, 100)


def csv(header, *rows):
    lines = [",".join(_field(value) for value in row) for row in rows]
    return "\n".join([header, *lines, ""])


def _field(value):
    return "" if value is None else f'"{value}"' if "," in str(value) else str(value)


def movement(day, tonnes=8000, movement_id=None, route="CV1", hour=2):
    return movement_id, f"{day} {hour:02}:00", f"{day} {hour + 4:02}:00", tonnes, route


def survey(test_date, worn_mm, conveyor="CV1", installed="2024-01-01", section=None, cells=None):
    """A trough that is `worn_mm` deep in the middle. `cells` overrides single positions."""
    profile = {p: round(18 - worn_mm * (1 - abs(p - 850) / 1000), 2) for p in POSITIONS_MM}
    readings = profile | (cells or {})
    return [(conveyor, installed, test_date, section, *reading) for reading in readings.items()]


def surveys(*each):
    return csv(THICKNESS, *(row for one in each for row in one))


class Nights:
    """Each file dropped is a minute newer than the last."""

    def __init__(self, site):
        self.site, self._clock = site, 1_700_000_000

    def drop(self, files):
        for name, content in files.items():
            write_files(self.site.inbox, {name: content})
            self._clock += 60
            os.utime(self.site.inbox / name, (self._clock, self._clock))

    def run(self, files=None):
        self.drop(files or {})
        result = ingest.run(Site(self.site.root), AS_OF)
        assert result.failure is None
        return result

    def rows(self, sql):
        with open_store(self.site) as store:
            return store.execute(sql).fetchall()

    def values(self, sql):
        return [row[0] for row in self.rows(sql)]

    def standing(self, kind, column):
        return self.values(f"select {column} from raw.{kind} where superseded is null order by all")

    def statuses(self):
        return self.rows("select file, status from ingested_files order by file")
