"""Generated requests, against a gateway whose processes cannot open any connection."""

import os
import socket
import subprocess
import sys

import pytest
import schemathesis
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from schemathesis import GenerationMode
from schemathesis.checks import not_a_server_error
from schemathesis.specs.openapi.checks import content_type_conformance, response_schema_conformance

from tests.support.collections import topic_rows, write_manifest
from tests.support.gateway import Gateway, startup_environment

OFFLINE = """
import sys

def _refuse(event, arguments):
    if event in ("socket.connect", "socket.sendto", "socket.getaddrinfo", "socket.gethostbyname"):
        raise PermissionError("offline")

sys.addaudithook(_refuse)
"""


def _check_offline(env):
    with socket.create_server(("127.0.0.1", 0)) as own:
        connect = f"import socket; socket.socket().connect({own.getsockname()})"
        command = [sys.executable, "-P", "-c", connect]
        run = subprocess.run(command, env=os.environ | env, capture_output=True, text=True)
    assert "PermissionError: offline" in run.stderr


@pytest.fixture(scope="module")
def offline(tmp_path_factory, finished):
    """`finished` has fetched the models."""
    folder = tmp_path_factory.mktemp("offline")
    env = startup_environment(folder, OFFLINE)
    _check_offline(env)
    with Gateway(folder, env, ["--workers", "1"]) as gateway:
        write_manifest(gateway.inputs / "photos" / "objects.jsonl", topic_rows(per_topic=3))
        gateway.done = gateway.client.wait(gateway.client.submit("server:photos").id).id
        yield gateway


def test_no_request_breaks_the_gateway_or_its_schema(offline):
    schema = schemathesis.openapi.from_url(f"{offline.url}/openapi.json")
    statuses = set()

    def check(case):
        checks = [not_a_server_error, content_type_conformance, response_schema_conformance]
        answer = case.call_and_validate(headers=dict(offline.http.headers), checks=checks)
        statuses.add(answer.status_code)

    def fuzz(operation):
        @settings(max_examples=100 if operation.body else 25, suppress_health_check=HealthCheck)
        @given(st.one_of(operation.as_strategy(generation_mode=mode) for mode in _modes(operation)))
        def send(case):
            check(case)
            # A generated id names no job, which would leave most of each route untried.
            if "job_id" in (case.path_parameters or {}) and operation.method != "delete":
                case.path_parameters["job_id"] = offline.done
                check(case)

        send()

    for operation in schema.get_all_operations():
        fuzz(operation.ok())
    assert statuses >= {200, 202, 404, 409, 422}


def _modes(operation):
    """Only a body or a query can be made to break its schema."""
    breakable = operation.body or operation.query
    return list(GenerationMode) if breakable else [GenerationMode.POSITIVE]
