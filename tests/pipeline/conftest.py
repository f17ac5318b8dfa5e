import importlib

import pytest

from beltwise.pipeline.graph import STEPS
from beltwise.steps.result import StepResult


@pytest.fixture
def set_step(monkeypatch):
    """Make every step do nothing, and give a way to put other work in a step's place."""

    def replace(name, run):
        monkeypatch.setattr(importlib.import_module(f"beltwise.steps.{name}"), "run", run)

    for step in STEPS:
        replace(step.name, lambda site, as_of: StepResult("Done."))
    return replace
