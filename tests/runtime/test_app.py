"""Celery's connections, to a real Redis that speaks TLS."""

import sys

import pytest
import redis
import requests
import trustme
from kombu.exceptions import OperationalError

from mediakin_services.runtime.app import celery_app
from mediakin_services.runtime.ledger import Ledger
from tests.support.services import Process, Services, free_port, listens, redis_or_skip
from tests.support.waiting import wait_until


@pytest.fixture(scope="module")
def tls(tmp_path_factory):
    """Its certificate is for 127.0.0.1 alone, and its password needs quoting."""
    folder, port, authority = tmp_path_factory.mktemp("tls"), free_port(), trustme.CA()
    ca, own = folder / "ca.pem", folder / "redis.pem"
    authority.cert_pem.write_to_path(ca)
    authority.issue_cert("127.0.0.1").private_key_and_cert_chain_pem.write_to_path(own)
    options = ["--bind", "127.0.0.1", "--port", 0, "--tls-port", port, "--save", ""]
    options += ["--tls-cert-file", own, "--tls-key-file", own, "--tls-auth-clients", "no"]
    with Process([redis_or_skip(), *options, "--requirepass", "a;b@c"], folder / "log") as server:
        wait_until(lambda: listens(port))
        server.bare = f"rediss://:a;b%40c@127.0.0.1:{port}/1"
        server.url = f"{server.bare}?ssl_ca_certs={ca}"
        yield server


def connect(url):
    with celery_app(url).connection_for_write() as connection:
        connection.ensure_connection(max_retries=0)


def test_celery_refuses_the_certificates_that_the_ledger_refuses(tls):
    other_name = tls.url.replace("127.0.0.1", "localhost")
    for url in (tls.bare, f"{tls.bare}?ssl_check_hostname=true", other_name):
        with pytest.raises(redis.ConnectionError, match="certificate verify failed"):
            Ledger(url, 1).ping()
        with pytest.raises(OperationalError, match="certificate verify failed"):
            connect(url)
    for url in (tls.url, f"{other_name}&ssl_check_hostname=no"):
        Ledger(url, 1).ping()
        connect(url)


def flower(folder, env):
    port = free_port()
    command = [sys.executable, "-m", "mediakin_services.runtime.flower", "--address=127.0.0.1"]
    env = env | {"FLOWER_UNAUTHENTICATED_API": "true"}
    process = Process([*command, f"--port={port}"], folder / "flower.log", env)
    process.api = f"http://127.0.0.1:{port}/api"
    return process


def test_flower_refuses_an_unknown_certificate(tls, tmp_path):
    with flower(tmp_path, {"MEDIAKIN_BROKER_URL": tls.bare}) as process:
        wait_until(lambda: "certificate verify failed" in process.output())


def test_no_celery_variable_redirects_the_gateway_a_worker_or_flower(tls, tmp_path, manifest):
    services = Services(tmp_path, {"MEDIAKIN_BROKER_URL": tls.url})
    decoy, env = services.redis, services.gateway.env
    addresses = ("BROKER_URL", "BROKER_READ_URL", "BROKER_WRITE_URL", "RESULT_BACKEND")
    env |= {prefix + name: decoy.url for name in addresses for prefix in ("CELERY_", "")}
    env |= {"CELERY_CONFIG_MODULE": "absent", "CELERY_LOADER": "absent:Loader"}
    with services, flower(tmp_path, env) as monitor, services.worker("all"):
        before = decoy.client.info()["total_connections_received"]
        job_id = services.submit(manifest, k=3)
        services.result(job_id)
        wait_until(lambda: job_id in requests.get(f"{monitor.api}/tasks", timeout=60).text)
        assert requests.get(f"{monitor.api}/queues/length", timeout=60).ok
        assert decoy.client.info()["total_connections_received"] == before
        assert decoy.client.keys() == []
