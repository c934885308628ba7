import os
import re
import socket
import stat
import time

import psutil
import pytest
import requests

from mediakin_services.gateway.guard import PAGE_KEY_HEADER, Credentials

SOME_JOB = f"/api/jobs/{'0' * 24}"


def test_every_route_but_health_needs_the_token(gateway):
    open_paths = set()
    for path, operations in requests.get(f"{gateway.url}/openapi.json").json()["paths"].items():
        for method in operations:
            url = gateway.url + re.sub(r"{\w+}", "0" * 24, path)
            for header in (None, "Bearer wrong", "Bearer ", "Bearer é", f"Basic {gateway.token}"):
                answer = requests.request(method, url, headers={"Authorization": header})
                if answer.status_code == 401:
                    assert "token" in answer.json()["detail"]
                else:
                    open_paths.add(path)
    assert open_paths == {"/healthz", "/readyz"}


def test_the_token_is_checked_before_any_of_the_body_is_read(gateway):
    with socket.create_connection(("127.0.0.1", gateway.port), timeout=30) as connection:
        connection.sendall(
            b"POST /api/jobs HTTP/1.1\r\nHost: localhost\r\nContent-Length: 1000000\r\n"
            b"Content-Type: multipart/form-data; boundary=b\r\n\r\n"
        )
        assert connection.recv(100).startswith(b"HTTP/1.1 401")


def test_signing_in_sets_no_cookie_and_gives_a_key_that_is_not_the_token(gateway):
    answer = gateway.post("/api/session")
    assert "Set-Cookie" not in answer.headers
    assert gateway.token not in answer.text
    key = {PAGE_KEY_HEADER: answer.json()["page_key"]}
    assert requests.delete(gateway.url + SOME_JOB, headers=key).status_code == 404
    assert requests.delete(gateway.url + SOME_JOB, headers={PAGE_KEY_HEADER: ""}).status_code == 401


def test_a_ticket_only_reads_its_own_path_and_only_for_a_minute(gateway, finished):
    def status(path, ticket, method="GET"):
        return requests.request(method, gateway.url + path, params={"ticket": ticket}).status_code

    events = f"{finished}/events"
    assert (
        status(events, gateway.post("/api/tickets", params={"path": events}).json()["ticket"])
        == 200
    )
    ticket = gateway.post("/api/tickets", params={"path": finished}).json()["ticket"]
    assert status(finished, ticket) == 200
    assert status(finished, ticket, "DELETE") == status(f"{finished}/result.zip", ticket) == 401
    end, signature = ticket.split(".")
    assert int(end) <= time.time() + 60
    old = Credentials(gateway.token).ticket(finished, int(time.time()))
    for wrong in (old, f"{int(end) + 1}.{signature}", signature, "", "é", "9" * 5000):
        assert status(finished, wrong) == 401


def test_it_listens_on_loopback_alone(gateway):
    connections = psutil.Process(gateway.process.pid).net_connections()
    listening = [tuple(each.laddr) for each in connections if each.status == psutil.CONN_LISTEN]
    assert listening == [("127.0.0.1", gateway.port)]


def test_an_operators_own_token_is_not_printed(gateway):
    assert gateway.token not in gateway.announcement + gateway.log.read_text(encoding="utf-8")


@pytest.mark.skipif(os.name == "nt" or psutil.MACOS, reason="XDG_DATA_HOME is for Linux")
def test_a_generated_token_is_private_and_outlasts_a_restart(strict_gateway):
    token = strict_gateway.token
    kept = strict_gateway.store.parent / "data" / "mediakin" / "token"
    assert (kept.read_text(), stat.S_IMODE(kept.stat().st_mode)) == (token, 0o600)
    assert len(token) >= 32
    assert strict_gateway.stop() == 0
    strict_gateway.start()
    assert strict_gateway.token == token
    assert strict_gateway.get("/api/jobs").status_code == 200
    assert token not in strict_gateway.log.read_text(encoding="utf-8")
