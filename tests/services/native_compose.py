"""docker-compose.yml's own commands, settings and health checks, run without containers.

Only what a container would supply is changed: host names and 0.0.0.0 become loopback, ports
become free ones, and the image's folders become this machine's. Postgres is set up as its
image would do it.
"""

import contextlib
import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from beltwise.services.supervisor import Service, supervise
from tests.support import free_port, wait_for

CHECKOUT = Path(__file__).parents[2]
# They choose the arithmetic's kernels, and tables are compared with this process's to the last bit.
BLAS_SETTINGS = {name: text for name, text in os.environ.items() if name.startswith("OPENBLAS_")}


def compose_config(folder, *options, **variables):
    """The file as docker-compose resolves it, with secrets from `make .env`."""
    subprocess.run(["make", "-s", "-f", CHECKOUT / "Makefile", ".env"], cwd=folder, check=True)
    done = run_compose("--env-file", folder / ".env", *options, **variables)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


def run_compose(*options, **variables):
    path = os.pathsep.join([str(CHECKOUT / ".venv" / "tools" / "bin"), os.environ["PATH"]])
    return subprocess.run(
        [
            "docker-compose",
            "-f",
            CHECKOUT / "docker-compose.yml",
            *options,
            "config",
            "--format=json",
        ],
        env={"PATH": path, **variables},
        capture_output=True,
        text=True,
    )


class NativeCompose:
    def __init__(self, config, site, supervisor):
        self.services, self.site, self.supervisor = config["services"], site, supervisor
        self.ports = {port: str(free_port()) for port in ("5432", "6379", "8080", "5000", "8000")}

    def localise(self, text):
        text = re.sub(r"\b(postgres|redis|airflow)(?=:\d{4}\b)|0\.0\.0\.0", "127.0.0.1", text)
        text = re.sub(r"\b\d{4}\b", lambda port: self.ports.get(port[0], port[0]), text)
        text = re.sub(r"^/site\b", str(self.site.root), text)
        return text.replace("/opt/beltwise", str(CHECKOUT)).replace("$$", "$")

    def service(self, name, host=None, *extra_words):
        declared = self.services[name]
        environment = {key: self.localise(text) for key, text in declared["environment"].items()}
        environment["PATH"] = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
        environment |= {"HOSTNAME": host or name, "HOME": str(self.site.root.parent)}
        environment |= BLAS_SETTINGS
        command = [*map(self.localise, declared["command"]), *extra_words]
        command[0] = shutil.which(command[0], path=environment["PATH"])
        return Service(host or name, command, environment)

    def start(self, name, host=None, *extra_words):
        service = self.service(name, host, *extra_words)
        process = self.supervisor.start(service)
        form, *words = map(self.localise, self.services[name]["healthcheck"]["test"])
        check = ["sh", "-c", *words] if form == "CMD-SHELL" else words

        def healthy():
            self.supervisor.check()
            done = subprocess.run(check, env=service.environment, capture_output=True)
            return done.returncode == 0

        wait_for(healthy, f"{name} to be healthy")
        return process

    @contextlib.contextmanager
    def postgres(self):
        programs = max(Path("/usr/lib/postgresql").glob("*/bin"))
        settings, port = self.services["postgres"]["environment"], self.ports["5432"]
        user = "postgres" if os.geteuid() == 0 else None
        with tempfile.TemporaryDirectory() as folder:

            def run(program, *words):
                subprocess.run(
                    [programs / program, *words],
                    user=user,
                    cwd=folder,
                    env={"PGDATA": "data", "PGPASSWORD": settings["POSTGRES_PASSWORD"]},
                    stdout=subprocess.DEVNULL,
                    check=True,
                )

            Path(folder, "password").write_text(settings["POSTGRES_PASSWORD"])
            if user:
                shutil.chown(folder, user)
            owner = settings["POSTGRES_USER"]
            run("initdb", "-U", owner, "--pwfile=password", "--auth=scram-sha-256", "-E", "UTF8")
            run("pg_ctl", "start", "-l", "log", "-o", f"-h 127.0.0.1 -p {port} -k ''")
            try:
                run("createdb", "-h", "127.0.0.1", "-p", port, "-U", owner, owner)
                run(*map(self.localise, self.services["postgres"]["healthcheck"]["test"][1:]))
                yield
            finally:
                self.supervisor.stop()
                run("pg_ctl", "stop", "-m", "immediate")


@contextlib.contextmanager
def native_compose(config, site):
    with supervise(site.root.parent / "service-logs") as supervisor:
        stack = NativeCompose(config, site, supervisor)
        with stack.postgres():
            supervisor.run_to_end(stack.service("set-up"))
            yield stack
