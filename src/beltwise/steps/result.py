"""What a step tells the pipeline."""

from dataclasses import dataclass


@dataclass(frozen=True)
class StepResult:
    summary: str
    skipped: bool = False
    """The site has too little data for the step; `summary` says what is missing."""
    input_problems: int = 0
    """Files refused plus rows that could not be read."""
    failure: str | None = None
    """The step wrote its tables, but this part of its work failed."""
