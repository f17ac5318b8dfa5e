import psutil
import pytest

from beltwise.services.airflow import prepare_home
from tests.services.native_compose import compose_config, native_compose, run_compose
from tests.services.support import AirflowApi, listeners_off_loopback
from tests.support import as_of_date, copy_inputs, differing_tables, run_cli, wait_for

pytestmark = pytest.mark.services


def test_the_file_is_valid_private_and_has_no_default_password(tmp_path):
    assert "run make .env" in run_compose("--env-file", "/dev/null").stderr
    services = compose_config(tmp_path, "--profile", "celery")["services"]
    published = [port["host_ip"] for s in services.values() for port in s.get("ports", [])]
    assert published == ["127.0.0.1"] * 3
    assert [name for name, s in services.items() if "healthcheck" not in s] == ["set-up"]
    assert all(s["user"].partition(":")[0] not in ("0", "root") for s in services.values())


def assert_same_as_one_command(site, tmp_path):
    alone = copy_inputs(site, tmp_path / "alone")
    assert run_cli("run", alone, "--as-of", as_of_date(site)).code == 0
    assert differing_tables(site, alone) == []


def test_its_commands_run_the_night_on_postgres(demo_site, tmp_path):
    site = copy_inputs(demo_site, tmp_path / "site")
    with native_compose(compose_config(tmp_path), site) as stack:
        for name in ("airflow", "dag-processor", "scheduler", "mlflow", "report"):
            stack.start(name)
        api = AirflowApi(stack.ports["8080"], prepare_home(site))
        assert wait_for(api.finished_runs, "the scheduled run", 600)[0]["state"] == "success"
        assert listeners_off_loopback(psutil.Process().children(recursive=True)) == []
    assert_same_as_one_command(site, tmp_path)


def test_two_workers_give_one_machines_tables_though_one_is_killed(demo_site, tmp_path):
    site = copy_inputs(demo_site, tmp_path / "site")
    with site.settings_file.open("a") as settings:
        settings.write("[schedule]\nretry_delay_s = 1\n[vibration]\nrecordings_per_shard = 150\n")
    config = compose_config(
        tmp_path, "--profile=celery", BELTWISE_EXECUTOR="CeleryExecutor", BELTWISE_WORKER_TASKS="1"
    )
    with native_compose(config, site) as stack:
        for name in ("redis", "airflow", "dag-processor"):
            stack.start(name)
        for host in ("first", "second"):
            # Containers have a host name and a pid file each.
            names = ["--celery-hostname", f"celery@{host}", "--pid", str(tmp_path / f"{host}.pid")]
            doomed = stack.start("worker", host, *names)
        api = AirflowApi(stack.ports["8080"], prepare_home(site))
        stack.supervisor.start(stack.service("scheduler"))

        def doomed_is_extracting():
            pids = {child.pid for child in doomed.children(recursive=True)}
            running = [t for t in api.tasks() if t["state"] == "running" and t["map_index"] >= 0]
            return any(task["pid"] in pids for task in running)

        wait_for(doomed_is_extracting, "the second worker to take a shard", pause_s=0.1)
        for process in [doomed, *doomed.children(recursive=True)]:
            process.kill()

        assert wait_for(api.finished_runs, "the scheduled run", 900)[0]["state"] == "success"
        shards = [task for task in api.tasks() if task["task_id"] == "extract_features"]
        assert len(shards) > 2
        assert {task["state"] for task in shards} == {"success"}
        assert max(task["try_number"] for task in shards) > 1
    assert_same_as_one_command(site, tmp_path)
