from datetime import datetime

import pytest

from beltwise.steps import ingest
from beltwise.steps.ingest import arrivals, loading, reading
from tests.ingest.support import AS_OF, MOVEMENTS, csv, movement

JANUARY = csv(MOVEMENTS, movement("2024-01-20", 5000))
FEBRUARY = csv(MOVEMENTS, movement("2024-02-20", 6000))
NOT_A_LOG = "colour,shape\nred,round\n"


def test_a_repeat_run_opens_nothing(nights, monkeypatch):
    assert nights.run({"movements/a.csv": JANUARY}).summary == "1 file loaded, 1 row read"
    monkeypatch.setattr(arrivals, "keep_copy", None)
    assert nights.run().summary == "no new files"


def test_copies_renames_and_removals_change_no_data(nights):
    nights.run({"movements/Copy of a.csv": JANUARY, "movements/a.csv": JANUARY})
    assert nights.statuses() == [("movements/a.csv", "loaded")]
    (nights.site.inbox / "movements/Copy of a.csv").unlink()
    (nights.site.inbox / "movements/a.csv").rename(nights.site.inbox / "movements/b.csv")
    nights.run()
    (nights.site.inbox / "movements/b.csv").unlink()
    nights.run()
    assert nights.rows("select file, in_inbox, rows_kept from ingested_files") == [
        ("movements/b.csv", False, 1)
    ]


def test_a_file_put_back_as_it_was_counts_again_but_a_copy_of_it_does_not(nights):
    restated = csv(MOVEMENTS, movement("2024-01-20", 5500))
    nights.run({"movements/a.csv": JANUARY})
    nights.run({"movements/a.csv": restated, "movements/backup.csv": JANUARY})
    assert nights.standing("movements", "tonnes") == [5500]
    nights.run({"movements/a.csv": JANUARY})
    assert nights.standing("movements", "tonnes") == [5000]


def test_a_refused_version_stays_visible_and_leaves_the_good_one(nights):
    nights.run({"movements/a.csv": JANUARY})
    nights.drop({"movements/a.csv": NOT_A_LOG, "movements/b.csv": FEBRUARY})
    assert [nights.run().input_problems for _ in range(2)] == [1, 1]
    assert nights.standing("movements", "tonnes") == [5000, 6000]
    assert nights.rows("select kind, file from data_issues") == [
        ("refused_file", "movements/a.csv")
    ]
    (nights.site.inbox / "movements/a.csv").unlink()
    assert nights.run().input_problems == 0
    assert nights.rows("from data_issues") == []


def test_unreadable_rows_are_listed_until_the_file_is_corrected(nights):
    typo = csv(MOVEMENTS, movement("2024-01-20", 5000), movement("2024-01-21", "lots"))
    assert nights.run({"movements/a.csv": typo}).input_problems == 1
    assert nights.rows("select line, value from rejected_rows") == [(3, "lots")]
    assert "line 3" in nights.values("select message from data_issues")[0]
    assert nights.run({"movements/a.csv": typo.replace("lots", "7000")}).input_problems == 0
    assert nights.rows("from rejected_rows") == []


def test_corrected_settings_read_again_what_has_left_the_inbox(nights):
    either_order = csv(MOVEMENTS, movement("03/04/2024", 7000))
    assert nights.run({"movements/a.csv": JANUARY, "movements/b.csv": either_order}).input_problems
    for name in ("a", "b"):
        (nights.site.inbox / f"movements/{name}.csv").unlink()
    nights.site.settings_file.write_text('timezone = "Australia/Perth"\ndate_order = "day-first"')
    nights.run()
    assert nights.rows("select start_time, start_time_utc from raw.movements order by 1") == [
        (datetime(2024, 1, 20, 2), datetime(2024, 1, 19, 18)),
        (datetime(2024, 4, 3, 2), datetime(2024, 4, 2, 18)),
    ]


def test_files_outside_the_known_folders_or_past_the_limit_are_reported(nights):
    nights.site.settings_file.write_text("[reading]\nmax_file_mb = 1")
    files = {"surveys/a.xlsx": "x", "README.txt": "x", "movements/big.csv": "x" * 1_000_001}
    assert nights.run({**files, "Movements/a.csv": JANUARY}).input_problems == 2
    assert nights.statuses() == [
        ("Movements/a.csv", "loaded"),
        ("README.txt", "ignored"),
        ("movements/big.csv", "refused"),
        ("surveys/a.xlsx", "refused"),
    ]


def test_a_crash_on_one_file_refuses_that_file_alone(nights, monkeypatch):
    read_file = reading.read_file
    monkeypatch.setattr(
        reading, "read_file", lambda *args: 1 / 0 if "b.csv" in args[1] else read_file(*args)
    )
    nights.run({"movements/a.csv": JANUARY, "movements/b.csv": FEBRUARY})
    assert nights.statuses() == [("movements/a.csv", "loaded"), ("movements/b.csv", "refused")]


@pytest.mark.parametrize("rows_per_commit", [1, 100])
def test_a_failed_write_leaves_no_part_of_a_file(nights, monkeypatch, rows_per_commit):
    write_rows = loading._write_rows

    def fail_on_february(store, kind, rows, timezone):
        write_rows(store, kind, rows, timezone)
        if 6000 in rows["tonnes"].to_pylist():
            raise OSError("disk full")

    nights.drop({"movements/a.csv": JANUARY, "movements/b.csv": FEBRUARY})
    with monkeypatch.context() as patch:
        patch.setattr(loading, "_ROWS_PER_COMMIT", rows_per_commit)
        patch.setattr(loading, "_write_rows", fail_on_february)
        assert "disk full" in ingest.run(nights.site, AS_OF).failure
    assert nights.standing("movements", "tonnes") == ([5000] if rows_per_commit == 1 else [])
    nights.run()
    assert nights.standing("movements", "tonnes") == [5000, 6000]


def test_worker_processes_read_as_this_one_does(nights, monkeypatch):
    monkeypatch.setattr(reading, "_FILES_FOR_A_POOL", 1)
    result = nights.run({"movements/a.csv": JANUARY, "movements/b.csv": NOT_A_LOG})
    assert result.input_problems == 1
    assert nights.standing("movements", "tonnes") == [5000]
