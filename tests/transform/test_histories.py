"""Any sequence of runs ends in the same tables as one run over the same facts.

Each conveyor lives through a random history of its own, so that two builds try them all.
"""

import random
from datetime import date, timedelta

import pytest

from beltwise.site import Site
from beltwise.steps.ingest.forgetting import forget_file
from tests.ingest.support import MOVEMENTS, POSITIONS_MM, THICKNESS, Nights, csv, movement
from tests.support import differing_tables, query, run_cli

N_CONVEYORS, N_NIGHTS, DAYS_A_NIGHT = 30, 6, 8
START = date(2024, 1, 1)


class History:
    """The facts of one conveyor, and the files that people send as those grow and are put right."""

    def __init__(self, conveyor, nights):
        self.conveyor, self.nights, self.rng = conveyor, nights, random.Random(conveyor)
        self.has_ids = self.rng.random() < 0.5
        self.tonnes, self.belts = {}, []
        self.names = {splice: f"thickness/{conveyor} {splice}.csv" for splice in "AB"}

    def live_through(self, night):
        first = START + timedelta(night * DAYS_A_NIGHT)
        self._send_movements(night, first)
        if not self.belts or self.rng.random() < 0.15:
            self.belts.append({"installed": first + timedelta(1), "A": {}, "B": {}})
        belt = self.belts[-1]
        for splice in "AB":
            self._correct(belt[splice], self.rng.choice(["nothing", "cell", "date"]))
            belt[splice][first + timedelta(4)] = [self.rng.randint(90, 180) / 10 for _ in range(10)]
        if self.rng.random() < 0.3:
            belt["installed"] += timedelta(-1 if belt["installed"].toordinal() % 2 else 1)
        for splice in "AB":
            self._send_workbook(belt, splice, night)

    def _send_movements(self, night, first):
        days = [first + timedelta(n) for n in range(DAYS_A_NIGHT)]
        resent = list(self.tonnes)[::-1][: self.rng.choice([0, 3, 100])]
        for day in days + self.rng.sample(resent, len(resent) // 3):
            self.tonnes[day] = self.rng.randint(5000, 50_000)
        name = self.rng.choice(["latest", f"night {night}"])
        self.nights.drop({f"movements/{self.conveyor} {name}.csv": self.log(resent + days)})

    def _correct(self, surveys, what):
        if surveys and what != "nothing":
            day = self.rng.choice(list(surveys))
            if what == "cell":
                surveys[day][self.rng.randrange(10)] += 0.5
            elif day.toordinal() % DAYS_A_NIGHT == (START.toordinal() + 4) % DAYS_A_NIGHT:
                surveys[day + timedelta(1)] = surveys.pop(day)

    def _send_workbook(self, belt, splice, night):
        old = self.nights.site.inbox / self.names[splice]
        new_name = f"thickness/{self.conveyor} {splice} v{night}.csv"
        habit = self.rng.choice(["save over", "save as", "save as and delete", "keep a copy"])
        if habit == "keep a copy" and old.exists():
            self.nights.drop({f"thickness/old/{night} {old.name}": old.read_bytes()})
        if habit == "save as and delete":
            old.unlink(missing_ok=True)
        if habit.startswith("save as"):
            self.names[splice] = new_name
        self.nights.drop({self.names[splice]: self.workbook(belt, splice)})

    def log(self, days):
        rows = [
            movement(
                day,
                self.tonnes[day],
                (self.has_ids and f"{self.conveyor}-{day}") or None,
                self.conveyor,
            )
            for day in sorted(days)
        ]
        return csv(MOVEMENTS, *rows)

    def workbook(self, belt, splice):
        rows = [
            (self.conveyor, belt["installed"], day, None, *reading)
            for day, readings in belt[splice].items()
            for reading in zip(POSITIONS_MM, readings, strict=True)
        ]
        return csv(THICKNESS, *rows)

    def clean_files(self):
        workbooks = {
            f"thickness/{self.conveyor} {n} {splice}.csv": self.workbook(belt, splice)
            for n, belt in enumerate(self.belts)
            for splice in "AB"
        }
        return {f"movements/{self.conveyor}.csv": self.log(self.tonnes), **workbooks}


@pytest.fixture(scope="module")
def sites(make_site):
    conveyors = [f"CV{n}" for n in range(N_CONVEYORS)]
    register = {
        "conveyors/a.csv": csv("conveyor_id,belt_width_mm", *((c, 1800) for c in conveyors))
    }
    nights = Nights(make_site())
    histories = [History(conveyor, nights) for conveyor in conveyors]
    for night in range(N_NIGHTS):
        for history in histories:
            history.live_through(night)
        if night == 2:
            nights.drop({"movements/wrong.csv": csv(MOVEMENTS, movement(START, 9999, route="CV1"))})
        nights.run(register if night == 3 else {})
    forget_file(Site(nights.site.root), "movements/wrong.csv")
    facts = {name: text for history in histories for name, text in history.clean_files().items()}
    both = nights.site, make_site(register | facts)
    for site in both:
        assert run_cli("run", site, "--only", "ingest,transform").code == 0
    return both


def test_the_results_are_the_same_to_the_bit(sites):
    assert len(query(sites[0], "from wear_model_table")) >= N_CONVEYORS / 2
    naming_files = {"data_issues", "ingested_files", "thickness_readings"}
    assert set(differing_tables(*sites)) <= naming_files


def test_the_same_readings_stand_in_the_same_sections(sites):
    sections = (
        "select belt_id, list((test_date, position_mm, thickness_mm) order by test_date, "
        "position_mm)::text from thickness_readings group by belt_id, section order by all"
    )
    after_many_runs, after_one = (query(site, sections).to_numpy().tolist() for site in sites)
    assert after_many_runs == after_one
