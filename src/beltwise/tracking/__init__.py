"""MLflow: the only package that imports it, and only when something is logged."""

from beltwise.tracking.tracker import LoggedRun, Tracker, open_tracker

__all__ = ["LoggedRun", "Tracker", "open_tracker"]
