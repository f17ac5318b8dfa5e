"""Each case is a run of files, and the surveys that stand afterwards."""

from datetime import date, timedelta

import pytest

from beltwise.steps.ingest.lineage import trace_lineage
from beltwise.steps.ingest.resemblance import Survey

DAY_ZERO = date(2024, 1, 1)
FLAT = "flat"


def sheet(readings, name=None, installed=0, conveyor="CV1", section=None):
    """`readings` maps a day to a word. Words differ in every reading, and a `*` changes one."""
    return readings, name, installed, conveyor, section


def trace(*files):
    """A file named `A>B` arrived as A and was renamed B."""
    surveys = []
    for file_id, (names, *sheets) in enumerate(files):
        first, last = (f"thickness/{names.split('>')[end]}" for end in (0, -1))
        for readings, name, installed, conveyor, section in sheets:
            for day, word in readings.items():
                hashes = [hash((word.rstrip("*"), n, n < word.count("*"))) for n in range(20)]
                belt = conveyor, DAY_ZERO + timedelta(installed), DAY_ZERO + timedelta(day)
                survey = Survey(
                    file_id, 0, first, last, name, *belt, section, 1, word == FLAT, hashes
                )
                surveys.append((survey, word))
    trace_lineage([survey for survey, _ in surveys])
    standing = {}
    for survey, word in surveys:
        if not survey.superseded:
            key = survey.conveyor_key, (survey.install_date - DAY_ZERO).days, survey.section
            standing.setdefault(key, []).append(f"{(survey.test_date - DAY_ZERO).days}{word}")
    return {" ".join(map(str, key)): " ".join(words) for key, words in standing.items()}


THREE = {10: "a", 20: "b", 30: "c"}
CORRECTIONS = {
    "a new survey": (sheet({**THREE, 40: "d"}), {"CV1 0 A": "10a 20b 30c 40d"}),
    "a corrected cell": (sheet({**THREE, 20: "b*"}), {"CV1 0 A": "10a 20b* 30c"}),
    "a retyped survey": (sheet({**THREE, 20: "x"}), {"CV1 0 A": "10a 20x 30c"}),
    "a corrected date": (sheet({10: "a", 25: "b", 30: "c"}), {"CV1 0 A": "10a 25b 30c"}),
    "a date and a cell": (sheet({10: "a", 25: "b*", 30: "c"}), {"CV1 0 A": "10a 25b* 30c"}),
    "every date": (sheet({11: "a", 21: "b", 31: "c"}), {"CV1 0 A": "11a 21b 31c"}),
    "the install date": (sheet(THREE, installed=5), {"CV1 5 A": "10a 20b 30c"}),
}


@pytest.mark.parametrize("name", ["A", "B"])
@pytest.mark.parametrize("case", CORRECTIONS)
def test_a_workbook_sent_again_under_any_name_leaves_no_ghost(case, name):
    resent, expected = CORRECTIONS[case]
    assert trace(("A", sheet(THREE)), (name, resent)) == expected


SAVED_OVER = {
    "a survey deleted": (sheet({20: "b", 30: "c"}), {"CV1 0 A": "20b 30c"}),
    "all values": (sheet({10: "x", 20: "y", 30: "z"}), {"CV1 0 A": "10x 20y 30z"}),
    "the conveyor": (sheet(THREE, conveyor="CV2"), {"CV2 0 A": "10a 20b 30c"}),
    "only the next survey": (sheet({40: "d"}), {"CV1 0 A": "10a 20b 30c 40d"}),
    "the latest two surveys": (sheet({30: "c", 40: "d"}), {"CV1 0 A": "10a 20b 30c 40d"}),
    "the sheet's name": (sheet({**THREE, 40: "d"}, "S"), {"CV1 0 A": "10a 20b 30c 40d"}),
    "the next belt": (
        sheet({50: "x"}, installed=40),
        {"CV1 0 A": "10a 20b 30c", "CV1 40 A": "50x"},
    ),
    "the next belt, wearing alike": (
        sheet({50: "a", 60: "b", 70: "c"}, installed=40),
        {"CV1 0 A": "10a 20b 30c", "CV1 40 A": "50a 60b 70c"},
    ),
    "the next belt, surveyed on changeout day": (
        sheet({30: FLAT}, installed=30),
        {"CV1 0 A": "10a 20b 30c", "CV1 30 A": "30flat"},
    ),
    "another conveyor": (
        sheet({10: "x"}, conveyor="CV2"),
        {"CV1 0 A": "10a 20b 30c", "CV2 0 A": "10x"},
    ),
}


@pytest.mark.parametrize("case", SAVED_OVER)
def test_a_workbook_saved_over(case):
    resent, expected = SAVED_OVER[case]
    assert trace(("A", sheet(THREE)), ("A", resent)) == expected


@pytest.mark.parametrize(
    "other",
    [
        {10: "x", 20: "y", 30: "z"},
        {10: "a", 20: "y", 30: "z"},
        {10: "a*", 20: "b*", 30: "c*"},
        {20: "b*"},
    ],
)
def test_a_second_splice_stays_a_second_section(other):
    standing = trace(("A", sheet(THREE)), ("B", sheet(other)))
    assert list(standing) == ["CV1 0 A", "CV1 0 B"]
    assert standing["CV1 0 A"] == "10a 20b 30c"


def test_splices_of_a_new_belt_are_not_joined_by_reading_alike():
    files = [("A", sheet({0: FLAT, 10: "a"})), ("B", sheet({0: FLAT, 20: "x"}))]
    assert list(trace(*files)) == ["CV1 0 A", "CV1 0 B"]


def test_an_extract_of_one_survey_leaves_the_others():
    assert trace(("A", sheet(THREE)), ("B", sheet({20: "b"}))) == {"CV1 0 A": "10a 30c 20b"}


@pytest.mark.parametrize("name", ["A", "B"])
def test_one_survey_that_reads_like_an_earlier_one_takes_nothing_away(name):
    files = [("A", sheet(THREE, section="N")), (name, sheet({40: "c"}, section="N"))]
    assert trace(*files) == {"CV1 0 N": "10a 20b 30c 40c"}


def test_sheets_keep_their_sections_when_their_names_are_swapped():
    other = {10: "x", 20: "y"}
    first = ("A", sheet(THREE, "1"), sheet(other, "2"))
    swapped = ("A", sheet(other, "1"), sheet(THREE, "2"))
    assert trace(first, swapped) == {"CV1 0 A [2]": "10x 20y", "CV1 0 A [1]": "10a 20b 30c"}


def test_a_renamed_workbook_keeps_its_section_and_its_old_name_starts_another():
    files = [("A>B", sheet({10: "a"})), ("B", sheet({10: "b"})), ("A", sheet({10: "x"}))]
    assert trace(*files) == {"CV1 0 A": "10b", "CV1 0 A (2)": "10x"}


def test_stated_sections_are_believed():
    files = [
        ("A", sheet(THREE, section="North")),
        ("B", sheet(THREE, section="South")),
        ("C", sheet({20: "x"}, section="north")),
    ]
    assert trace(*files) == {"CV1 0 North": "10a 30c 20x", "CV1 0 South": "10a 20b 30c"}


def test_an_install_date_mistyped_and_then_put_right_leaves_one_belt():
    files = [("A", sheet(THREE, installed=400)), ("A", sheet({**THREE, 40: "d"}))]
    assert trace(*files) == {"CV1 0 A": "10a 20b 30c 40d"}
    assert trace(("A", sheet(THREE)), *files) == {"CV1 0 A": "10a 20b 30c 40d"}
