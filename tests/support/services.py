"""A real Redis, gateway, workers and S3 server on loopback, each of which a test can kill."""

import os
import socket
import subprocess
import sys
from contextlib import ExitStack, contextmanager, suppress

import numpy as np
import psutil
import pytest
import redis
import requests

from mediakin.errors import MediakinError
from mediakin_services.runtime.processes import redis_server
from tests.support.collections import MEDIAKIN, read_rows
from tests.support.gateway import Gateway
from tests.support.waiting import has_ended, wait_until

LEASE_SECONDS = 2

_STORE_FAULTS = """
import errno, os, pathlib, time
import obstore

_folder = pathlib.Path(__file__).parent
_put = obstore.put

def _applies(fault, key):
    try:
        return (_folder / fault).read_text() in key
    except FileNotFoundError:
        return False

def _faulty_put(store, key, *args, **kwargs):
    if _applies("hold", key):
        (_folder / f"held-{os.getpid()}").touch()
        while _applies("hold", key):
            time.sleep(0.02)
    if _applies("full", key):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
    return _put(store, key, *args, **kwargs)

obstore.put = _faulty_put
"""


def redis_or_skip():
    """Only on Windows is a missing Redis no fault of the installation."""
    try:
        return redis_server()
    except MediakinError:
        if sys.platform == "win32":
            pytest.skip("Redis has no build for Windows")
        raise


class StoreFaults:
    """Makes writes hang or fail in the processes that have `env`, when their key holds a text."""

    def __init__(self, folder):
        self._folder = folder
        folder.mkdir(parents=True)
        (folder / "sitecustomize.py").write_text(_STORE_FAULTS)
        paths = filter(None, [str(folder), os.environ.get("PYTHONPATH")])
        self.env = {"PYTHONPATH": os.pathsep.join(paths)}

    def hold(self, text):
        self._set("hold", text)

    def fill_disk(self, text):
        self._set("full", text)

    def next_held(self, seconds=120):
        """The next process that comes to hang."""
        mark = wait_until(lambda: next(self._folder.glob("held-*"), None), seconds)
        mark.unlink()
        return psutil.Process(int(mark.name.removeprefix("held-")))

    def clear(self):
        for path in (self._folder / "hold", self._folder / "full", *self._folder.glob("held-*")):
            path.unlink(missing_ok=True)

    def _set(self, fault, text):
        (self._folder / "draft").write_text(text)
        (self._folder / "draft").replace(self._folder / fault)


class Process:
    def __init__(self, command, log, env=None):
        self.command = list(map(str, command))
        self.log = log
        self.env = env or {}

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *_):
        self.kill()

    def start(self):
        with self.log.open("ab") as log:
            self.process = subprocess.Popen(
                self.command, stdout=log, stderr=log, env=os.environ | self.env, cwd=self.log.parent
            )

    def kill(self):
        self.process.kill()
        self.process.wait()

    def output(self):
        return self.log.read_text(encoding="utf-8", errors="replace")


class Redis(Process):
    """Saves nothing, so a restart loses all its data."""

    def __init__(self, folder):
        port = free_port()
        options = ["--bind", "127.0.0.1", "--port", port, "--save", ""]
        super().__init__([redis_or_skip(), *options], folder / "redis.log")
        self.port = port
        self.url = f"redis://127.0.0.1:{port}/0"
        self.client = redis.Redis.from_url(self.url)

    def start(self):
        super().start()
        wait_until(lambda: listens(self.port))


class Services(ExitStack):
    """Redis and a gateway. Workers are added with `worker`."""

    def __init__(self, folder, env=None):
        super().__init__()
        self.folder = folder
        self.faults = StoreFaults(folder / "faults")
        self.redis = Redis(folder)
        own = {"MEDIAKIN_BROKER_URL": self.redis.url, "MEDIAKIN_LEASE_SECONDS": str(LEASE_SECONDS)}
        self.gateway = Gateway(folder, own | self.faults.env | (env or {}))

    def __enter__(self):
        with ExitStack() as started:
            started.enter_context(self.redis)
            started.enter_context(self.gateway)
            self.push(started.pop_all())
        return self

    def worker(self, *services, processes=1, env=None):
        command = [MEDIAKIN, "worker", *services, "--workers", processes]
        log = self.folder / f"worker-{'-'.join(services)}.log"
        return Process(command, log, self.gateway.env | (env or {}))

    def submit(self, source, **options):
        return self.gateway.client.submit(source, **options).id

    def status(self, job_id):
        return self.gateway.client.status(job_id)

    def result(self, job_id):
        """The folder of a job, which must succeed."""
        status = self.gateway.ended(job_id)
        assert status.state == "succeeded", status.error
        self.gateway.client.download(job_id, self.folder / job_id)
        return self.folder / job_id


@contextmanager
def s3_server(folder, bucket="mediakin"):
    """The variables under which the bucket is found."""
    port = free_port()
    command = [sys.executable, "-m", "moto.server", "--host", "127.0.0.1", "--port", port]
    with Process(command, folder / "s3.log"):
        wait_until(lambda: listens(port))
        requests.put(f"http://127.0.0.1:{port}/{bucket}", timeout=60).raise_for_status()
        yield {
            "AWS_ENDPOINT_URL": f"http://127.0.0.1:{port}",
            "AWS_ALLOW_HTTP": "true",
            "AWS_REGION": "us-east-1",
            "AWS_ACCESS_KEY_ID": "test",
            "AWS_SECRET_ACCESS_KEY": "test",
        }


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as server:
        return server.getsockname()[1]


def listens(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def wait_for_end(processes, seconds=60):
    try:
        wait_until(lambda: all(map(has_ended, processes)), seconds)
    finally:
        for process in processes:
            with suppress(psutil.NoSuchProcess):
                process.kill()


def assert_same_clusters(folder, expected):
    found, wanted = (read_rows(each / "assignments.csv") for each in (folder, expected))
    assert found == wanted, f"{found} != {wanted}"
    np.testing.assert_array_equal(
        np.load(folder / "memberships.npy"), np.load(expected / "memberships.npy")
    )
