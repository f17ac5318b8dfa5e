"""Ingest and transform of a simulated port ten times the paper's size, beside a plain pandas and
SciPy script that works out the same wear rates from the same files. The script reads workbooks
with openpyxl, pandas' default.

Each is timed as a whole process from a cold site, with the peak memory of all that it starts.
Beltwise's time includes archiving the files, dbt's tests and publishing the warehouse. The next
night adds one day of movements.
"""

import sys
import tempfile
from datetime import date, timedelta
from pathlib import Path

import duckdb

from beltwise.simulate.port import PortSpec, simulate_port
from beltwise.simulate.port_files import write_movements, write_port
from benchmarks.figure import Figure
from benchmarks.process import BELTWISE, Timing, time_process

_PEER = Path(__file__).with_name("peers") / "pandas_wear_rates.py"
# A rate that only one side has counts as wholly different.
_LARGEST_DIFFERENCE = """
    select max(coalesce(abs(ours.rate - peer.rate) / greatest(abs(peer.rate), 1e-4), 1))
    from wear_rates as ours
    full join read_csv(?) as peer using (conveyor_id, install_date, statistic, basis)
"""


def measure(quick: bool = False) -> list[Figure]:
    port = simulate_port(PortSpec(seed=1009, n_conveyors=20 if quick else 950))
    today = port.spec.end_date
    yesterday = today - timedelta(days=1)
    with tempfile.TemporaryDirectory() as folder:
        site, peer_rates = Path(folder) / "site", Path(folder) / "rates.csv"
        write_port(port, site, until=yesterday)
        peer = time_process(sys.executable, _PEER, site, peer_rates)
        first = _run(site, yesterday)
        with duckdb.connect(site / "warehouse.duckdb", read_only=True) as warehouse:
            [(difference,)] = warehouse.execute(_LARGEST_DIFFERENCE, [str(peer_rates)]).fetchall()
            data = _describe(warehouse)
        write_movements(port, site / "inbox" / "movements" / "today.csv", today, today)
        next_night, quiet_night = _run(site, today), _run(site, today)
    speed_up = peer.wall_s / first.wall_s
    return [
        Figure("pandas and SciPy script", peer.wall_s, "s", data),
        Figure("pandas and SciPy script, peak memory", peer.peak_mb, "MB", data),
        Figure("Ingest and transform", first.wall_s, "s", data),
        Figure("Speed against the script", speed_up, "×", data, "6× or more", speed_up >= 6),
        Figure("Peak memory", first.peak_mb, "MB", data, "under 4 GB", first.peak_mb < 4000),
        Figure(
            "Largest relative difference in a rate",
            difference,
            "",
            data,
            "under 1e-8",
            difference < 1e-8,
        ),
        Figure("The next night", next_night.wall_s, "s", data),
        Figure("A night with nothing new", quiet_night.wall_s, "s", data),
    ]


def _run(site: Path, as_of: date) -> Timing:
    return time_process(BELTWISE, "run", site, "--only", "ingest,transform", "--as-of", as_of)


def _describe(warehouse: duckdb.DuckDBPyConnection) -> str:
    [(movements, workbooks)] = warehouse.execute(
        "select sum(rows_read - rows_superseded) filter (kind = 'movements'), "
        "count(*) filter (kind = 'thickness') from ingested_files"
    ).fetchall()
    return f"simulated ({movements:,} movements, {workbooks:,} workbooks)"
