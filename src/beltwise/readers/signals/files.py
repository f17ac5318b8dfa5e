"""Finding the file that a manifest names, and reading it by what its first bytes say it is."""

import os
import re
from collections.abc import Callable
from pathlib import Path

from beltwise.readers.signals import binary
from beltwise.readers.signals.channels import BadRecording, Channel
from beltwise.settings.vibration import VibrationSettings

_Reader = Callable[[Path, int], list[Channel]]
_FORMATS: list[tuple[bytes, str, _Reader]] = [
    (rb"RIFF|RIFX|RF64", "WAV", binary.read_wav),
    (rb"MATLAB 7\.3|\x89HDF", "MATLAB", binary.read_matlab_hdf5),
    (rb"MATLAB", "MATLAB", binary.read_matlab),
    (rb"\x93NUMPY", "NumPy", binary.read_npy),
    (rb"PK\x03\x04", "NumPy", binary.read_npz),
    (rb"TDSm", "TDMS", binary.read_tdms),
    (rb"\s*    -1 *[\r\n]+ +\d+b?\s", "UFF58", binary.read_uff),
]


def locate(inbox: Path, folder: str, listed: str) -> str:
    """Where a file named from `folder` really lies, from the resolved inbox down."""
    name = listed.replace("\\", "/")
    if "\0" in name or re.match(r"/|[A-Za-z]:/", name):
        raise BadRecording("is not a path from the manifest's folder")
    real = os.path.realpath(f"{inbox}/{folder}/{name}")
    if not real.startswith(inside := f"{inbox}{os.sep}"):
        raise BadRecording("lies outside the inbox")
    return real.removeprefix(inside).replace(os.sep, "/")


def read_channels(path: Path, settings: VibrationSettings) -> list[Channel]:
    """Read every channel of a signal file."""
    label = "text"
    try:
        if not path.is_file():
            raise BadRecording("is missing")
        size = path.stat().st_size
        if size == 0:
            raise BadRecording("is empty")
        if size > settings.max_file_mb * 1e6:
            raise BadRecording(f"is over the limit of {settings.max_file_mb:g} MB")
        label, reader = _recognise(path)
        # As many float64 values as would fill the largest file allowed.
        return reader(path, int(settings.max_file_mb * 1e6 / 8))
    except (BadRecording, ImportError):
        raise
    except PermissionError:
        raise BadRecording("cannot be opened: permission denied") from None
    except Exception as error:  # Each library has its own errors for damaged bytes.
        detail = str(error).replace(str(path), path.name).strip()[:160]
        raise BadRecording(f"is cut short or is not valid {label} ({detail})") from None


def _recognise(path: Path) -> tuple[str, _Reader]:
    with path.open("rb") as file:
        head = file.read(256)
    for signature, label, reader in _FORMATS:
        if re.match(signature, head):
            return label, reader
    if path.suffix.lower() == ".mat":
        # Version 4 has no signature, and HDF5 may start with an empty block.
        return "MATLAB", binary.read_matlab if any(head) else binary.read_matlab_hdf5
    from beltwise.readers.signals.text import read_text

    return "text", read_text
