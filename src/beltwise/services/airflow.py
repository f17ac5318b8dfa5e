"""Airflow for one site on one machine: its home, its login and its settings."""

import base64
import json
import os
import secrets
import sys
from pathlib import Path

from beltwise.site import Site, bundled

USER = "admin"
_PASSWORDS_FILE = "simple_auth_manager_passwords.json.generated"


def airflow_command(*arguments: str) -> list[str]:
    return [sys.executable, "-m", "airflow", *arguments]


def prepare_home(site: Site) -> str:
    """Make Airflow's home with secrets of its own, and return the login's password."""
    home = site.airflow_home
    home.mkdir(mode=0o700, parents=True, exist_ok=True)
    # Left to itself, Airflow writes absolute paths here, and the site could not be moved.
    _write_once(
        home / "airflow.cfg",
        f"[core]\nfernet_key = {base64.urlsafe_b64encode(os.urandom(32)).decode()}\n"
        f"[api]\nsecret_key = {secrets.token_hex(32)}\n"
        f"[api_auth]\njwt_secret = {secrets.token_hex(64)}\n",
    )
    _write_once(home / _PASSWORDS_FILE, json.dumps({USER: secrets.token_hex(10)}))
    return str(json.loads((home / _PASSWORDS_FILE).read_text(encoding="utf-8"))[USER])


def airflow_environment(site: Site, port: int) -> dict[str, str]:
    """The environment for Airflow's processes. Settings for any other Airflow are left out."""
    inherited = {name: value for name, value in os.environ.items() if "AIRFLOW" not in name}
    address = f"http://127.0.0.1:{port}"
    bypass = ",".join(filter(None, ["127.0.0.1", os.environ.get("no_proxy")]))
    return inherited | {
        "PATH": os.pathsep.join([str(Path(sys.executable).parent), os.environ.get("PATH", "")]),
        "no_proxy": bypass,
        "BELTWISE_SITE": str(site.root),
        "AIRFLOW_HOME": str(site.airflow_home),
        "AIRFLOW__API__HOST": "127.0.0.1",
        "AIRFLOW__API__PORT": str(port),
        "AIRFLOW__API__BASE_URL": address,
        "AIRFLOW__CORE__EXECUTION_API_SERVER_URL": f"{address}/execution/",
        "AIRFLOW__CORE__DAGS_FOLDER": str(bundled("dags")),
        "AIRFLOW__CORE__DAGS_ARE_PAUSED_AT_CREATION": "false",
        "AIRFLOW__CORE__DEFAULT_TIMEZONE": site.settings.timezone,
        "AIRFLOW__CORE__HOSTNAME_CALLABLE": "socket.gethostname",
        "AIRFLOW__CORE__LOAD_EXAMPLES": "false",
        "AIRFLOW__CORE__PARALLELISM": "2",
        "AIRFLOW__DAG_PROCESSOR__MIN_FILE_PROCESS_INTERVAL": "300",
        "AIRFLOW__DAG_PROCESSOR__PARSING_PROCESSES": "1",
        "AIRFLOW__LOGGING__UVICORN_LOGGING_LEVEL": "WARNING",
    }


def _write_once(path: Path, secret: str) -> None:
    if not path.exists() or path.stat().st_size == 0:
        path.touch(mode=0o600)
        path.write_text(secret, encoding="utf-8")


def set_up_server(site: Site) -> None:
    """What docker-compose.yml runs before Airflow, with Airflow's settings in its environment."""
    prepare_home(site)
    site.reports.mkdir(exist_ok=True)
    print(f"Airflow's login is in state/airflow/{_PASSWORDS_FILE}.", flush=True)
    os.execv(sys.executable, airflow_command("db", "migrate"))


if __name__ == "__main__":
    set_up_server(Site.open(sys.argv[1]))
