import pytest

from beltwise.steps.ingest import inbox
from tests.ingest.support import Nights


@pytest.fixture
def nights(make_site, monkeypatch):
    monkeypatch.setattr(inbox, "_QUIET_S", 0)
    return Nights(make_site())
