import os
import sys

import pytest

from beltwise.steps.ingest import inbox
from tests.support import write_files


def ready(folder):
    return [file.path for file in inbox.scan(folder, folder).ready]


def test_litter_is_left_out_and_a_file_written_just_now_is_ready(tmp_path):
    litter = ["~$a.xlsx", ".~lock.a.ods#", "._a.csv", "Thumbs.db", "desktop.ini", "a.csv.part"]
    litter += ["a.csv.crdownload", "__MACOSX/a.csv", ".git/a.csv", "a.csv:Zone.Identifier"]
    write_files(tmp_path / "thickness", dict.fromkeys([*litter, "2024/deep/a.csv"], "x"))
    assert ready(tmp_path) == ["thickness/2024/deep/a.csv"]


def test_a_file_that_grows_while_it_is_watched_waits(tmp_path, monkeypatch):
    write_files(tmp_path, {"growing.csv": "a", "whole.csv": "a"})
    monkeypatch.setattr(inbox.time, "sleep", lambda _: (tmp_path / "growing.csv").write_text("ab"))
    found = inbox.scan(tmp_path, tmp_path)
    assert [file.path for file in found.ready] == ["whole.csv"]
    assert found.being_copied == ["growing.csv"]


@pytest.mark.skipif(sys.platform != "linux", reason="needs file leases")
def test_a_stalled_copy_waits_until_its_writer_closes_it(tmp_path, monkeypatch):
    monkeypatch.setattr(inbox, "_QUIET_S", 0)
    with (tmp_path / "a.csv").open("w"):
        assert inbox.scan(tmp_path, tmp_path).being_copied == ["a.csv"]
    assert ready(tmp_path) == ["a.csv"]


@pytest.mark.skipif(sys.platform != "linux", reason="needs links, and any bytes in names")
def test_links_are_followed_once_and_what_cannot_be_read_is_named(tmp_path, monkeypatch):
    monkeypatch.setattr(inbox, "_QUIET_S", 0)
    write_files(tmp_path, {"share/a.csv": "a", os.fsdecode(b"inbox/caf\xe9.csv"): "a"})
    (tmp_path / "inbox/linked").symlink_to(tmp_path / "share")
    (tmp_path / "share/loop").symlink_to(tmp_path / "inbox")
    (tmp_path / "inbox/broken.csv").symlink_to(tmp_path / "gone")
    found = inbox.scan(tmp_path / "inbox", tmp_path / "inbox")
    assert [file.path for file in found.ready] == ["linked/a.csv"]
    assert sorted(found.unreadable) == ["broken.csv", "caf\ufffd.csv"]
