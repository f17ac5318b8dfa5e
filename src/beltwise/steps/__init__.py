"""The steps of a run. Each has `run(site, as_of) -> StepResult` and is safe to repeat."""
