from tests.ingest.support import MOVEMENTS, csv, movement
from tests.support import query, run_cli

FIRST = csv(MOVEMENTS, movement("2024-01-20", 5000, "M1"))
RESTATED = csv(MOVEMENTS, movement("2024-01-20", 5500, "M1"))


def test_forgetting_brings_back_what_the_file_replaced_and_lasts(nights):
    nights.run({"movements/a.csv": FIRST, "movements/b.csv": RESTATED})
    path = nights.site.inbox / "movements/b.csv"
    assert run_cli("forget", nights.site, path).code == 0
    assert list(query(nights.site, "from ingested_files order by file").status) == [
        "loaded",
        "forgotten",
    ]
    nights.run()
    assert nights.standing("movements", "tonnes") == [5000]
    path.unlink()
    nights.run()
    nights.run({"movements/b.csv": RESTATED})
    assert nights.standing("movements", "tonnes") == [5500]


def test_the_latest_version_or_all_can_be_forgotten_and_restored(nights):
    nights.run({"movements/a.csv": FIRST})
    nights.run({"movements/a.csv": RESTATED})
    run_cli("forget", nights.site, "movements/a.csv", "--latest")
    assert nights.standing("movements", "tonnes") == [5000]
    run_cli("forget", nights.site, "a.csv")
    assert nights.standing("movements", "tonnes") == []
    run_cli("forget", nights.site, "inbox/movements/a.csv", "--undo")
    nights.run()
    assert nights.standing("movements", "tonnes") == [5500]


def test_a_name_that_is_unknown_unclear_or_a_copy_withdraws_nothing(nights):
    files = {"movements/x/a.csv": FIRST, "movements/y/a.csv": RESTATED}
    nights.run({**files, "movements/Copy of a.csv": FIRST})
    for name, hint in [
        ("movements/x/a.cvs", "Did you mean movements/x/a.csv?"),
        ("a.csv", "could be any of"),
        ("Copy of a.csv", "forget movements/x/a.csv"),
    ]:
        outcome = run_cli("forget", nights.site, name)
        assert outcome.code == 2
        assert hint in outcome.err
    assert nights.standing("movements", "tonnes") == [5500]
