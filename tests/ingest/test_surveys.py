from tests.ingest.support import survey, surveys

DATES = ["2024-02-01", "2024-03-01", "2024-04-01"]
ROWS = [row for n, day in enumerate(DATES) for row in survey(day, n)]
STANDING = """
    select conveyor_id, install_date::text, sum(n_readings) from raw.surveys
    where superseded is null group by all order by all
"""


def test_rows_typed_under_the_wrong_belt_leave_no_ghost_once_corrected(nights):
    mistyped = [list(row) for row in ROWS]
    mistyped[12][1] = "2042-01-01"
    mistyped[25][0] = "CV7"
    for row in mistyped[:10]:
        row[1] = "2023-01-01"
    nights.run({"thickness/a.csv": surveys(mistyped)})
    assert len(nights.rows(STANDING)) == 4
    nights.run({"thickness/a.csv": surveys(ROWS)})
    assert nights.rows(STANDING) == [("CV1", "2024-01-01", 30)]
    assert nights.rows("from data_issues") == []


def test_surveys_that_a_later_file_replaces_or_drops_are_noted(nights):
    corrected = ROWS[:20] + survey(DATES[2], 2, cells={850: 15.5})
    nights.run({"thickness/a.csv": surveys(ROWS), "thickness/b.csv": surveys(corrected)})
    nights.run({"thickness/b.csv": surveys(ROWS[:10])})
    assert nights.rows("select kind, file from data_issues order by all") == [
        ("survey_replaced", "thickness/a.csv"),
        ("surveys_withdrawn", "thickness/b.csv"),
    ]
