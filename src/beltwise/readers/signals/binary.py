"""Signals in WAV, MATLAB, NumPy, UFF58 and TDMS files, each through its usual library."""

import math
import zipfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from beltwise.readers.signals.channels import (
    BadRecording,
    Channel,
    channels_of_variables,
    with_time_axis,
)

_UFF_TIME_RESPONSES = (0, 1)


def read_wav(path: Path, max_values: int) -> list[Channel]:
    """Whole-number samples are scaled so that full scale is one unit."""
    from scipy.io import wavfile

    with path.open("rb") as file:
        head = file.read(8)
    declared = int.from_bytes(head[4:], "big" if head.startswith(b"RIFX") else "little")
    # SciPy reads a cut file with only a warning. A streaming recorder leaves the size unset.
    if path.stat().st_size < declared < 0x7FFFFFFF:
        raise BadRecording("is cut short: it is smaller than its header says")
    rate_hz, data = wavfile.read(path)
    _limit(data.size, max_values)
    if data.dtype.kind in "iu":
        half_range = 2.0 ** (8 * data.itemsize - 1)
        data = data / half_range - (data.dtype.kind == "u")
    return [Channel(samples, rate_hz=float(rate_hz)) for samples in np.atleast_2d(data.T)]


def read_matlab(path: Path, max_values: int) -> list[Channel]:
    from scipy.io import loadmat, whosmat

    _limit(sum(math.prod(shape) for _, shape, _ in whosmat(path, appendmat=False)), max_values)
    content = loadmat(path, appendmat=False, simplify_cells=True)
    return channels_of_variables(dict(_flatten(content)))


def read_matlab_hdf5(path: Path, max_values: int) -> list[Channel]:
    import h5py

    datasets = {}

    def collect(name: str, item: Any) -> None:
        # A dataset may keep its bytes in any other file, which would lead out of the inbox.
        if isinstance(item, h5py.Dataset) and not (item.external or item.is_virtual):
            is_text = item.attrs.get("MATLAB_class") in (b"char", "char")
            if not (is_text or name.startswith("#")):
                datasets[name.replace("/", ".")] = item

    with h5py.File(path, "r", locking=False) as file:
        file.visititems(collect)
        _limit(sum(dataset.size for dataset in datasets.values()), max_values)
        return channels_of_variables({n: np.asarray(d[()]) for n, d in datasets.items()})


def read_npy(path: Path, max_values: int) -> list[Channel]:
    array = np.load(path, allow_pickle=False)
    _limit(array.size, max_values)
    fields = array.dtype.names
    return channels_of_variables({name: array[name] for name in fields} if fields else {"": array})


def read_npz(path: Path, max_values: int) -> list[Channel]:
    with zipfile.ZipFile(path) as archive:
        _limit(sum(member.file_size for member in archive.infolist()) // 8, max_values)
    with np.load(path, allow_pickle=False) as arrays:
        return channels_of_variables({name: np.asarray(arrays[name]) for name in arrays})


def read_uff(path: Path, max_values: int) -> list[Channel]:
    import pyuff

    file = pyuff.UFF(str(path))
    sets = [file.read_sets(n) for n, kind in enumerate(file.get_set_types()) if kind == 58]
    if not sets:
        raise BadRecording("is cut short, or holds no dataset 58")
    _limit(sum(dataset["num_pts"] for dataset in sets), max_values)
    return [_uff_channel(dataset) for dataset in sets]


def read_tdms(path: Path, max_values: int) -> list[Channel]:
    from nptdms import TdmsFile

    # Given a path, the library would also trust an index file beside it.
    with path.open("rb") as stream, TdmsFile.open(stream) as file:
        if file.file_status.incomplete_final_segment:
            raise BadRecording("is cut short: its last segment is incomplete")
        found = [channel for group in file.groups() for channel in group.channels()]
        _limit(sum(map(len, found)), max_values)
        return with_time_axis([_tdms_channel(c) for c in found if c.dtype.kind in "fiu"])


def _limit(values: int, max_values: int) -> None:
    if values > max_values:
        raise BadRecording(f"holds more than {max_values:,} values")


def _flatten(struct: dict[str, Any], prefix: str = "") -> Iterator[tuple[str, NDArray[Any]]]:
    for name, value in struct.items():
        if isinstance(value, dict):
            yield from _flatten(value, f"{prefix}{name}.")
        elif isinstance(value, list):
            yield from _flatten({str(n): v for n, v in enumerate(value, 1)}, f"{prefix}{name}.")
        elif not name.startswith("__"):
            yield prefix + name, np.asarray(value)


def _uff_channel(dataset: dict[str, Any]) -> Channel:
    samples, count = dataset["data"], dataset["num_pts"]
    fault = None
    if dataset["func_type"] not in _UFF_TIME_RESPONSES or np.iscomplexobj(samples):
        fault = "holds a spectrum or another function, not a time waveform"
    elif len(samples) < count:
        fault = f"is cut short: it has {len(samples):,} of its {count:,} samples"
    step_s = (
        dataset["abscissa_inc"] if dataset["abscissa_spacing"] else np.diff(dataset["x"]).mean()
    )
    names = (dataset["id1"], dataset["ordinate_axis_lab"], dataset["rsp_ent_name"])
    return Channel(
        samples[:count],
        tuple(name for name in names if name and name != "NONE"),
        rate_hz=float(f"{1 / step_s:.6g}") if step_s > 0 else None,
        unit=dataset["ordinate_axis_units_lab"],
        fault=fault,
    )


def _tdms_channel(channel: Any) -> Channel:
    step_s = channel.properties.get("wf_increment", 1)
    return Channel(
        channel[:],
        (f"{channel.group_name}/{channel.name}", channel.name),
        # LabVIEW writes a step of 1 for data that has no timing.
        rate_hz=float(f"{1 / step_s:.9g}") if 0 < step_s < 1 else None,
        unit=channel.properties.get("unit_string"),
    )
