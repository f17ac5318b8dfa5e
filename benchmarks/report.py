"""The report is written for the small demo's published tables, copied over until there are 95
conveyors (the size of the paper's port) and then 1,000, with 100 idlers on each, one in a hundred
of them in alarm with its spectra. Pages are opened from disk in a new headless Chromium tab and
timed by the browser until their tables and the charts in view are drawn; each time is the median of
three. A page with charts spends about 1.5 s loading plotly.js, whatever the size of the site.
"""

import shutil
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import duckdb
import numpy as np

from beltwise.report.folder import conveyor_page
from beltwise.site import Site
from beltwise.steps import report
from benchmarks.browser import CHROMIUM, PATIENCE_MS, open_browser
from benchmarks.figure import Figure
from benchmarks.process import BELTWISE, time_process

_DRAWN = """() => [...document.querySelectorAll('.chart')].every(
    chart => chart.querySelector('svg') || chart.getBoundingClientRect().top > innerHeight + 400)"""
_PAINTED_AND_NOW = """() => new Promise(done => new PerformanceObserver(
    seen => done([seen.getEntries()[0].startTime, performance.now()])
).observe({type: 'paint', buffered: true}))"""
_COPIED_COLUMNS = ("conveyor_id", "belt_id")
_IDLERS = """
    delete from idler_status;
    delete from idler_spectra;
    insert into idler_status by name
    select
        conveyor_id || '-' || n as idler_id, conveyor_id, (n // 3)::varchar as frame,
        row_number() over (order by conveyor_id, n) as walking_order,
        if(n = 50, 'alarm', 'normal') as state, 'As its baseline.' as reason,
        published_at as since, published_at as raised_at, published_at as last_recorded_at,
        30 as n_recordings, false as is_silent
    from conveyors, site_info, range(100) as idlers (n);
    insert into idler_spectra by name
    select
        idler_id, 0 as recording_id, since as recorded_at, kind, range(1, 385) as frequency_hz,
        [sin(n) ** 2 for n in range(384)] as amplitude_g, amplitude_g as baseline_g
    from idler_status, unnest(['spectrum', 'envelope']) as kinds (kind)
    where state = 'alarm';
"""


def measure(quick: bool = False) -> list[Figure]:
    with tempfile.TemporaryDirectory() as folder:
        demo = Site(Path(folder, "demo"))
        time_process(BELTWISE, "demo", demo.root, "--quick")
        return list(measure_sizes(demo, Path(folder), quick))


def measure_sizes(demo: Site, folder: Path, quick: bool) -> Iterator[Figure]:
    for n_conveyors in (95,) if quick else (95, 1000):
        site = _enlarged(demo, folder / str(n_conveyors), n_conveyors)
        size = f"{n_conveyors:,} conveyors and {100 * n_conveyors:,} idlers"
        started = time.process_time()
        report.run(site, site.today())
        yield Figure(
            f"Writing the report, {size}", time.process_time() - started, "CPU s", "simulated"
        )
    if CHROMIUM:
        yield from _opening_times(site, size)


def _enlarged(demo: Site, root: Path, n_conveyors: int) -> Site:
    site = Site(root)
    site.state.mkdir(parents=True)
    shutil.copyfile(demo.snapshot, site.snapshot)
    with duckdb.connect(site.snapshot) as tables:
        tables.execute(
            "create temp table copies as select conveyor_id, copy from conveyors, range($n) as "
            "numbers (copy) order by copy, conveyor_id limit $n",
            {"n": n_conveyors},
        )
        columns = tables.execute(
            "select table_name, list(column_name) from duckdb_columns() where "
            "database_name = current_database() and column_name in $names "
            "and table_name not like 'idler%' group by all",
            {"names": list(_COPIED_COLUMNS)},
        ).fetchall()
        for table, names in columns:
            if "conveyor_id" in names:
                renamed = ", ".join(f"copy || '-' || t.{name} as {name}" for name in names)
                tables.execute(
                    f"create or replace table {table} as select t.* replace ({renamed}) "
                    f"from {table} as t join copies on t.conveyor_id = copies.conveyor_id"
                )
        tables.execute(_IDLERS)
    return site


def _opening_times(site: Site, size: str) -> Iterator[Figure]:
    with duckdb.connect(site.snapshot, read_only=True) as tables:
        [(most_read,)] = tables.execute(
            "select mode(conveyor_id) from thickness_readings"
        ).fetchall()
    pages = {
        "the front page": "index.html",
        "the work list": "work.html",
        "the idler page": "idlers.html",
        "a conveyor's page": conveyor_page(most_read),
    }
    with open_browser() as browser:

        def opening_ms(file: str) -> list[float]:
            with browser.new_page(viewport={"width": 1366, "height": 768}) as tab:
                tab.set_default_timeout(PATIENCE_MS)
                tab.goto((site.reports / file).as_uri())
                tab.wait_for_function(_DRAWN)
                return list(tab.evaluate(_PAINTED_AND_NOW))

        for name, file in pages.items():
            text_s, whole_s = np.median([opening_ms(file) for _ in range(3)], axis=0) / 1000
            data = f"simulated, {size}"
            yield Figure(f"Opening {name}: text shown", text_s, "s", data)
            yield Figure(f"Opening {name}: all drawn", whole_s, "s", data, "2 s", whole_s <= 2)
