"""The step graph, and how a run goes through it."""
