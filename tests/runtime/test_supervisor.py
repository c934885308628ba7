import re
import signal
import socket
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import urlsplit

import psutil
import pytest
import redis
import requests
from click.testing import CliRunner
from hypothesis import given
from hypothesis import strategies as st

from mediakin.client import Client
from mediakin.errors import MediakinError
from mediakin.pipeline.plan import SERVICES
from mediakin_services.cli import up as up_module
from mediakin_services.runtime.supervisor import choose_broker, worker_sizes
from tests.support.collections import MEDIAKIN, mediakin_command
from tests.support.services import Process, assert_same_clusters, redis_or_skip, wait_for_end
from tests.support.waiting import wait_until

ANY_PORTS = ("--port", 0, "--flower-port", 0)


@pytest.fixture(scope="module", autouse=True)
def needs_redis():
    redis_or_skip()


def private_home(folder):
    return {"XDG_DATA_HOME": str(folder / "data"), "MEDIAKIN_STORE": str(folder / "store")}


@contextmanager
def running_up(folder, *options):
    command = [MEDIAKIN, "up", *ANY_PORTS, "--workers", 1, *options]
    with Process(command, folder / "up.log", private_home(folder)) as up:
        wait_until(lambda: "Ctrl-C" in up.output() or up.process.poll() is not None)
        assert up.process.poll() is None, up.output()
        yield up


def family(up):
    return psutil.Process(up.process.pid).children(recursive=True)


def test_up_runs_jobs_behind_passwords_with_a_joined_worker_restarts_redis_and_stops_cleanly(
    tmp_path, manifest, expected
):
    (tmp_path / "flowerconfig.py").write_text("raise SystemExit('ran a file in the folder')")
    joining = Process(
        [MEDIAKIN, "worker", "image", "--workers", 3], tmp_path / "join.log", private_home(tmp_path)
    )
    with running_up(tmp_path, "--scale", "image=0", "--scale", "text=2") as up, joining:
        # Its output is a file, so it names the secrets' files.
        gateway, token_file = re.search(
            r"Gateway +(\S+) +the token is in (.+)", up.output()
        ).groups()
        flower, user, password_file = re.search(
            r"Flower +(\S+) +user (\S+), password is in (.+)", up.output()
        ).groups()
        token, login = Path(token_file).read_text(), (user, Path(password_file).read_text())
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

        client = Client(gateway, token)
        job_id = client.wait(client.submit(manifest, k=3).id).id
        client.download(job_id, tmp_path / "result")
        assert_same_clusters(tmp_path / "result", expected)
        assert f"job={job_id} unit=image.encode.00000-000 done" in joining.output()
        metrics = requests.get(
            f"{gateway}/metrics", headers={"Authorization": f"Bearer {token}"}, timeout=60
        )
        counts = dict(re.findall(r'processes{service="(\w+)"} (\d)', metrics.text))
        assert counts == dict.fromkeys(SERVICES, "1") | {"text": "2", "image": "3"}

        broker_file = Path(re.search(r"MEDIAKIN_BROKER_URL is in (.+)", up.output())[1])
        for file in (broker_file, token_file, password_file):
            assert Path(file).stat().st_mode & 0o077 == 0
        for secret in (urlsplit(broker_file.read_text()).password, token, login[1]):
            assert secret not in up.output() + joining.output()

        def shown_by_flower():
            tasks = requests.get(f"{flower}/api/tasks", auth=login, timeout=60).json()
            return {(task["name"], task["args"]) for task in tasks.values()}

        unit = ("image.encode", f"job={job_id} unit=image.encode.00000-000")
        wait_until(lambda: unit in shown_by_flower())
        assert ">args<" in requests.get(f"{flower}/tasks", auth=login, timeout=60).text

        listening[redis_port][1].kill()
        job_id = client.submit(manifest, k=2).id
        wait_until(lambda: client.status(job_id).state == "succeeded")

        processes = family(up)
        up.process.send_signal(signal.SIGINT)
        assert up.process.wait(60) == 0
        wait_for_end(processes)


def test_up_holds_its_store_until_it_is_killed_and_nothing_outlives_it(tmp_path):
    with running_up(tmp_path, "--redis-host", "127.0.0.2") as up:
        port = int(re.search(r"Redis +127.0.0.2:(\d+)", up.output())[1])
        with pytest.raises(redis.AuthenticationError):
            redis.Redis("127.0.0.2", port, retry=None).ping()
        second = mediakin_command("up", *ANY_PORTS, env=private_home(tmp_path))
        assert "Another `mediakin up`" in second.stderr
        elsewhere = private_home(tmp_path) | {"MEDIAKIN_STORE": str(tmp_path / "other")}
        assert "same MEDIAKIN_STORE" in mediakin_command("worker", "all", env=elsewhere).stderr

        processes = family(up)
        up.kill()
        wait_for_end(processes)
    late = mediakin_command("worker", "all", env=private_home(tmp_path))
    assert "first start `mediakin up`" in late.stderr


@given(st.integers(1, 4), st.dictionaries(st.sampled_from(SERVICES), st.integers(0, 4)))
def test_each_service_gets_the_processes_that_were_asked_for(processes, scale):
    sizes = worker_sizes(processes, scale)

    for service in SERVICES:
        own = {services: count for services, count in sizes.items() if service in services}
        assert sum(own.values()) == scale.get(service, processes)
        assert service not in scale or own.keys() <= {(service,)}
    assert all(sizes)
    assert all(sizes.values())


def test_a_restart_keeps_the_broker_unless_its_port_is_taken():
    last = choose_broker("localhost", 0, "")

    assert choose_broker("127.0.0.1", 0, last.url) == last
    with socket.create_server((last.host, last.port)):
        assert choose_broker("127.0.0.1", 0, last.url).password != last.password
        with pytest.raises(MediakinError, match="--redis-port"):
            choose_broker("127.0.0.1", last.port, last.url)
    assert choose_broker("127.0.0.1", 0, "redis://:@127.0.0.1:damaged").password


@pytest.mark.parametrize("host", ["0.0.0.0", "", "::1"])
def test_redis_listens_on_one_address_only(host):
    with pytest.raises(MediakinError, match="--redis-host"):
        choose_broker(host, 0, "")


@pytest.mark.parametrize("pair", ["images=2", "image", "image=-1", "image=1.5"])
def test_a_wrong_scale_is_refused_with_the_services(pair):
    run = CliRunner().invoke(up_module.command, ["--scale", pair])

    assert run.exit_code == 2
    assert ", ".join(SERVICES) in run.output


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
