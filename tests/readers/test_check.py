from collections import Counter
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy.io import wavfile

from beltwise.readers.kinds import KINDS
from tests.readers.forms import facts, read
from tests.support import run_cli

LOG = "Start;End;Tonnes;Route\n13/01/2024 08:00;13/01/2024 09:00;1200,5;CV01\n"


@pytest.fixture(scope="module")
def site(make_site):
    files = {
        "movements/2024/good.csv": LOG,
        "movements/bad.csv": LOG + "14/01/2024 08:00;14/01/2024 09:00;lots;CV01\n",
        "shutdowns/open.csv": "start_date\n01/02/2027\n",
    }
    return make_site(files, 'timezone = "Australia/Perth"')


def test_it_shows_how_a_file_is_read_and_changes_nothing(site):
    before = set(site.root.rglob("*"))
    outcome = run_cli("check", site, "movements/2024/good.csv")
    assert outcome.code == 0
    for shown in (
        "movements, rows read 1",
        "Route as equipment_ids",
        "2024-01-13 08:00:00",
        "1200.5",
    ):
        assert shown in outcome.out
    assert set(site.root.rglob("*")) == before


def test_rejections_and_refusals_give_their_cause_and_status_3(site):
    outcome = run_cli("check", site, site.inbox)
    assert outcome.code == 3
    assert "line 3: tonnes 'lots' is not a number" in outcome.out
    assert "open.csv: '01/02/2027' (line 2) could be day-first or month-first" in outcome.out


def test_outside_the_inbox_the_headers_give_the_kind(site, tmp_path):
    path = tmp_path / "new.csv"
    path.write_text(LOG)
    assert "movements, rows read 1" in run_cli("check", site, path).out
    assert run_cli("check", site, path, "--kind", "conveyors").code == 3
    path.write_text("a,b\n1,2\n")
    assert "--kind" in run_cli("check", site, path).out


def test_a_manifests_signals_are_read_as_a_run_would(make_site):
    listed = ["good.wav", "absent.wav", "../../../site.toml"]
    rows = "".join(f"{name},A,2026-01-13\n" for name in listed)
    site = make_site({"vibration/night/manifest.csv": f"file,idler_id,recorded_at\n{rows}"})
    signal = site.inbox / "vibration/night/good.wav"
    wavfile.write(signal, 8000, np.sin(np.arange(4000, dtype=np.float32)))

    batch, alone = run_cli("check", site, "vibration"), run_cli("check", site, signal)

    assert batch.code == 3
    assert "rows read 3, usable 1, rejected 2" in batch.out
    assert "Signals of 4,000 samples at 8000 Hz: 1" in batch.out
    assert "line 3: absent.wav is missing" in batch.out
    assert "line 4: ../../../site.toml lies outside the inbox" in batch.out
    assert alone.code == 0
    assert "Channel 1: 4,000 samples at 8000 Hz" in alone.out


def test_a_parquet_batchs_signals_are_read_too(make_site, tmp_path):
    samples = [np.sin(np.arange(4000.0)), np.full(4000, np.nan), None]
    batch = {"idler_id": ["A", "B", "C"], "recorded_at": "2026-01-13", "sample_rate_hz": 8000}
    pd.DataFrame(batch | {"samples": samples}).to_parquet(path := tmp_path / "night.parquet")

    outcome = run_cli("check", make_site(), path, "--kind", "vibration")

    assert "rows read 3, usable 1, rejected 2" in outcome.out
    assert "line 2: the signal has 4,000 missing or non-finite values" in outcome.out


@pytest.mark.parametrize("words", [["absent.csv"], ["movements/bad.csv", "--kind", "belt"]])
def test_wrong_usage(site, words):
    assert run_cli("check", site, *words).code == 2


@pytest.mark.parametrize("kind", ["conveyors", "movements", "thickness"])
def test_the_typed_example_holds_the_clean_ones_facts(shared, kind):
    def held(example):
        paths = (shared / "examples" / example / "inbox" / kind).iterdir()
        return Counter(
            str({**row, "section": None}).upper()
            for path in paths
            if not path.name.startswith(("~", "Copy"))
            for row in facts(read(kind, path.read_bytes(), timezone="Australia/Perth"))
        )

    assert held("typed-site") == held("clean-site")


def test_the_manual_lists_every_column():
    manual = (Path(__file__).parents[2] / "docs" / "inputs.md").read_text(encoding="utf-8")
    for kind in KINDS.values():
        section = manual.partition(f"### {kind.name}\n")[2].partition("###")[0]
        for column in kind.columns:
            name = f"**`{column.name}`**" if column.required else f"`{column.name}`"
            assert f"| {name} | {column.description} |" in section
