"""Reading the published tables: one query for the whole site, then split by conveyor."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from duckdb import DuckDBPyConnection

from beltwise.site import bundled

Row = dict[str, Any]


@dataclass(frozen=True)
class Tables:
    published: DuckDBPyConnection
    has_belts: bool
    """Whether dbt has ever built its tables. Until then the queries under belts/ give no rows."""

    def query(self, name: str) -> list[Row]:
        """The rows of sql/report/NAME.sql."""
        if name.startswith("belts/") and not self.has_belts:
            return []
        return self._rows((bundled("sql") / "report" / f"{name}.sql").read_text(encoding="utf-8"))

    def whole(self, table: str, order_by: str = "all") -> list[Row]:
        return self._rows(f"from {table} order by {order_by}")

    def _rows(self, sql: str) -> list[Row]:
        result = self.published.execute(sql)
        names = [column[0] for column in result.description]
        return [dict(zip(names, values, strict=True)) for values in result.fetchall()]


def conveyor_key(conveyor_id: str | None) -> str:
    """Ids match whatever their case. Idlers with no conveyor share the empty key."""
    return (conveyor_id or "").strip().upper()


def by_conveyor(rows: Iterable[Row]) -> defaultdict[str, list[Row]]:
    groups: defaultdict[str, list[Row]] = defaultdict(list)
    for row in rows:
        groups[conveyor_key(row["conveyor_id"])].append(row)
    return groups
