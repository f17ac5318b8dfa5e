"""The manual's commands run, its links lead somewhere, and its generated pages are current."""

import re
import shlex
import shutil
import subprocess
import tomllib
from pathlib import Path

import pytest

from beltwise.settings import Settings
from docs.generate import settings_page, tables_page
from tests.support import SMALL_MODEL, run_cli

CHECKOUT = Path(__file__).parents[2]
PAGES = [CHECKOUT / "README.md", *sorted((CHECKOUT / "docs").rglob("*.md"))]


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(), flags=re.M | re.S)


def commands(page):
    lines = "".join(blocks(page, "sh")).replace("\\\n", " ")
    # A quoted query may run over several lines.
    found = re.findall(r"""^(?:beltwise|cp) (?:"[^"]*"|'[^']*'|[^\n"'])*""", lines, flags=re.M)
    return [shlex.split(command, comments=True) for command in found]


def named(pages):
    return pytest.mark.parametrize("page", pages, ids=[page.stem for page in pages])


@named([page for page in PAGES if commands(page)])
def test_commands_run(page, demo_site, tmp_path, monkeypatch):
    shutil.copytree(demo_site.root, tmp_path / "demo")
    monkeypatch.chdir(tmp_path)
    for program, *words in commands(page):
        if program != "beltwise":
            subprocess.run([program, *words], check=True)
            continue
        outcome = run_cli(*words)
        assert outcome.code == 0, (words, outcome.out, outcome.err)
        if words[0] == "init":
            Path(words[1], "site.toml").write_text(SMALL_MODEL)


@named([page for page in PAGES if blocks(page, "toml")])
def test_settings_shown_are_valid(page):
    for block in blocks(page, "toml"):
        assert Settings.model_validate(tomllib.loads(block)).model_fields_set


@named(PAGES)
def test_links_lead_to_files_and_headings(page):
    for target, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text()):
        linked = page.parent / target if target else page
        assert linked.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.+)", linked.read_text(), flags=re.M)
            assert anchor in [re.sub(r"[^\w -]", "", h).lower().replace(" ", "-") for h in headings]


def test_generated_pages_are_current(demo_site):
    for name, page in {"settings": settings_page(), "tables": tables_page(demo_site)}.items():
        assert (CHECKOUT / "docs" / f"{name}.md").read_text() == page, "run `make docs`"
