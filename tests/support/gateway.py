"""A real `mediakin serve` on loopback, with a store and an input root of its own."""

import os
import re
import subprocess
from contextlib import contextmanager

import psutil
import requests

from mediakin.client import Client
from tests.support.collections import MEDIAKIN, picture, topic_rows, write_manifest
from tests.support.waiting import wait_until

TOKEN = "a-token-for-tests"


class Gateway:
    """Keeps its port across restarts. A value of None in `env` unsets that variable."""

    def __init__(self, folder, env=None, arguments=()):
        self.inputs = folder / "inputs"
        self.inputs.mkdir(parents=True, exist_ok=True)
        self.store = folder / "store"
        self.log = folder / "gateway.log"
        self.env = {
            "MEDIAKIN_STORE": str(self.store),
            "MEDIAKIN_INPUT_ROOT": str(self.inputs),
            "MEDIAKIN_TOKEN": TOKEN,
            "XDG_DATA_HOME": str(folder / "data"),
        } | (env or {})
        self.arguments = arguments
        self.port = 0

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *_):
        self.stop()

    def start(self):
        env = {name: value for name, value in (os.environ | self.env).items() if value is not None}
        with self.log.open("ab") as log:
            self.process = subprocess.Popen(
                [MEDIAKIN, "serve", "--port", str(self.port), *self.arguments],
                stdout=subprocess.PIPE,
                stderr=log,
                env=env,
                encoding="utf-8",
            )
        with self.process.stdout:
            self.announcement = self.process.stdout.readline()
        found = re.search(r"(http://127\.0\.0\.1:(\d+))(?:/#token=(\S+))?", self.announcement)
        assert found, self.log.read_text(encoding="utf-8")
        self.url, self.port = found[1], int(found[2])
        self.token = found[3] or env["MEDIAKIN_TOKEN"]
        self.client = Client(self.url, self.token, patience=60)
        self.http = requests.Session()
        self.http.headers["Authorization"] = f"Bearer {self.token}"
        self.get("/healthz").raise_for_status()

    def stop(self):
        self.process.terminate()
        return self.process.wait(60)

    def kill(self):
        self.process.kill()
        self.process.wait()

    def get(self, path, **keywords):
        return self.http.get(self.url + path, timeout=60, **keywords)

    def post(self, path, **keywords):
        return self.http.post(self.url + path, timeout=60, **keywords)

    def ended(self, job_id):
        """The job's status, once it has ended in any way."""
        return wait_until(lambda: not (status := self.client.status(job_id)).active and status)


@contextmanager
def viewing(folder):
    """Runs `mediakin view` on a result, and gives the link that it prints."""
    command = [MEDIAKIN, "view", str(folder), "--no-open"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, encoding="utf-8") as process:
        try:
            yield process.stdout.readline().split()[-1]
        finally:
            process.terminate()


_HOLD = """
import os, time
_open = os.open

def _holding_open(name, *args, dir_fd=None, **kwargs):
    def is_held():
        return dir_fd is not None and os.access(f"{name}.hold", os.F_OK, dir_fd=dir_fd)

    if is_held():
        with open(_open(f"{name}.held", os.O_WRONLY | os.O_CREAT, dir_fd=dir_fd), "w") as note:
            note.write(str(os.getpid()))
        while is_held():
            time.sleep(0.02)
    return _open(name, *args, dir_fd=dir_fd, **kwargs)

os.open = _holding_open
"""


def holding_environment(folder):
    """Environment variables under which a `HeldManifest` stops the process that opens it."""
    return startup_environment(folder, _HOLD)


def startup_environment(folder, code):
    """Environment variables under which every Python process first runs `code`."""
    (folder / "startup").mkdir(parents=True)
    (folder / "startup" / "sitecustomize.py").write_text(code, encoding="utf-8")
    paths = [str(folder / "startup"), os.environ.get("PYTHONPATH")]
    return {"PYTHONPATH": os.pathsep.join(filter(None, paths))}


class HeldManifest:
    """A collection whose job stays in the middle of a unit until `release`."""

    def __init__(self, folder):
        rows = topic_rows(per_topic=4)
        rows[0]["images"] = ["pictures/held.png"]
        self.path = write_manifest(folder / "items.jsonl", rows)
        self._pictures = folder / "pictures"
        self._pictures.mkdir()
        picture("cooking", 0).save(self._pictures / "held.png")
        (self._pictures / "held.png.hold").touch()

    def holder(self):
        """Waits for a worker process to reach the hold, and returns it."""
        note = self._pictures / "held.png.held"
        pid = wait_until(lambda: note.exists() and note.read_text())
        note.unlink()
        return psutil.Process(int(pid))

    def release(self):
        (self._pictures / "held.png.hold").unlink()
