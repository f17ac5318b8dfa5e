import re
import tomllib

import pytest

from beltwise.settings import Settings
from beltwise.settings.reference import commented_toml, tables
from beltwise.site import Site
from tests.support import run_cli


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ('timezon = "UTC"', "unknown key timezon; did you mean timezone?"),
        ("folds = 3", "did you mean wear_model.folds?"),
        ('timezone = "Perth"', "'Perth' is not a time zone"),
        ('date_order = "dmy"', "'day-first' or 'month-first'"),
        ("timezone = Perth", "line 1"),
        ('[columns.movements]\ntons = "Net"', "tons"),
        ('[columns.movement]\ntonnes = "Net"', "movement"),
    ],
)
def test_wrong_settings_exit_2_and_name_the_cause(make_site, settings, message):
    site = make_site(settings=settings)
    outcome = run_cli("run", site)
    assert outcome.code == 2
    assert message in outcome.err
    assert not site.warehouse.exists()


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_site_toml_reads_as_windows_saves_it(make_site, encoding):
    site = make_site()
    site.settings_file.write_bytes('name = "Tubarão"\r\ntimezone = "UTC"\r\n'.encode(encoding))
    assert site.settings.name == "Tubarão"


def test_the_commented_file_holds_the_true_defaults():
    assert Settings.model_validate(tomllib.loads(commented_toml())) == Settings()
    uncommented = re.sub(r"^# (\w+ = .+)$", r"\1", commented_toml(), flags=re.MULTILINE)
    assert "folds = 10" in uncommented.splitlines()
    assert Settings.model_validate(tomllib.loads(uncommented)) == Settings()


def test_every_setting_is_explained():
    assert [key.name for table in tables() for key in table.keys if not key.description] == []


def test_init_keeps_what_is_there_and_its_templates_load(tmp_path):
    site = Site(tmp_path / "new site")
    assert run_cli("init", site).code == 0
    site.settings_file.write_text('timezone = "Australia/Perth"')
    assert run_cli("init", site).code == 0
    assert site.settings.timezone == "Australia/Perth"
    assert not any(path.is_file() for path in site.inbox.rglob("*"))
    for template in (site.root / "templates").iterdir():
        if template.stem != "manifest":
            template.rename(site.inbox / template.stem / template.name)
    assert run_cli("run", site, "--only", "ingest").code == 0


@pytest.mark.parametrize(
    "words",
    [["run", "nowhere"], ["run", ".", "--only", "tarin"], ["run", ".", "--as-of", "1/2/25"]],
)
def test_wrong_usage_exits_2(words, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert run_cli(*words).code == 2
    assert list(tmp_path.iterdir()) == []


def test_demo_keeps_out_of_a_folder_in_use(make_site):
    site = make_site()
    assert run_cli("demo", site).code == 2
    assert list(site.inbox.iterdir()) == []
