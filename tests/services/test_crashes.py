"""Kills and full disks, on real processes."""

import os
import random
import resource
import shutil
import signal
import subprocess
import sys
import time

import pytest

from tests.support import as_of_date, copy_inputs, differing_tables, query, run_cli

pytestmark = pytest.mark.services
RUN = [sys.executable, "-m", "beltwise", "run"]


@pytest.fixture
def site(demo_site, tmp_path):
    """A site that has published once, and then received all of the demo's files."""
    site = copy_inputs(demo_site, tmp_path / "site")
    site.inbox.rename(tmp_path / "held")
    site.inbox.mkdir()
    assert run_cli("run", site, "--as-of", as_of_date(demo_site)).code == 0
    shutil.copytree(tmp_path / "held", site.inbox, dirs_exist_ok=True)
    return site


def assert_next_run_recovers(site, demo_site):
    outcome = run_cli("run", site, "--as-of", as_of_date(demo_site))
    assert outcome.code == 0, outcome.out
    assert differing_tables(site, demo_site) == []


def test_kills_in_every_step_leave_a_readable_warehouse(site, demo_site):
    rng = random.Random(0)
    seconds = query(demo_site, "select duration_s from runs order by sequence_number")["duration_s"]
    for steps_done, step_s in enumerate(seconds):
        for _ in range(2):
            command = [*RUN, site.root, "--as-of", as_of_date(demo_site)]
            with subprocess.Popen(command, stdout=subprocess.PIPE, start_new_session=True) as run:
                for _ in range(steps_done):
                    run.stdout.readline()
                time.sleep(rng.uniform(0, min(step_s, 5)))
                os.killpg(run.pid, signal.SIGKILL)
            assert len(query(site, "from site_info")) == 1
    assert_next_run_recovers(site, demo_site)


def test_a_disk_that_takes_no_more_leaves_a_readable_warehouse(site, demo_site):
    for limit_bytes in (1_000, 300_000, 3_000_000):
        done = subprocess.run(
            [*RUN, site.root, "--as-of", as_of_date(demo_site)],
            preexec_fn=lambda n=limit_bytes: resource.setrlimit(resource.RLIMIT_FSIZE, (n, n)),
            capture_output=True,
            text=True,
        )
        assert done.returncode == 1
        assert "File too large" in done.stdout + done.stderr
        assert len(query(site, "from site_info")) == 1
    assert_next_run_recovers(site, demo_site)
