import ipaddress
import json
import urllib.request

import psutil

_DIRECT = urllib.request.build_opener(urllib.request.ProxyHandler({}))


class AirflowApi:
    def __init__(self, port, password):
        self.root, self.token = f"http://127.0.0.1:{port}", None
        login = {"username": "admin", "password": password}
        self.token = self.call("/auth/token", login)["access_token"]

    def call(self, path, body=None):
        headers = {"Content-Type": "application/json"}
        if self.token:
            headers["Authorization"] = f"Bearer {self.token}"
        data = None if body is None else json.dumps(body).encode()
        request = urllib.request.Request(self.root + path, data, headers)
        with _DIRECT.open(request, timeout=60) as response:
            return json.load(response)

    def runs(self):
        return self.call("/api/v2/dags/~/dagRuns")["dag_runs"]

    def finished_runs(self):
        return [run for run in self.runs() if run["state"] in ("success", "failed")]

    def tasks(self):
        return self.call("/api/v2/dags/~/dagRuns/~/taskInstances?limit=100")["task_instances"]


def family(process):
    parent = psutil.Process(process.pid)
    return [parent, *parent.children(recursive=True)]


def listeners_off_loopback(processes):
    pids = {process.pid for process in processes}
    return [
        connection.laddr
        for connection in psutil.net_connections()
        if connection.pid in pids
        and connection.status == psutil.CONN_LISTEN
        and not ipaddress.ip_address(connection.laddr.ip).is_loopback
    ]
