"""Each command as a whole process, with the peak memory of all that it starts, on simulated ports
of 19 conveyors with a short study (tiny), 95 (the paper's size) and 950 (ten times). Each step is
timed alone with `--only`. The first run is the sum of the steps' own times, without their start-up
and publishing, which makes the nights' share of it look larger, not smaller. Numba's cache is warm
except for `demo`. Start-up times are the best of 15."""

import os
import sys
import tempfile
import time
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date, timedelta
from pathlib import Path

from beltwise.pipeline.graph import STEP_BY_NAME
from beltwise.services.airflow import airflow_command, airflow_environment, prepare_home
from beltwise.simulate.demo import DemoSpec, add_day, write_demo
from beltwise.site import Site
from beltwise.warehouse.published import open_published
from benchmarks.figure import Figure
from benchmarks.process import BELTWISE, Timing, time_process

SEED = 9001
END = date(2026, 6, 30)
TINY, PAPER, TEN_TIMES = "tiny", "paper's size", "ten times"
SIZES = {
    TINY: DemoSpec(END, SEED, quick=True),
    PAPER: DemoSpec(END, SEED),
    TEN_TIMES: DemoSpec(END, SEED, scale=10),
}
NIGHT = "run, one new day"


@dataclass(frozen=True)
class SiteTimings:
    commands: dict[str, Timing]
    first_run_s: float


def measure(quick: bool = False) -> list[Figure]:
    figures = []
    by_size = {}
    for size, spec in SIZES.items():
        if quick and size != TINY:
            continue
        with tempfile.TemporaryDirectory() as folder:
            site = Site(Path(folder))
            by_size[size] = _time_site(site, spec)
            if size == (TINY if quick else PAPER):
                figures += _start_up(site)
    if not quick:
        figures += _demo()
        figures += _scaling(by_size[PAPER], by_size[TEN_TIMES])
    for size, timings in by_size.items():
        figures += _night_share(size, timings)
    for size, timings in by_size.items():
        figures += [
            Figure(f"{name} ({t.peak_mb:,.0f} MB)", t.wall_s, "s", f"simulated, {size}")
            for name, t in timings.commands.items()
        ]
    return figures


def _time_site(site: Site, spec: DemoSpec) -> SiteTimings:
    write_demo(site.root, spec)
    run = [BELTWISE, "run", site.root, "--as-of"]
    commands = {
        f"run --only {step}": time_process(*run, END, "--only", step) for step in STEP_BY_NAME
    }
    with open_published(site) as published:
        [(first_run_s,)] = published.execute("select sum(duration_s) from runs").fetchall()
    commands[NIGHT] = time_process(*run, _add_day(site, spec, 1))
    commands["the DAG, one new day"] = _time_dag(site, _add_day(site, spec, 2))
    register = site.inbox / "conveyors" / "register.csv"
    workbook = min((site.inbox / "thickness").rglob("*.xlsx"))
    table = site.root / "table.csv"
    export = "select * exclude (belt_id, install_date, std_err) from wear_model_table"
    others = {
        "status": [site.root],
        "sql": [site.root, export, "--output", table],
        "check": [site.root, max((site.inbox / "movements").glob("20??.csv")), workbook],
        "predict": [site.root, register],
        "evaluate": [table, "--target=rate_mm_per_mt", "--group=conveyor_id", "--repeats=5"],
        "backtest": [site.root],
        "forget": [site.root, workbook],
        "init": [site.root / "another"],
    }
    commands |= {name: time_process(BELTWISE, name, *words) for name, words in others.items()}
    return SiteTimings(commands, first_run_s)


def _add_day(site: Site, spec: DemoSpec, days_on: int) -> date:
    day = END + timedelta(days=days_on)
    add_day(site.root, spec, day)
    # A real night's files have long finished copying.
    time.sleep(3)
    return day


def _time_dag(site: Site, as_of: date) -> Timing:
    prepare_home(site)
    environment = airflow_environment(site, port=8080)
    time_process(*airflow_command("db", "migrate"), env=environment)
    command = airflow_command("dags", "test", "beltwise_nightly", str(as_of))
    return time_process(*command, env=environment)


def _start_up(site: Site) -> Iterator[Figure]:
    def best_s(*command: object) -> float:
        return min(time_process(*command).wall_s for _ in range(15))

    peer_s = best_s(sys.executable, "-c", "import duckdb")
    yield Figure('`python -c "import duckdb"`', peer_s, "s", "")
    for words, most in (
        (["--help"], 2),
        (["status", site.root], 2),
        (["sql", site.root, "select count(*) from belts"], 3),
    ):
        ratio = best_s(BELTWISE, *words) / peer_s
        yield Figure(
            f"`{words[0]}` against that", ratio, "×", "simulated", f"≤ {most}", ratio <= most
        )


def _demo() -> Iterator[Figure]:
    from benchmarks.wear_model import ranger_paper_forests_s

    with tempfile.TemporaryDirectory() as folder:
        cold = os.environ | {"NUMBA_CACHE_DIR": str(Path(folder, "numba"))}
        demo = time_process(BELTWISE, "demo", Path(folder, "demo"), f"--seed={SEED}", env=cold)
        peers_s = ranger_paper_forests_s(Site(Path(folder, "demo")))
    data = f"simulated, {PAPER}"
    yield Figure(f"`demo`, compiling included ({demo.peak_mb:,.0f} MB)", demo.wall_s, "s", data)
    for work, peer_s in peers_s.items():
        share = demo.wall_s / peer_s
        yield Figure(f"ranger on two threads, that port's forests alone, {work}", peer_s, "s", data)
        yield Figure(f"`demo` against ranger, {work}", share, "×", data, "< 0.5", share < 0.5)


def _scaling(small: SiteTimings, large: SiteTimings) -> Iterator[Figure]:
    for name in (*(f"run --only {step}" for step in STEP_BY_NAME), "backtest"):
        before, after = small.commands[name], large.commands[name]
        growth = {"time": after.wall_s / before.wall_s, "memory": after.peak_mb / before.peak_mb}
        for cost, ratio in growth.items():
            label = f"{name.split()[-1]}: {cost} for ten times the data"
            yield Figure(label, ratio, "×", "simulated", "≤ 10", ratio <= 10)


def _night_share(size: str, timings: SiteTimings) -> Iterator[Figure]:
    data = f"simulated, {size}"
    share = timings.commands[NIGHT].wall_s / timings.first_run_s
    yield Figure("First run", timings.first_run_s, "s", data)
    judged = ("", None) if size == TINY else ("< 0.2", share < 0.2)
    yield Figure("A night with one new day against the first run", share, "×", data, *judged)
