import shutil
from datetime import date

import pytest

from beltwise import dbt_runner
from beltwise.errors import BeltwiseError
from beltwise.site import bundled
from beltwise.steps import transform
from beltwise.warehouse.store import open_store

AS_OF = date(2025, 1, 1)
UNDESCRIBED_COLUMNS = """
    select table_name, column_name from duckdb_columns()
    where database_name = 'marts' and schema_name = 'main' and not internal and comment is null
"""


@pytest.fixture(scope="module")
def empty_site(make_site):
    site = make_site()
    assert transform.run(site, AS_OF).skipped
    return site


def test_a_site_without_belt_data_gets_empty_described_tables(empty_site):
    with open_store(empty_site) as store:
        assert store.execute("from marts.wear_rates").fetchall() == []
        assert store.execute(UNDESCRIBED_COLUMNS).fetchall() == []


def test_a_failed_test_shows_its_rows_and_changes_nothing(empty_site, tmp_path, monkeypatch):
    project = shutil.copytree(bundled("dbt_project"), tmp_path / "project")
    shutil.rmtree(project / "models")
    (project / "models").mkdir()
    (project / "models/twins.sql").write_text("select 'CV7' as id from range(2)")
    (project / "models/twins.yml").write_text(
        "models: [{name: twins, data_tests: [{primary_key: {arguments: {columns: [id]}}}]}]"
    )
    files_before, marts_before = set(project.rglob("*")), empty_site.marts.read_bytes()
    monkeypatch.setattr(dbt_runner, "bundled", lambda _: project)
    monkeypatch.setenv("DBT_TARGET", "another_projects")
    with pytest.raises(BeltwiseError, match=r"(?s)primary_key_twins.*CV7"):
        transform.run(empty_site, AS_OF)
    assert empty_site.marts.read_bytes() == marts_before
    assert set(project.rglob("*")) == files_before
