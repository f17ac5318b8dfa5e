"""The package as users install it, away from the checkout."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

from beltwise.services.airflow import airflow_command, airflow_environment, prepare_home
from beltwise.site import Site
from tests.support import as_of_date, free_port, query

pytestmark = pytest.mark.services
CHECKOUT = Path(__file__).parents[2]
PIP = [sys.executable, "-m", "pip", "--quiet"]


def run(*command, **options):
    done = subprocess.run(command, capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stdout[-5000:] + done.stderr[-5000:]
    return done.stdout


def sealed(package):
    """Words that run a command with no network and `package` read-only, even for root."""
    mount = 'mount --bind -o ro "$0" "$0" && exec "$@"'
    words = ["unshare", "--map-root-user", "--net", "--mount", "sh", "-c", mount, package]
    if subprocess.run([*words, "true"], capture_output=True).returncode != 0:
        pytest.skip("this machine does not allow the namespaces that cut off the network")
    return words


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_demo_and_the_dag_run_read_only_and_offline(source, tmp_path):
    requirement = f"git+{CHECKOUT.as_uri()}"
    if source == "wheel":
        run(*PIP, "wheel", "--no-deps", "--wheel-dir", tmp_path, CHECKOUT)
        requirement = next(tmp_path.glob("*.whl"))
    package, site = tmp_path / "installed", Site(tmp_path / "demo")
    run(*PIP, "install", "--no-deps", "--target", package, requirement)
    installed = {"PYTHONPATH": str(package), "XDG_CACHE_HOME": str(tmp_path / "cache")}
    outside = {"env": os.environ | installed, "cwd": tmp_path}
    seal = sealed(package)
    where = "from beltwise.site import bundled; print(bundled('dags'))"
    dags = Path(run(*seal, sys.executable, "-c", where, **outside).strip())
    assert dags.is_relative_to(package)

    run(*seal, package / "bin" / "beltwise", "demo", "--quick", **outside)
    prepare_home(site)
    outside["env"] = airflow_environment(site, free_port()) | installed
    outside["env"]["AIRFLOW__CORE__DAGS_FOLDER"] = str(dags)
    for words in (["db", "migrate"], ["dags", "test", "beltwise_nightly", as_of_date(site)]):
        run(*seal, *airflow_command(*words), **outside)

    assert list(query(site, "select status from runs")["status"]) == ["ok"] * 12


@pytest.mark.parametrize("release", ["1.0.0", "1.4.4"])
def test_a_duckdb_1_client_reads_every_table(release, demo_site, tmp_path):
    run(*PIP, "install", "--no-deps", "--only-binary=:all:", "-t", tmp_path, f"duckdb=={release}")
    script = (
        "import duckdb, sys; print(duckdb.__version__)\n"
        "warehouse = duckdb.connect(sys.argv[1], read_only=True)\n"
        "for (table,) in warehouse.execute('show tables').fetchall():\n"
        "    print(table, len(warehouse.execute(f'from {table}').fetchall()))\n"
    )
    command = [sys.executable, "-c", script, demo_site.warehouse]
    old = run(*command, env=os.environ | {"PYTHONPATH": str(tmp_path)}).splitlines()
    assert old[0] == release
    assert old[1:] == run(*command).splitlines()[1:]
