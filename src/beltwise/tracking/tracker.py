"""Logging runs and registering models."""

from __future__ import annotations

import math
import os
import re
import tempfile
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path
from typing import TYPE_CHECKING, Any

from beltwise.errors import TrackingError
from beltwise.site import Site
from beltwise.tracking import location

if TYPE_CHECKING:
    import pandas as pd
    from mlflow import MlflowClient

_QUIET_AND_PROMPT = {
    "MLFLOW_LOGGING_LEVEL": "ERROR",
    "MLFLOW_SUPPRESS_PRINTING_URL_TO_STDOUT": "true",
    "MLFLOW_ENABLE_ARTIFACTS_PROGRESS_BAR": "false",
    # By default the client spends minutes retrying a server that is down.
    "MLFLOW_HTTP_REQUEST_MAX_RETRIES": "1",
    "MLFLOW_HTTP_REQUEST_TIMEOUT": "20",
}
_MODEL_REQUIREMENTS = ("beltwise", "scikit-learn", "numpy", "pandas", "skops")


@dataclass(frozen=True)
class LoggedRun:
    run_id: str
    experiment_id: str


@contextmanager
def open_tracker(site: Site) -> Iterator[Tracker]:
    """Connect to the site's MLflow. Any failure to log becomes a TrackingError."""
    with _as_tracking_error(site):
        prepare_tracking(site)
        from mlflow import MlflowClient

        uri = location.tracking_uri(site)
        client = MlflowClient(tracking_uri=uri, registry_uri=uri)
        client.search_experiments(max_results=1)
    yield Tracker(site, client)


def prepare_tracking(site: Site) -> None:
    """Turn telemetry off, and make the site's own tracking database if it has none."""
    from filelock import FileLock

    os.environ.update(location.OFFLINE_ENVIRONMENT)
    for name, value in _QUIET_AND_PROMPT.items():
        os.environ.setdefault(name, value)
    if location.server_uri(site):
        return
    site.mlflow.mkdir(parents=True, exist_ok=True)
    # The UI and a run may both be the first to need it.
    with FileLock(site.mlflow / ".set-up.lock"):
        if not location.local_database(site).exists():
            _create_database(site)
    location.follow_moved_site(site)


@dataclass(frozen=True)
class Tracker:
    site: Site
    client: MlflowClient

    def log_run(
        self,
        experiment: str,
        name: str,
        *,
        params: Mapping[str, object] | None = None,
        metrics: Mapping[str, float | None] | None = None,
        tags: Mapping[str, str] | None = None,
        tables: Mapping[str, pd.DataFrame] | None = None,
        figures: Mapping[str, str] | None = None,
    ) -> LoggedRun:
        """Log one finished run. `figures` are SVG text; metrics with no value are left out."""
        from mlflow.entities import Metric, Param

        now_ms = int(time.time() * 1000)
        data = "simulated" if self.site.settings.simulated else "site"
        with _as_tracking_error(self.site), tempfile.TemporaryDirectory() as folder:
            experiment_id = self._experiment_id(experiment)
            run = self.client.create_run(
                experiment_id, run_name=name, tags={"data": data, **(tags or {})}
            )
            self.client.log_batch(
                run.info.run_id,
                params=[Param(key, str(value)) for key, value in (params or {}).items()],
                metrics=[
                    Metric(key, float(value), now_ms, 0)
                    for key, value in (metrics or {}).items()
                    if value is not None and math.isfinite(value)
                ],
            )
            for table_name, table in (tables or {}).items():
                inert = table.map(_spreadsheet_text).rename(columns=_spreadsheet_text)
                inert.to_csv(Path(folder, f"{table_name}.csv"), index=False)
            for figure_name, svg in (figures or {}).items():
                Path(folder, f"{figure_name}.svg").write_text(svg, encoding="utf-8")
            self.client.log_artifacts(run.info.run_id, folder)
            self.client.set_terminated(run.info.run_id)
        return LoggedRun(run.info.run_id, experiment_id)

    def log_model(self, run: LoggedRun, model: Any) -> None:
        """Save a fitted estimator with its run, to be loaded from `runs:/RUN_ID/model`."""
        import mlflow.sklearn
        import skops.io

        with _as_tracking_error(self.site), tempfile.TemporaryDirectory() as folder:
            mlflow.sklearn.save_model(
                model,
                folder,
                pip_requirements=[f"{name}=={version(name)}" for name in _MODEL_REQUIREMENTS],
                serialization_format="skops",
                skops_trusted_types=skops.io.get_untrusted_types(data=skops.io.dumps(model)),
            )
            self.client.log_artifacts(run.run_id, folder, "model")

    def register(self, run: LoggedRun, model: Any, name: str, alias: str = "champion") -> str:
        """Log `model`, make it `models:/NAME@ALIAS`, and return its version."""
        self.log_model(run, model)
        with _as_tracking_error(self.site):
            if not self.client.search_registered_models(f"name = '{name}'"):
                self.client.create_registered_model(name)
            source = f"{self.client.get_run(run.run_id).info.artifact_uri}/model"
            number = str(self.client.create_model_version(name, source, run.run_id).version)
            self.client.set_registered_model_alias(name, alias, number)
        return number

    def _experiment_id(self, name: str) -> str:
        found = self.client.get_experiment_by_name(name)
        if found is None:
            on_server = location.server_uri(self.site) is not None
            serves_artifacts = on_server and location.tracking_uri(self.site).startswith("http")
            folder = f"{location.local_artifacts_uri(self.site)}/{name}"
            # Without the tag, the UI opens on its pages for language models.
            kind = {"mlflow.experimentKind": "custom_model_development"}
            return self.client.create_experiment(name, None if serves_artifacts else folder, kind)
        if found.lifecycle_stage == "deleted":
            self.client.restore_experiment(found.experiment_id)
        return str(found.experiment_id)


def _spreadsheet_text(value: Any) -> Any:
    """Stop a spreadsheet from running a label as a formula."""
    is_formula = isinstance(value, str) and value.startswith(("=", "+", "-", "@", "\t", "\r"))
    return f"'{value}" if is_formula else value


def _create_database(site: Site) -> None:
    from mlflow.store.tracking.sqlalchemy_store import SqlAlchemyStore

    # Made aside, since MLflow cannot resume a first set-up that was killed half way.
    with tempfile.TemporaryDirectory(dir=site.mlflow, prefix=".new-") as folder:
        draft = Path(folder, "mlflow.db")
        SqlAlchemyStore(f"sqlite:///{draft}", location.local_artifacts_uri(site)).engine.dispose()
        draft.replace(location.local_database(site))


@contextmanager
def _as_tracking_error(site: Site) -> Iterator[None]:
    try:
        yield
    except Exception as error:
        cause = str(error).partition("\n")[0][:300]
        message = f"MLflow at {location.server_uri(site) or site.mlflow} failed: {cause}"
        # The message is published, and the address may hold a password.
        raise TrackingError(re.sub(r"//[^/\s]*@", "//", message)) from error
