"""Starting a few server processes, watching them, and stopping all that they started."""

import contextlib
import http.client
import socket
import subprocess
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import psutil

from beltwise.errors import BeltwiseError

LOOPBACK = "127.0.0.1"
_START_TIMEOUT_S = 300
_STOP_TIMEOUT_S = 15
_LOG_LIMIT_BYTES = 20_000_000


@dataclass(frozen=True)
class Service:
    name: str
    command: list[str]
    environment: dict[str, str]
    port: int | None = None
    health_path: str = "/"


def port_is_free(port: int) -> bool:
    try:
        socket.create_server((LOOPBACK, port)).close()
    except OSError:
        return False
    return True


class Supervisor:
    def __init__(self, logs: Path) -> None:
        self._logs = logs
        self._processes: dict[str, psutil.Popen] = {}

    def run_to_end(self, service: Service) -> None:
        if self.start(service).wait() != 0:
            raise self._failure(service.name, "failed")
        del self._processes[service.name]

    def start(self, service: Service) -> psutil.Popen:
        self._logs.mkdir(parents=True, exist_ok=True)
        with self._log(service.name).open("ab") as log:
            # Its own session keeps Ctrl-C from reaching it before `stop` has listed its children.
            self._processes[service.name] = psutil.Popen(
                service.command,
                env=service.environment,
                cwd=self._logs,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                start_new_session=True,
            )
        return self._processes[service.name]

    def wait_until_healthy(self, services: Sequence[Service]) -> None:
        deadline = time.monotonic() + _START_TIMEOUT_S
        for service in services:
            while service.port and not _answers(service.port, service.health_path):
                self.check()
                if time.monotonic() > deadline:
                    raise self._failure(service.name, "did not start in time")
                time.sleep(0.3)

    def check(self) -> None:
        """Raise if a service has stopped, and keep the logs of the others short."""
        for name, process in self._processes.items():
            if process.poll() is not None:
                raise self._failure(name, "stopped")
            log = self._log(name)
            if log.exists() and log.stat().st_size > _LOG_LIMIT_BYTES:
                log.with_suffix(".old.log").write_bytes(log.read_bytes())
                log.write_bytes(b"")

    def stop(self) -> None:
        family: list[psutil.Process] = []
        for process in self._processes.values():
            with contextlib.suppress(psutil.NoSuchProcess):
                family += [process, *process.children(recursive=True)]
        for end in (psutil.Process.terminate, psutil.Process.kill):
            for member in family:
                with contextlib.suppress(psutil.NoSuchProcess):
                    end(member)
            _, family = psutil.wait_procs(family, timeout=_STOP_TIMEOUT_S)

    def _log(self, name: str) -> Path:
        return self._logs / f"{name}.log"

    def _failure(self, name: str, what: str) -> BeltwiseError:
        return BeltwiseError(f"{name} {what}. Its log is {self._log(name)}.")


@contextlib.contextmanager
def supervise(logs: Path) -> Iterator[Supervisor]:
    supervisor = Supervisor(logs)
    try:
        yield supervisor
    finally:
        supervisor.stop()


def _answers(port: int, path: str) -> bool:
    try:
        with contextlib.closing(http.client.HTTPConnection(LOOPBACK, port, timeout=5)) as server:
            server.request("GET", path)
            return server.getresponse().status == http.HTTPStatus.OK
    except (OSError, http.client.HTTPException):
        return False
