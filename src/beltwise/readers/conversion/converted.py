"""A converted column, and the Arrow arrays that hold one."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from beltwise.readers.sheets import Integers, Mask
from beltwise.readers.values.distinct import Faults
from beltwise.readers.values.numbers import Floats, Numbers
from beltwise.readers.values.times import ABSENT, Instants


@dataclass(frozen=True)
class Converted:
    values: pa.Array
    faults: Faults
    numbers: Numbers | None = None
    instants: Instants | None = None


def is_null(values: pa.Array) -> Mask:
    return np.array(values.is_null().to_numpy(zero_copy_only=False))


def repeated(text: str, size: int) -> pa.Array:
    return pa.repeat(pa.scalar(text, pa.string()), size)


def time_array(micros: Integers) -> pa.Array:
    return pa.array(micros, pa.timestamp("us"), micros == ABSENT)


def float_array(values: Floats) -> pa.Array:
    return pa.array(values, pa.float64(), np.isnan(values))
