import os
import shutil
from pathlib import Path

import pytest
from filelock import FileLock
from hypothesis import settings as hypothesis_settings

from beltwise.site import Site
from tests.support import SMALL_MODEL, run_cli, write_files

SHARED = Path(__file__).resolve().parents[2] / "shared"

os.environ["MLFLOW_DISABLE_TELEMETRY"] = "true"
hypothesis_settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
hypothesis_settings.load_profile("seeded")


@pytest.fixture(scope="session")
def shared():
    if not SHARED.is_dir():
        pytest.skip("../shared, the public data, is not here")
    return SHARED


@pytest.fixture(scope="session")
def make_site(tmp_path_factory):
    """Make a site from {path under inbox: content}, with a small wear model unless told."""

    def make(files=None, settings=""):
        site = Site(tmp_path_factory.mktemp("site"))
        site.inbox.mkdir()
        write_files(site.inbox, files or {})
        model = "" if "[wear_model]" in settings else SMALL_MODEL
        site.settings_file.write_text(f"{settings}\n{model}", encoding="utf-8")
        return site

    return make


@pytest.fixture(scope="session")
def copy_shared_site(shared, tmp_path_factory):
    def copy(name):
        site = Site(tmp_path_factory.mktemp("shared-site"))
        write_files(
            site.root,
            {
                path.relative_to(shared / name): path.read_bytes()
                for path in (shared / name).rglob("*")
                if path.is_file()
            },
        )
        return site

    return copy


@pytest.fixture(scope="session")
def demo_site(tmp_path_factory):
    """A finished `demo --quick`, shared by every worker. Copy it before changing it."""
    run_folder = tmp_path_factory.getbasetemp()
    if "PYTEST_XDIST_WORKER" in os.environ:
        run_folder = run_folder.parent
    site = Site(run_folder / "demo")
    with FileLock(run_folder / "demo.lock"):
        if not site.warehouse.exists():
            outcome = run_cli("demo", site, "--quick")
            assert outcome.code == 0, outcome.out + outcome.err
    return site


@pytest.fixture
def demo_copy(demo_site, tmp_path):
    return Site(Path(shutil.copytree(demo_site.root, tmp_path / "demo")))
