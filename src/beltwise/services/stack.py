"""The services that `beltwise up` runs for a site."""

import os
import sys
from dataclasses import dataclass

from beltwise.services.airflow import airflow_command, airflow_environment
from beltwise.services.supervisor import LOOPBACK, Service
from beltwise.site import Site
from beltwise.tracking.location import server_uri, ui_url


@dataclass(frozen=True)
class Ports:
    airflow: int
    mlflow: int
    report: int


@dataclass(frozen=True)
class Stack:
    migration: Service
    servers: list[Service]
    workers: list[Service]
    """Started once the servers answer, since tasks call Airflow's API."""
    addresses: dict[str, str]


def plan_stack(site: Site, ports: Ports) -> Stack:
    has_own_mlflow = not (server_uri(site) or "").startswith("http")
    addresses = {
        "Report": f"http://{LOOPBACK}:{ports.report}",
        "Airflow": f"http://{LOOPBACK}:{ports.airflow}",
        "MLflow": f"http://{LOOPBACK}:{ports.mlflow}" if has_own_mlflow else ui_url(site),
    }
    airflow = airflow_environment(site, ports.airflow)
    airflow["BELTWISE_MLFLOW_UI_URL"] = addresses["MLflow"]
    python = [sys.executable, "-m"]
    report = ["http.server", "--bind", LOOPBACK, "--directory", str(site.reports)]
    mlflow = ["beltwise.services.mlflow_ui", str(site.root), LOOPBACK, str(ports.mlflow)]
    api = airflow_command("api-server")
    servers = [
        Service("report", [*python, *report, str(ports.report)], dict(os.environ), ports.report),
        Service("airflow", api, airflow, ports.airflow, "/api/v2/monitor/health"),
    ]
    if has_own_mlflow:
        servers.append(
            Service("mlflow", [*python, *mlflow], dict(os.environ), ports.mlflow, "/health")
        )
    workers = [
        Service("dag-processor", airflow_command("dag-processor"), airflow),
        # The scheduler's log server cannot be kept to loopback.
        Service("scheduler", airflow_command("scheduler", "--skip-serve-logs"), airflow),
    ]
    migration = Service("airflow-set-up", airflow_command("db", "migrate"), airflow)
    return Stack(migration, servers, workers, addresses)
