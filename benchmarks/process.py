"""Timing a whole process, with the peak memory of everything that it starts."""

import contextlib
import subprocess
import sys
import tempfile
import threading
import time
from dataclasses import dataclass
from pathlib import Path

import psutil

BELTWISE = Path(sys.executable).with_name("beltwise")


@dataclass(frozen=True)
class Timing:
    wall_s: float
    peak_mb: float
    output: str


def time_process(*command: object, env: dict[str, str] | None = None) -> Timing:
    """Run `command`. Exit status 3, for dirty input, counts as done."""
    with tempfile.TemporaryFile("w+") as output:
        started = time.perf_counter()
        process = subprocess.Popen(
            [str(word) for word in command], stdout=output, stderr=output, env=env
        )
        ended, peaks = threading.Event(), [0]
        watcher = threading.Thread(target=_watch_memory, args=(process.pid, ended, peaks))
        watcher.start()
        status = process.wait()
        wall_s = time.perf_counter() - started
        ended.set()
        watcher.join()
        output.seek(0)
        text = output.read()
    if status not in (0, 3):
        raise RuntimeError(f"{command} exited with {status}:\n{text}")
    return Timing(wall_s, max(peaks) / 1e6, text)


def _watch_memory(pid: int, ended: threading.Event, peaks: list[int]) -> None:
    while not ended.wait(0.05):
        with contextlib.suppress(psutil.Error):
            parent = psutil.Process(pid)
            family = [parent, *parent.children(recursive=True)]
            peaks.append(sum(member.memory_info().rss for member in family))
