import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from beltwise.report.folder import conveyor_page, replacing_report, safe_name


def write(root, **files):
    with replacing_report(root) as folder:
        for name, text in files.items():
            folder.write(f"pages/{name}", text)


def contents(root):
    return {path.name: path.read_text() for path in (root / "pages").iterdir()}


@given(st.text())
def test_any_text_makes_a_plain_file_name(text):
    assert re.fullmatch(r"([a-z0-9][a-z0-9-]{0,39}-)?[0-9a-f]{10}", safe_name(text))


def test_ids_share_a_page_only_if_they_differ_in_case():
    ids = ["a/b", "a-b", "a.b", "a b", "../a/b", "CON", "皮带", "输送", "x" * 300, "x" * 301, None]
    assert len({conveyor_page(name) for name in ids}) == len(ids)
    assert conveyor_page(" cv01") == conveyor_page("CV01")


def test_only_pages_of_an_earlier_report_are_removed(tmp_path):
    write(tmp_path, kept="1", gone="1")
    (tmp_path / "pages" / "my-notes.html").write_text("mine")
    write(tmp_path, kept="2")
    assert contents(tmp_path) == {"kept": "2", "my-notes.html": "mine"}


def test_a_failure_half_way_changes_no_page(tmp_path):
    write(tmp_path, first="1", second="1")
    with pytest.raises(OSError, match="full"), replacing_report(tmp_path) as folder:
        folder.write("pages/first", "2")
        raise OSError("disk full")
    assert contents(tmp_path) == {"first": "1", "second": "1"}
