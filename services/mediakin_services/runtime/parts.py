"""The processes that `mediakin up` keeps running."""

import json
import os
import shutil
import signal
import subprocess
import sys
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import IO, cast

from mediakin.errors import MediakinError
from mediakin_services.runtime import tether

# -P: a file in the working folder must not shadow a module.
_PYTHON = (sys.executable, "-P", "-m")
LOOPBACK = "127.0.0.1"
FLOWER_USER = "mediakin"


class Part:
    """A command that cannot outlive this process."""

    def __init__(
        self,
        name: str,
        command: Sequence[object],
        env: Mapping[str, str],
        text: str = "",  # for its standard input
    ) -> None:
        self.name = name
        self._order = json.dumps([list(map(str, command)), text]).encode() + b"\n"
        self._env = {**os.environ, **env}
        self._tether: subprocess.Popen[bytes] | None = None

    @property
    def running(self) -> bool:
        return self._tether is not None and self._tether.poll() is None

    def start(self) -> None:
        self.stop()
        self._tether = subprocess.Popen(
            [sys.executable, "-I", "-S", tether.__file__],
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,  # banners; logs and errors go to standard error
            env=self._env,
            bufsize=0,
            # Ctrl-C is for the supervisor, which stops the parts in order.
            start_new_session=True,
            creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
        )
        cast(IO[bytes], self._tether.stdin).write(self._order)

    def ask_to_stop(self) -> None:
        if self._tether:
            cast(IO[bytes], self._tether.stdin).close()

    def stop(self) -> None:
        if not self._tether:
            return
        self.ask_to_stop()
        if self._tether.wait() < 0 and sys.platform != "win32":
            with suppress(ProcessLookupError):  # the tether was killed, and left its command
                os.killpg(self._tether.pid, signal.SIGKILL)
        self._tether = None


def redis_server() -> str:
    if server := shutil.which("redis-server") or shutil.which("valkey-server"):
        return server
    raise MediakinError(
        "There is no redis-server or valkey-server on PATH. Get one with `apt install "
        "redis-server`, `brew install valkey` or `conda install -c conda-forge redis-server`, "
        "or use `mediakin serve`, which needs none."
    )


def redis_part(port: int, password: str) -> Part:
    configuration = f"""
        bind {LOOPBACK}
        port {port}
        requirepass {password}
        save ""
        # A name of its own, so that no dump.rdb in the working folder is loaded.
        dbfilename mediakin-never-written.rdb
    """
    return Part("Redis", [redis_server(), "-"], {}, configuration)


def mediakin_part(name: str, arguments: Sequence[object], broker_url: str, **env: str) -> Part:
    command = [*_PYTHON, "mediakin_services.cli", *arguments]
    return Part(name, command, {"MEDIAKIN_BROKER_URL": broker_url, **env})


def flower_part(port: int, password: str, broker_url: str) -> Part:
    options = [f"--address={LOOPBACK}", f"--port={port}", "--logging=warning"]
    # Otherwise Flower runs any flowerconfig.py in the working folder.
    options.append(f"--conf={os.devnull}")
    env = {"CELERY_BROKER_URL": broker_url, "FLOWER_BASIC_AUTH": f"{FLOWER_USER}:{password}"}
    return Part("Flower", [*_PYTHON, "flower", "--quiet", "flower", *options], env)
