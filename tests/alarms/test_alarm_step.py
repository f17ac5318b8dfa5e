import shutil
from datetime import date

import numpy as np
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

from beltwise.simulate.idlers import Batch
from beltwise.site import Site
from beltwise.steps.score import alarm_states
from beltwise.steps.vibration import forget_batch
from tests.alarms.fleets import RATE_HZ, healthy, impacts
from tests.support import query, run_cli, write_files
from tests.vibration.batches import look, night

DAYS = pd.date_range("2026-03-01 02:00", periods=40)
END = DAYS[-1].date()
IDLERS = ["failing", "failed", "silent", "sound", "rewired", "spare"]
REGISTER = {
    "conveyors/c.csv": "conveyor_id,belt_width_mm,belt_speed_m_s\nCV1,1800,4.5\n",
    "idlers/i.csv": "idler_id,conveyor_id,frame,roll_diameter_mm,bearing\n"
    + "".join(f"{name.title()},cv1,F{12 - n},159,6205\n" for n, name in enumerate(IDLERS)),
}
OUTER_RACE_HZ = 3.585 * 4.5 / (np.pi * 0.159)


def drop_days(site, name, days):
    signals = healthy(len(DAYS), 5)
    signals[25:, :2] += 2 * impacts(OUTER_RACE_HZ)
    signals[32:, 4] *= 3
    rows = [
        (d, i) for d in days for i in range(5) if d < 33 or IDLERS[i] not in ("failed", "silent")
    ]
    manifest = pd.DataFrame(
        {
            "idler_id": IDLERS[i],
            "recorded_at": DAYS[d],
            "sample_rate_hz": RATE_HZ * (1 + (i == 4 and d >= 32)),
        }
        for d, i in rows
    )
    samples = np.array([signals[row] for row in rows], "f4")
    Batch(manifest, samples).write(site.inbox / "vibration" / f"{name}.parquet")


def results(site):
    states = look(site, "from private.alarm_states order by all")
    return pd.concat([states, look(site, "from idler_status order by all")])


@pytest.fixture(scope="module")
def whole(make_site):
    drop_days(site := make_site(REGISTER, 'timezone = "Australia/Perth"'), "all", range(40))
    night(site, END)
    return site


@pytest.fixture
def copy(whole, tmp_path):
    return Site(shutil.copytree(whole.root, tmp_path / "site"))


def status_of(site):
    return look(site, "from idler_status order by walking_order").set_index("idler_id")


def test_status_is_in_walking_order_and_silence_hides_no_alarm(whole):
    status = status_of(whole)
    assert list(status[["state", "is_silent"]].itertuples(name=None)) == [
        ("Spare", "not_assessed", True),
        ("Rewired", "learning", False),
        ("Sound", "normal", False),
        ("Silent", "not_assessed", True),
        ("Failed", "alarm", True),
        ("Failing", "alarm", False),
    ]
    assert status["reason"]["Failed"].startswith("Silent: no recording since 2026-04-02. ")
    assert DAYS[25] <= status["raised_at"]["Failing"] < status["since"]["Failing"] <= DAYS[27]


def test_the_defect_is_named_from_belt_speed_and_shown_in_the_spectra(whole):
    failing = status_of(whole).loc["Failing"]
    assert failing["defect"] == "outer race"
    assert "the outer race defect frequency (32.3 Hz)" in failing["reason"]
    spectra = look(whole, "from idler_spectra where kind = 'envelope'")
    assert list(spectra["idler_id"]) == ["Failed", "Failing"]
    envelope = spectra.iloc[1]
    line = np.searchsorted(envelope["frequency_hz"], envelope["outer_race_hz"])
    assert envelope["amplitude_g"][line] > 5 * envelope["baseline_g"][line]


def test_nightly_late_and_forgotten_batches_equal_one_run(whole, make_site, monkeypatch):
    monkeypatch.setattr(alarm_states, "_ROWS_AT_ONCE", 7)
    site = make_site(REGISTER, 'timezone = "Australia/Perth"')
    assessed = []
    for name, days in (
        ("a", range(20)),
        ("b", range(20, 26)),
        ("d", range(28, 40)),
        ("c", [26, 27]),
    ):
        drop_days(site, name, days)
        assessed.append(int(night(site, END).summary.split()[0]))
    assert assessed == [100, 30, 46, 56]
    assert_frame_equal(results(site), results(whole))
    forget_batch(site, "vibration/d.parquet")
    night(site, END)
    early = look(whole, f"from private.alarm_states where recorded_at < '{DAYS[28]}' order by all")
    assert_frame_equal(look(site, "from private.alarm_states order by all"), early)


def test_an_earlier_date_sees_only_its_past(copy, whole):
    night(copy, DAYS[24].date())
    assert set(status_of(copy)["state"].drop("Spare")) == {"normal"}
    night(copy, END)
    assert_frame_equal(results(copy), results(whole))


def test_a_replacement_ends_an_alarm_but_a_check_does_not(copy):
    inspections = "idler_id,date,action\nFAILED,2026-04-05,replaced\nfailing,2026-04-05,checked\n"
    write_files(copy.inbox, {"inspections/i.csv": inspections})
    night(copy, END)
    status = status_of(copy)
    assert (status["state"]["Failing"], status["state"]["Failed"]) == ("alarm", "not_assessed")
    assert "Replaced on 2026-04-05." in status["reason"]["Failed"]


def test_a_roll_that_goes_quiet_while_the_belt_runs_is_put_on_watch(make_site):
    signals = healthy(20, 4)
    signals[15:, 0] *= 0.05
    manifest = pd.DataFrame(
        {"idler_id": idler, "recorded_at": day, "sample_rate_hz": RATE_HZ}
        for day in DAYS[:20]
        for idler in IDLERS[:4]
    )
    site = make_site(REGISTER)
    Batch(manifest, np.vstack(signals, dtype="f4")).write(site.inbox / "vibration/b.parquet")
    night(site, DAYS[19].date())
    quiet = status_of(site).loc["Failing"]
    assert (quiet["state"], quiet["since"]) == ("watch", DAYS[15])
    assert "may have seized" in quiet["reason"]


def test_new_settings_apply_to_the_whole_history(copy):
    copy.settings_file.write_text('timezone = "Australia/Perth"\n[alarms]\nlearning_readings = 15')
    night(Site(copy.root), END)
    assert (
        len(
            look(copy, "from private.alarm_states where idler_key = 'SOUND' and state = 'learning'")
        )
        == 15
    )


def test_a_site_wide_silence_is_one_finding(copy):
    night(copy, date(2026, 6, 1))
    assert status_of(copy)["is_silent"].all()
    assert list(look(copy, "from data_issues where step = 'alarms'")["kind"]) == [
        "no_recent_recordings"
    ]


def test_a_real_run_to_failure(copy_shared_site):
    site = copy_shared_site("data/ims-run-to-failure")
    assert run_cli("run", site, "--only", "ingest,score").code == 0
    scores = query(site, "from idler_scores order by recorded_at")
    first = scores[scores["state"] == "alarm"].groupby("idler_id")["recorded_at"].min()
    assert (
        pd.Timestamp("2004-02-16 01:00")
        <= first.pop("BEARING-1")
        <= pd.Timestamp("2004-02-16 15:00")
    )
    assert (first >= pd.Timestamp("2004-02-17 06:00")).all()
    assert set(scores["state"][-8:]) == {"not_assessed"}
    assert query(site, "from idler_status where idler_id = 'BEARING-1'")["state"].item() == "alarm"
