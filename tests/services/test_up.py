import re
import shutil
import signal
import socket
import subprocess
import sys
import urllib.error
from datetime import UTC, datetime
from zoneinfo import ZoneInfo

import psutil
import pytest
from playwright.sync_api import expect, sync_playwright

from tests.services.support import AirflowApi, family, listeners_off_loopback
from tests.support import as_of_date, copy_inputs, free_port, query, run_cli, wait_for


def test_a_busy_port_is_named(make_site):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        port = listener.getsockname()[1]
        ports = ["--report-port", free_port(), "--airflow-port", free_port()]
        outcome = run_cli("up", make_site(), *ports, "--mlflow-port", port)
    assert outcome.code == 2
    assert f"Port {port} is in use" in outcome.err
    assert "--mlflow-port" in outcome.err


@pytest.mark.services
def test_the_real_scheduler_runs_the_night_and_ctrl_c_stops_everything(demo_site, tmp_path):
    site = copy_inputs(demo_site, tmp_path / "Porto de Tubarão")
    with site.settings_file.open("a") as settings:
        settings.write('[schedule]\nat = "00:00"\nretries = 0\n')
    ports = {name: free_port() for name in ("airflow", "mlflow", "report")}
    command = [sys.executable, "-m", "beltwise", "up", site.root]
    command += [f"--{name}-port={port}" for name, port in ports.items()]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as up:
        try:
            password = next(m[1] for line in up.stdout if (m := re.search(r"password (\w+)", line)))
            with pytest.raises(urllib.error.HTTPError, match="401"):
                AirflowApi(ports["airflow"], "admin")
            api = AirflowApi(ports["airflow"], password)

            run = wait_for(api.finished_runs, "the scheduled run", 600)[0]

            assert (run["run_type"], run["state"]) == ("scheduled", "success")
            slot = datetime.fromisoformat(run["logical_date"]).astimezone(UTC)
            local = slot.astimezone(ZoneInfo(site.settings.timezone))
            assert (local.hour, local.date().isoformat()) == (0, as_of_date(site))
            look_at_the_pages(site, ports, password, tmp_path)
            started = family(up)
            assert listeners_off_loopback(started) == []
        finally:
            up.send_signal(signal.SIGINT)
        assert up.wait(60) == 0
    assert psutil.wait_procs(started, timeout=5)[1] == []


def look_at_the_pages(site, ports, password, screenshots):
    experiment = query(site, "from wear_model_info")["mlflow_experiment_id"][0]
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(viewport={"width": 1500, "height": 900})
        expect.set_options(timeout=60_000)
        page.route(re.compile(r"^https?://(?!127\.0\.0\.1)"), lambda route: route.abort())

        page.goto(f"http://127.0.0.1:{ports['airflow']}")
        page.fill("[name=username]", "admin")
        page.fill("[name=password]", password)
        page.click("[type=submit]")
        page.wait_for_url(lambda url: "login" not in url)
        page.goto(f"http://127.0.0.1:{ports['airflow']}/dags/beltwise_nightly")
        expect(page.get_by_text("forecast", exact=True).first).to_be_visible()
        page.screenshot(path=screenshots / "airflow.png")

        page.goto(f"http://127.0.0.1:{ports['mlflow']}/#/experiments/{experiment}/runs")
        for algorithm in ("null", "linear", "random_forest"):
            expect(page.get_by_text(algorithm, exact=True).first).to_be_visible()
        page.screenshot(path=screenshots / "mlflow.png")

        page.goto(f"http://127.0.0.1:{ports['report']}")
        expect(page.get_by_text("Demo port").first).to_be_visible()
