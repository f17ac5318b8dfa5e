import json
import os
import shutil
from datetime import date

import duckdb
import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import pywt
from pandas.testing import assert_frame_equal

from beltwise.errors import UsageError
from beltwise.site import Site
from beltwise.steps.ingest import inbox
from beltwise.steps.vibration import (
    extraction,
    forget_batch,
    ingest_vibration,
    ledger,
    restore_batch,
    shards,
)
from beltwise.steps.vibration.waveforms import load_waveform
from tests.support import query, run_cli, write_files
from tests.vibration.batches import (
    drop_folder,
    drop_parquet,
    features,
    listing,
    look,
    noise,
    npy,
    signal_of,
)


@pytest.fixture(autouse=True)
def no_wait_for_copies(monkeypatch):
    monkeypatch.setattr(inbox, "_QUIET_S", 0)


@pytest.fixture(scope="module")
def once(make_site):
    """What four days give when they come once, in order."""
    drop_folder(site := make_site(), "all", listing(range(4)))
    ingest_vibration(site)
    return features(site)


@pytest.fixture
def reads(monkeypatch):
    names, read = [], extraction.read_channels
    monkeypatch.setattr(
        extraction, "read_channels", lambda path, s: names.append(path.name) or read(path, s)
    )
    return names


def rejections(site):
    return list(look(site, "select reason from raw.vibration_rejected order by 1")["reason"])


def test_stored_energies_are_those_of_pywavelets(once):
    packet = pywt.WaveletPacket(signal_of("A0.npy").astype(float), "db8", maxlevel=4)
    energies = np.array([node.data @ node.data for node in packet.get_level(4, "freq")])
    first = once.sort_values(["idler_id", "recorded_at"]).iloc[0]
    assert len(once) == 8
    np.testing.assert_allclose(list(first["e1":"e16"]), energies / energies.sum(), atol=1e-5)


def test_late_repeated_and_renamed_batches_change_nothing(make_site, once):
    site = make_site()
    drop_parquet(site, "late.parquet", listing([2, 3]))
    ingest_vibration(site)
    drop_folder(site, "early", listing([0, 1, 2]))
    drop_folder(site, "copy of early", listing([0, 1, 2]))
    ingest_vibration(site)
    (site.inbox / "vibration/late.parquet").rename(site.inbox / "vibration/moved.parquet")
    ingest_vibration(site)
    assert_frame_equal(features(site), once)
    assert len(look(site, "from raw.signals")) == 8
    assert len(look(site, "from raw.vibration_files")) == 3


def test_a_corrected_manifest_needs_no_signals(make_site, once):
    site, right = make_site(), listing(range(4))
    wrong = right.assign(recorded_at=right["recorded_at"] - pd.Timedelta(days=365))
    drop_folder(site, "b", pd.concat([wrong.assign(failure_mode="ball"), listing([1], "C")]))
    ingest_vibration(site)
    shutil.rmtree(site.inbox / "vibration")
    drop_folder(site, "b", right, with_signals=False)
    assert ingest_vibration(site).input_problems == 0
    assert_frame_equal(features(site), once)


def test_the_same_signals_sent_with_later_times_do_not_displace_a_cleared_batch(make_site):
    site, first = make_site(), listing([0])
    drop_folder(site, "monday", first)
    ingest_vibration(site)
    shutil.rmtree(site.inbox / "vibration")
    drop_folder(site, "tuesday", first.assign(recorded_at=listing([1])["recorded_at"]))
    ingest_vibration(site)
    assert sorted(features(site)["recorded_at"].dt.day) == [1, 1, 2, 2]


@pytest.mark.parametrize("drop", [drop_folder, drop_parquet])
def test_an_export_saved_over_every_night_accumulates(make_site, once, drop):
    site = make_site()
    for days in ([0], [1, 2], [2, 3]):
        drop(site, "latest.parquet", listing(days))
        ingest_vibration(site)
    assert_frame_equal(features(site), once)


def test_a_new_time_zone_moves_batches_that_have_left_the_inbox(make_site, once):
    site = make_site(settings='timezone = "Australia/Perth"')
    drop_folder(site, "b", listing([0, 1]))
    drop_parquet(site, "b.parquet", listing([2, 3]))
    ingest_vibration(site)
    shifted = features(site)
    assert set(shifted["recorded_at"] - shifted["recorded_at_utc"]) == {pd.Timedelta("8h")}
    shutil.rmtree(site.inbox / "vibration")
    site.settings_file.write_text("")
    ingest_vibration(Site(site.root))
    assert_frame_equal(features(site), once)


def test_bad_recordings_are_named_and_picked_up_when_mended(make_site, once, reads):
    drop_folder(site := make_site(), "b", listing(range(4)))
    folder = site.inbox / "vibration/b"
    good = {name: (folder / name).read_bytes() for name in ("A1.npy", "A2.npy", "B3.npy")}
    (folder / "A1.npy").unlink()
    write_files(folder, {"A2.npy": good["A2.npy"][:999], "B3.npy": npy(noise(1) * np.inf)})
    assert ingest_vibration(site).input_problems == 3
    assert [reason[:19] for reason in rejections(site)] == [
        "A1.npy is missing.",
        "A2.npy is cut short",
        "B3.npy has 2,048 mi",
    ]
    assert len(features(site)) == 5
    write_files(folder, good)
    reads.clear()
    assert ingest_vibration(site).input_problems == 0
    assert sorted(reads) == sorted(good)
    assert_frame_equal(features(site), once)


def test_a_file_is_parsed_once_and_an_old_batch_never_again(make_site, reads, monkeypatch):
    site = make_site({"vibration/b/raw/all.npy": npy(np.stack([noise(n) for n in range(3)]))})
    manifest = listing([0], "ABC").assign(file=r"raw\all.npy", channel=[1, 2, 3])
    drop_folder(site, "b", manifest, with_signals=False)
    ingest_vibration(site)
    monkeypatch.setattr(ledger, "read_listing", None)
    ingest_vibration(site)
    assert reads == ["all.npy"]
    assert features(site)["rms_g"].nunique() == 3


def test_a_signal_outside_the_batch_is_watched_but_none_outside_the_inbox(make_site):
    site = make_site()
    (site.root / "secret.npy").write_bytes(npy(noise(1)))
    manifest = listing([0]).assign(file=["../pool/a.npy", "../../../secret.npy"])
    drop_folder(site, "b", manifest, with_signals=False)
    ingest_vibration(site)
    write_files(site.inbox, {"vibration/pool/a.npy": npy(noise(2))})
    ingest_vibration(site)
    assert list(features(site)["idler_id"]) == ["A"]
    assert rejections(site) == ["../../../secret.npy lies outside the inbox."]


def test_a_parquet_batch_may_mix_lengths_units_and_bad_rows(make_site):
    base = noise(1).astype(float)
    samples = [base, base * 9.80665, None, noise(2, 3000), [*base[1:], None], base[:9], base]
    columns = listing([0], "ABCDEFG").drop(columns="file").to_dict("list")
    columns |= {"unit": [None, "m/s2", *[None] * 5], "Samples": pa.array(map(_floats, samples))}
    columns["recorded_at"] = [*map(str, columns["recorded_at"][:6]), "last Tuesday"]
    (folder := (site := make_site()).inbox / "vibration").mkdir()
    pq.write_table(pa.table(columns), folder / "b.parquet", row_group_size=3)
    assert ingest_vibration(site).input_problems == 4
    found = features(site).set_index("idler_id")
    assert found["n_samples"].to_dict() == {"A": 2048, "B": 2048, "D": 3000}
    assert found["rms_g"]["B"] == pytest.approx(found["rms_g"]["A"])
    assert any(
        reason.startswith("The recording of E in row 5 has 1 ") for reason in rejections(site)
    )


def _floats(values):
    return None if values is None else [None if v is None else float(v) for v in values]


def test_a_broken_version_is_refused_and_loses_nothing(make_site, once):
    drop_parquet(site := make_site(), "b.parquet", listing(range(4)))
    ingest_vibration(site)
    os.truncate(site.inbox / "vibration/b.parquet", 5000)
    assert ingest_vibration(site).input_problems == 1
    assert list(look(site, "select status from raw.vibration_files")["status"]) == ["refused"]
    assert_frame_equal(features(site), once)
    drop_parquet(site, "b.parquet", listing(range(4)))
    assert ingest_vibration(site).input_problems == 0
    assert_frame_equal(features(site), once)


def test_a_forgotten_batch_stays_out_until_it_changes(make_site, once):
    site, mistaken = make_site(), listing([3, 4]).assign(failure_mode="ball")
    drop_folder(site, "good", listing(range(4)))
    drop_folder(site, "mistake", mistaken)
    ingest_vibration(site)
    assert forget_batch(site, "vibration/mistake") == 4
    assert_frame_equal(features(site), once)
    (site.inbox / "vibration/mistake").rename(site.inbox / "vibration/renamed")
    ingest_vibration(site)
    assert_frame_equal(features(site), once)
    assert len(look(site, "from raw.signals")) == 8
    assert restore_batch(site, "vibration/renamed")
    ingest_vibration(site)
    assert features(site)["failure_mode"].count() == 4
    forget_batch(site, "vibration/renamed")
    drop_folder(site, "renamed", listing([4]))
    ingest_vibration(site)
    assert len(features(site)) == 10
    with pytest.raises(UsageError, match="No batch"):
        forget_batch(site, "vibration/good/A0.npy")


def test_a_label_added_later_keeps_the_waveform(make_site):
    drop_folder(site := make_site(), "b", listing([0]))
    ingest_vibration(site)
    drop_folder(site, "b", listing([0]).assign(failure_mode=["ball", None]), with_signals=False)
    ingest_vibration(site)
    labelled, other = look(site, "select signal_id from raw.recordings order by idler_id")[
        "signal_id"
    ]
    np.testing.assert_array_equal(load_waveform(site, labelled), signal_of("A0.npy"))
    assert load_waveform(site, other) is None


def test_shards_may_be_lost_repeated_or_broken(make_site, once, reads):
    site = make_site(settings="[vibration]\nrecordings_per_shard = 2")
    drop_folder(site, "b", listing([0, 1]))
    drop_parquet(site, "c.parquet", listing([2, 3]))
    lost, *done = json.loads(json.dumps(shards.pending_shards(site)))
    assert [shards.extract_shard(site, shard) for shard in [*done, done[0]]] == [2, 2, 2, 2]
    write_files(site.state / "shards", {"half.parquet": b"PAR1"})
    reads.clear()
    ingest_vibration(site)
    assert (lost, reads) == ({"spans": [["vibration/b/manifest.csv", 0, 2]]}, ["A0.npy", "A1.npy"])
    assert_frame_equal(features(site), once)
    assert shards.pending_shards(site) == []


def test_old_months_are_written_once_and_follow_corrections(make_site):
    site = make_site(settings="[vibration]\npublished_recordings = 3\npublished_days = 5")
    drop_folder(site, "march", listing([0, 1]).assign(failure_mode=["ball", None, None, None]))
    drop_folder(site, "later", listing([35, 70]))
    ingest_vibration(site)
    march = site.history / "idler_features/2026-03.parquet"
    written = march.stat().st_mtime_ns
    assert sorted(features(site)["recorded_at"].dt.month) == [3, 5, 5]
    assert duckdb.sql(f"select count(*) from '{march.parent}/*.parquet'").fetchall() == [(6,)]
    drop_folder(site, "april", listing([36]))
    ingest_vibration(site)
    assert (march.stat().st_mtime_ns, len(pq.read_table(march.with_stem("2026-04")))) == (
        written,
        4,
    )
    forget_batch(site, "vibration/march/manifest.csv")
    assert not march.exists()


def test_the_command_reports_bad_recordings_and_stops_at_the_as_of_date(make_site):
    drop_folder(site := make_site({"vibration/loose/a.wav": b"RIFF"}), "b", listing(range(4)))
    (site.inbox / "vibration/b/A0.npy").unlink()
    assert run_cli("run", site, "--only", "ingest,score", "--as-of", date(2026, 3, 2)).code == 3
    assert list(query(site, "select reason from rejected_rows")["reason"]) == ["A0.npy is missing."]
    assert sorted(query(site, "from idler_scores")["file"]) == ["A1.npy", "B0.npy", "B1.npy"]
    assert "no_manifest" in set(query(site, "from data_issues")["kind"])
