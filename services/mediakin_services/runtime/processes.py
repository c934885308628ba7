"""The processes that `mediakin up` keeps running."""

import json
import os
import shutil
import signal
import subprocess
import sys
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import IO, cast

from mediakin.errors import MediakinError
from mediakin_services.runtime import die_with_parent

# -P: a file in the working folder must not shadow a module.
_PYTHON = (sys.executable, "-P", "-m")
LOOPBACK = "127.0.0.1"
FLOWER_USER = "mediakin"


@dataclass(frozen=True)
class Broker:
    host: str
    port: int
    password: str = field(repr=False)

    @property
    def url(self) -> str:
        return f"redis://:{self.password}@{self.host}:{self.port}/0"


class Supervised:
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
        self._wrapper: subprocess.Popen[bytes] | None = None

    @property
    def running(self) -> bool:
        return self._wrapper is not None and self._wrapper.poll() is None

    def start(self) -> None:
        self.stop()
        self._wrapper = subprocess.Popen(
            [sys.executable, "-I", "-S", die_with_parent.__file__],
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,  # banners; logs and errors go to standard error
            env=self._env,
            bufsize=0,
            # Ctrl-C is for the supervisor, which stops them in order.
            start_new_session=True,
            creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
        )
        cast(IO[bytes], self._wrapper.stdin).write(self._order)

    def ask_to_stop(self) -> None:
        if self._wrapper:
            cast(IO[bytes], self._wrapper.stdin).close()

    def stop(self) -> None:
        if not self._wrapper:
            return
        self.ask_to_stop()
        if self._wrapper.wait() < 0 and sys.platform != "win32":
            with suppress(ProcessLookupError):  # the wrapper was killed, and left its command
                os.killpg(self._wrapper.pid, signal.SIGKILL)
        self._wrapper = None


def redis_server() -> str:
    if server := shutil.which("redis-server") or shutil.which("valkey-server"):
        return server
    raise MediakinError(
        "There is no redis-server or valkey-server on PATH. Get one with `apt install "
        "redis-server`, `brew install valkey` or `conda install -c conda-forge redis-server`, "
        "or use `mediakin serve`, which needs none."
    )


def redis_process(broker: Broker) -> Supervised:
    configuration = f"""
        bind {broker.host}
        port {broker.port}
        requirepass {broker.password}
        save ""
        # A name of its own, so that no dump.rdb in the working folder is loaded.
        dbfilename mediakin-never-written.rdb
    """
    return Supervised("Redis", [redis_server(), "-"], {}, configuration)


def mediakin_process(
    name: str, arguments: Sequence[object], broker_url: str, **env: str
) -> Supervised:
    command = [*_PYTHON, "mediakin_services.cli", *arguments]
    return Supervised(name, command, {"MEDIAKIN_BROKER_URL": broker_url, **env})


def flower_process(port: int, password: str, broker_url: str) -> Supervised:
    options = [f"--address={LOOPBACK}", f"--port={port}", "--logging=warning"]
    env = {"MEDIAKIN_BROKER_URL": broker_url, "FLOWER_BASIC_AUTH": f"{FLOWER_USER}:{password}"}
    return Supervised("Flower", [*_PYTHON, "mediakin_services.runtime.flower", *options], env)
