"""The deployment files' containers, run as processes: their own commands, settings and checks."""

import json
import os
import re
import shutil
import subprocess
import sysconfig
from contextlib import ExitStack
from pathlib import Path

import pytest

from mediakin.client import Client
from tests.support.collections import read_rows, topic_rows, write_manifest
from tests.support.services import Process, free_port, listens, redis_or_skip
from tests.support.waiting import wait_until

ROOT = Path(__file__).parents[2]
GRAFANA = ROOT / "deploy" / "grafana"
PANELS = json.loads((GRAFANA / "dashboards/mediakin.json").read_text())["panels"]
SECRETS = {
    "MEDIAKIN_TOKEN": "token",
    "REDIS_PASSWORD": "redis-password",
    "FLOWER_PASSWORD": "flower-password",
    "GRAFANA_PASSWORD": "grafana-password",
}


def tool(name, package):
    return shutil.which(name) or pytest.skip(f"needs {name}: conda-forge's package {package}")


def assert_topics_are_found(rows, result):
    clusters = {row["id"]: row["cluster"] for row in read_rows(result / "assignments.csv")}
    assert len({(row["topic"], clusters[row["id"]]) for row in rows}) == 3
    assert len(set(clusters.values())) == 3


class Containers(ExitStack):
    """Only addresses and paths are changed, to loopback ports and folders of the test's own."""

    def __init__(self, folder):
        super().__init__()
        self.folder = folder
        self.ports = {port: str(free_port()) for port in ("6379", "8000", "5555")}
        server = redis_or_skip()
        self._local = self.ports | {
            "@redis:": "@127.0.0.1:",
            "0.0.0.0": "127.0.0.1",
            "redis-server -": f"{server} - --bind 127.0.0.1 --port {self.ports['6379']}",
            "redis-cli": f"{server.removesuffix('server')}cli -p {self.ports['6379']}",
            "/store": str(folder / "store"),
            "/inputs": str(folder / "inputs"),
        }
        (folder / "inputs").mkdir()
        dockerfile = (ROOT / "deploy" / "Dockerfile").read_text()
        self._image_env = dict(re.findall(r"(MEDIAKIN_STORE)=(\S+)", dockerfile))

    def start(self, name, command, env, outside=None):
        """Returns a function that runs a command in the container, and tells whether it passed."""
        env = {name: self._localised(value) for name, value in (self._image_env | env).items()}
        env["PATH"] = os.pathsep.join([sysconfig.get_path("scripts"), os.environ["PATH"]])
        env |= outside or {}
        process = Process(map(self._localised, command), self.folder / f"{name}.log", env)
        self.enter_context(process)

        def passes(check):
            assert process.process.poll() is None, process.output()
            check = list(map(self._localised, check))
            return not subprocess.run(check, env=os.environ | env, capture_output=True).returncode

        return passes

    def url(self, port):
        return f"http://127.0.0.1:{self.ports[str(port)]}"

    def assert_a_job_finds_the_topics(self, by_upload):
        folder = self.folder / "inputs" / "topics"
        rows = topic_rows(folder, per_topic=6)
        write_manifest(folder / "objects.jsonl", rows)
        wait_until(lambda: listens(int(self.ports["8000"])))
        client = Client(self.url(8000), SECRETS["MEDIAKIN_TOKEN"])
        job_id = client.submit(folder if by_upload else "server:topics", k=3).id
        wait_until(lambda: not client.status(job_id).active)
        client.download(client.wait(job_id).id, self.folder / "result")
        assert_topics_are_found(rows, self.folder / "result")

    def _localised(self, text):
        if text.startswith("s3://"):
            return text
        return re.sub("|".join(map(re.escape, self._local)), lambda it: self._local[it[0]], text)
