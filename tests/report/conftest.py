import shutil
from datetime import date

import duckdb
import pytest

from beltwise.site import Site
from beltwise.steps import report
from tests.report.planted import PLANTED_IDLERS


class Published:
    """A copy of the demo's published tables, to be edited and then reported on."""

    def __init__(self, demo, root):
        self.site = Site(root)
        self.site.state.mkdir(parents=True)
        shutil.copyfile(demo.snapshot, self.site.snapshot)
        self.sql(PLANTED_IDLERS)

    def sql(self, statement, parameters=None):
        with duckdb.connect(self.site.snapshot) as tables:
            return tables.execute(statement, parameters).fetchall()

    def rename(self, column, old, new):
        holders = self.sql(
            "select table_name from duckdb_columns() where column_name = ?", [column]
        )
        with duckdb.connect(self.site.snapshot) as tables:
            for (table,) in holders:
                tables.execute(f"update {table} set {column} = ? where {column} = ?", [new, old])

    def report(self):
        return report.run(self.site, date.today())

    def page(self, name="index.html"):
        return (self.site.reports / name).read_text(encoding="utf-8")


@pytest.fixture(scope="session")
def publish_copy(demo_site, tmp_path_factory):
    return lambda: Published(demo_site, tmp_path_factory.mktemp("published"))


@pytest.fixture
def published(publish_copy):
    return publish_copy()
