"""The units that people write, each as a multiple of the unit that Beltwise keeps."""

import re
from collections.abc import Mapping

Units = Mapping[str, float]

_INCH_MM = 25.4
_FOOT_M = 0.3048
_POUND_T = 0.00045359237


def _spelled(factors: dict[str, float]) -> Units:
    return {name: factor for names, factor in factors.items() for name in names.split()}


MILLIMETRES = _spelled(
    {
        "mm millimetre millimetres millimeter millimeters": 1,
        "cm centimetres centimeters": 10,
        "m metre metres meter meters": 1000,
        "in inch inches ins": _INCH_MM,
        "ft foot feet": 12 * _INCH_MM,
        "thou mils": _INCH_MM / 1000,
    }
)
METRES = {name: mm / 1000 for name, mm in MILLIMETRES.items()} | {"km": 1000.0}
METRES_PER_SECOND = _spelled(
    {
        "ms msec mps ms1": 1,
        "mmin mpm": 1 / 60,
        "fts fps ftsec": _FOOT_M,
        "ftmin fpm": _FOOT_M / 60,
        "kmh": 1 / 3.6,
    }
)
KILONEWTONS_PER_METRE = _spelled({"knm nmm": 1, "piw lbin lbfin": 0.175126835})
TONNES = _spelled(
    {
        "t tonne tonnes wmt wet wett wettonnes metrictons metrictonnes": 1,
        "kg": 0.001,
        "kt kilotonnes 000t 000s": 1e3,
        "megatonnes milliontonnes": 1e6,
        "shorttons ustons": 2000 * _POUND_T,
        "longtons": 2240 * _POUND_T,
        "lb lbs": _POUND_T,
    }
)
# One movement is never megatonnes, so there MT is the metric ton. A plan could mean either.
MOVED_TONNES = {**TONNES, "mt": 1.0}
DAYS = _spelled({"d day days": 1, "wk wks week weeks": 7, "month months": 365.25 / 12})
HERTZ = _spelled({"hz ss sps": 1, "khz kss": 1000})
REVOLUTIONS_PER_MINUTE = _spelled({"rpm rmin revmin 1min min1": 1, "hz": 60})


def spelling_key(text: str) -> str:
    """Reduce a header or a unit to what matters: not its case, spacing or punctuation."""
    text = re.sub(r"(?<![A-Za-z])Mt(?![A-Za-z])", "megatonnes", text)
    text = re.sub(r"""(?:^|(?<=[(\[]))(?:["”]|′′|'')(?=$|[)\]])""", "in", text.strip())
    return re.sub(r"[^\w%]|_", "", text.casefold())
