"""Serve a site's own MLflow: `python -m beltwise.services.mlflow_ui SITE HOST PORT`."""

import os
import sys

from beltwise.site import Site
from beltwise.tracking import location
from beltwise.tracking.tracker import prepare_tracking


def serve(site: Site, host: str, port: str) -> None:
    prepare_tracking(site)
    # MLflow's default workers and job runner take gigabytes that a viewer does not need.
    os.environ["MLFLOW_SERVER_ENABLE_JOB_EXECUTION"] = "false"
    arguments = [
        *("--host", host, "--port", port, "--workers", "1"),
        *("--backend-store-uri", location.tracking_uri(site)),
        *("--default-artifact-root", location.local_artifacts_uri(site)),
        "--no-serve-artifacts",
    ]
    os.execv(sys.executable, [sys.executable, "-m", "mlflow", "server", *arguments])


if __name__ == "__main__":
    serve(Site.open(sys.argv[1]), *sys.argv[2:])
