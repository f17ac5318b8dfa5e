"""The waveforms of labelled recordings, kept so that training never needs the inbox."""

from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from beltwise.site import Site
from beltwise.steps.vibration.drafts import replacing

KEPT_SECONDS = 30


def waveform_path(site: Site, signal_id: int) -> Path:
    return site.archive / "waveforms" / f"{signal_id:016x}.f32"


def keep_waveform(site: Site, signal_id: int, samples_g: NDArray[np.float32], hz: float) -> None:
    path = waveform_path(site, signal_id)
    if not path.exists():
        with replacing(path) as draft:
            samples_g[: round(KEPT_SECONDS * hz)].astype("<f4").tofile(draft)


def load_waveform(site: Site, signal_id: int) -> NDArray[np.float32] | None:
    """In g. None if the recording was labelled only after its file had left the inbox."""
    path = waveform_path(site, signal_id)
    return np.fromfile(path, "<f4") if path.exists() else None
