import re
import signal
import socket
from contextlib import contextmanager

import psutil
import pytest
import redis
import requests

from mediakin.client import Client
from tests.support.collections import MEDIAKIN, mediakin_command
from tests.support.services import Process, assert_same_clusters, wait_for_end
from tests.support.waiting import wait_until

ANY_PORTS = ("--port", 0, "--flower-port", 0)


def private_home(folder):
    return {"XDG_DATA_HOME": str(folder / "data"), "MEDIAKIN_STORE": str(folder / "store")}


@contextmanager
def running_up(folder):
    command = [MEDIAKIN, "up", *ANY_PORTS, "--workers", 1]
    with Process(command, folder / "up.log", private_home(folder)) as up:
        wait_until(lambda: "Ctrl-C" in up.output() or up.process.poll() is not None)
        assert up.process.poll() is None, up.output()
        yield up


def family(up):
    return psutil.Process(up.process.pid).children(recursive=True)


def test_up_runs_jobs_behind_passwords_restarts_redis_and_stops_cleanly(
    tmp_path, manifest, expected
):
    (tmp_path / "flowerconfig.py").write_text("raise SystemExit('ran a file in the folder')")
    with running_up(tmp_path) as up:
        link = re.search(r"Gateway +(\S+)", up.output())[1]
        flower, *login = re.search(
            r"Flower +(\S+) +user (\S+), password (\S+)", up.output()
        ).groups()
        redis_port = int(re.search(r"Redis +127.0.0.1:(\d+)", up.output())[1])

        listening = {
            connection.laddr.port: (connection.laddr.ip, process)
            for process in family(up)
            for connection in process.net_connections()
            if connection.status == psutil.CONN_LISTEN
        }
        assert [address for address, _ in listening.values()] == ["127.0.0.1"] * 3
        with pytest.raises(redis.AuthenticationError):
            redis.Redis("127.0.0.1", redis_port, retry=None).ping()
        assert requests.get(f"{flower}/api/tasks", timeout=60).status_code == 401
        # Each secret is a long hexadecimal number.
        for process in family(up):
            assert not re.search("[0-9a-f]{24}", " ".join(process.cmdline()))

        client = Client(link)
        job_id = client.wait(client.submit(manifest, k=3).id).id
        client.download(job_id, tmp_path / "result")
        assert_same_clusters(tmp_path / "result", expected)
        wait_until(
            lambda: (
                job_id in requests.get(f"{flower}/api/tasks", auth=tuple(login), timeout=60).text
            )
        )

        listening[redis_port][1].kill()
        job_id = client.submit(manifest, k=2).id
        wait_until(lambda: client.status(job_id).state == "succeeded")

        processes = family(up)
        up.process.send_signal(signal.SIGINT)
        assert up.process.wait(60) == 0
        wait_for_end(processes)


def test_nothing_outlives_a_killed_up(tmp_path):
    with running_up(tmp_path) as up:
        processes = family(up)
        up.kill()
        wait_for_end(processes)


def test_up_says_how_to_get_a_server(tmp_path):
    run = mediakin_command("up", *ANY_PORTS, env=private_home(tmp_path) | {"PATH": str(tmp_path)})

    assert run.returncode == 1
    assert "apt install redis-server" in run.stderr


def test_up_names_a_port_that_is_taken(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        run = mediakin_command("up", "--port", 0, "--flower-port", port, env=private_home(tmp_path))

    assert run.returncode == 1
    assert f"Port {port} is taken" in run.stderr
    assert "--flower-port" in run.stderr


def test_up_ends_when_a_part_cannot_start(tmp_path):
    env = private_home(tmp_path) | {"MEDIAKIN_LEASE_SECONDS": "soon"}
    run = mediakin_command("up", *ANY_PORTS, env=env)

    assert run.returncode == 1
    assert "MEDIAKIN_LEASE_SECONDS is wrong" in run.stderr
