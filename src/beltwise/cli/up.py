"""`beltwise up`."""

from __future__ import annotations

import argparse
import contextlib
import signal
import time
from importlib.util import find_spec
from typing import TYPE_CHECKING

from beltwise.errors import BeltwiseError, UsageError
from beltwise.site import Site

if TYPE_CHECKING:
    from beltwise.services.stack import Stack

_STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    from beltwise.tracking.location import DEFAULT_UI_PORT

    parser.add_argument("site", metavar="SITE", help="the site's folder")
    for service, port in (("airflow", 8080), ("mlflow", DEFAULT_UI_PORT), ("report", 8000)):
        parser.add_argument(
            f"--{service}-port", type=_port, default=port, metavar="PORT", help=f"default: {port}"
        )


def run(args: argparse.Namespace) -> int:
    site = Site.open(args.site)
    if find_spec("airflow") is None:
        raise UsageError('`up` needs Airflow. In the checkout, run: pip install ".[airflow]"')
    from filelock import FileLock, Timeout

    from beltwise.services.airflow import prepare_home
    from beltwise.services.stack import Ports, plan_stack
    from beltwise.services.supervisor import port_is_free

    stack = plan_stack(site, Ports(args.airflow_port, args.mlflow_port, args.report_port))
    taken: set[int | None] = set()
    for server in stack.servers:
        if server.port in taken or not port_is_free(server.port or 0):
            raise UsageError(
                f"Port {server.port} is in use. Stop what holds it, "
                f"or choose another with --{server.name}-port."
            )
        taken.add(server.port)
    password = prepare_home(site)
    site.reports.mkdir(exist_ok=True)
    try:
        with FileLock(site.airflow_home / "up.lock", timeout=0):
            _serve(site, stack, password)
    except Timeout:
        raise BeltwiseError(f"`beltwise up` is already running for {site.root}.") from None
    print("Stopped.")
    return 0


def _serve(site: Site, stack: Stack, password: str) -> None:
    from beltwise.services.airflow import USER
    from beltwise.services.supervisor import supervise

    for stop_signal in _STOP_SIGNALS:
        signal.signal(stop_signal, _interrupt_once)
    print("Starting Airflow, MLflow and the report.", flush=True)
    with supervise(site.logs) as supervisor, contextlib.suppress(KeyboardInterrupt):
        supervisor.run_to_end(stack.migration)
        for server in stack.servers:
            supervisor.start(server)
        supervisor.wait_until_healthy(stack.servers)
        for worker in stack.workers:
            supervisor.start(worker)
        for name, address in stack.addresses.items():
            print(f"  {name:<8} {address}")
        print(
            f"  Airflow login: user {USER}, password {password}\n"
            f"The nightly run starts at {site.settings.schedule.at:%H:%M} "
            f"{site.settings.timezone}. Ctrl-C stops everything.",
            flush=True,
        )
        while True:
            supervisor.check()
            time.sleep(1)


def _interrupt_once(*_: object) -> None:
    # A second Ctrl-C would cut the stopping short, and leave servers behind.
    for stop_signal in _STOP_SIGNALS:
        signal.signal(stop_signal, signal.SIG_IGN)
    raise KeyboardInterrupt


def _port(text: str) -> int:
    if not text.isdecimal() or not 0 < int(text) < 2**16:
        raise argparse.ArgumentTypeError(f"{text!r} is not a port from 1 to 65535")
    return int(text)
