"""One measured figure."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Figure:
    name: str
    value: float
    unit: str
    data: str
    """Where it comes from: simulated data, laboratory bearings or real belts."""
    target: str = ""
    met: bool | None = None
