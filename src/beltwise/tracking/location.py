"""Where a site's MLflow is, and keeping that true when the site's folder moves."""

import os
import sqlite3
from contextlib import closing
from pathlib import Path
from urllib.parse import urlsplit

from beltwise.site import Site

DEFAULT_UI_PORT = 5000
OFFLINE_ENVIRONMENT = {
    "MLFLOW_DISABLE_TELEMETRY": "true",
    "MLFLOW_MODEL_CATALOG_URI": "",
    "DO_NOT_TRACK": "true",
}

# MLflow stores artifact folders as absolute addresses in these columns.
_ADDRESS_COLUMNS = (
    ("experiments", "artifact_location"),
    ("runs", "artifact_uri"),
    ("logged_models", "artifact_location"),
    ("model_versions", "source"),
    ("model_versions", "storage_location"),
)


def server_uri(site: Site) -> str | None:
    """The tracking URI that was set, if any. A replay always logs to its own folder."""
    if site.replay_of:
        return None
    return os.environ.get("BELTWISE_TRACKING_URI") or site.settings.tracking.uri


def local_database(site: Site) -> Path:
    return site.mlflow / "mlflow.db"


def local_artifacts_uri(site: Site) -> str:
    return (site.mlflow / "artifacts").as_uri()


def tracking_uri(site: Site) -> str:
    return server_uri(site) or f"sqlite:///{local_database(site)}"


def ui_url(site: Site) -> str:
    """The address for links, which must not carry a password from the tracking URI."""
    chosen = site.settings.tracking.ui_url or os.environ.get("BELTWISE_MLFLOW_UI_URL")
    parts = urlsplit(chosen or server_uri(site) or "")
    if parts.scheme not in ("http", "https"):
        return f"http://127.0.0.1:{DEFAULT_UI_PORT}"
    return f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}{parts.path.rstrip('/')}"


def follow_moved_site(site: Site) -> None:
    """Point the site's own MLflow at the folder that its artifacts are in now."""
    if not local_database(site).exists():
        return
    with closing(sqlite3.connect(local_database(site), timeout=30)) as database, database:
        # The default experiment, number 0, was made in the folder ARTIFACTS/0.
        [(default_folder,)] = database.execute(
            "select artifact_location from experiments where experiment_id = 0"
        )
        old, new = default_folder.removesuffix("/0"), local_artifacts_uri(site)
        if old == new:
            return
        for table, column in _ADDRESS_COLUMNS:
            database.execute(
                f"update {table} set {column} = :new || substr({column}, length(:old) + 1) "
                f"where substr({column}, 1, length(:old)) = :old",
                {"old": old, "new": new},
            )
