"""Which keys sign a request, as a server that refuses all of them sees it."""

import json
import os
import re
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import count

import pytest

from mediakin.errors import MediakinError
from mediakin.storage import buckets, s3
from mediakin.storage.aws_profile import NoKeysError
from mediakin.storage.store import Store
from mediakin_services.jobs.registry import Registry
from mediakin_services.jobs.storage import check_usable
from mediakin_services.runtime.runner import Runner
from tests.support.services import free_port

NAMES = (f"profile-{number}" for number in count())
CREDENTIALS = """
[default]
aws_access_key_id = DEFAULT
aws_secret_access_key = secret
[work]
aws_access_key_id = WORK
aws_secret_access_key = secret
"""
CONFIG = """
[default]
region = eu-north-1
endpoint_url = {url}
[profile work]
region = eu-west-2
services = own
[services own]
s3 =
  endpoint_url = {url}
[profile helper]
endpoint_url = {url}
credential_process = "{python}" "{helper}"
[profile expired]
endpoint_url = {url}
sso_start_url = {url}
sso_region = eu-west-2
sso_account_id = 1
sso_role_name = reader
"""
HELPER_KEYS = {"Version": 1, "AccessKeyId": "HELPER", "SecretAccessKey": "secret"}
OWN_KEYS = {"AWS_ACCESS_KEY_ID": "VARIABLE", "AWS_SECRET_ACCESS_KEY": "secret"}


class Refusing(BaseHTTPRequestHandler):
    def do_GET(self):
        scope = re.search(r"Credential=(\w+)/\d+/([\w-]+)/", self.headers["Authorization"] or "")
        self.server.signers.append(scope and scope.groups())
        self.send_response(403)
        self.end_headers()
        self.wfile.write(b"<Error><Code>InvalidAccessKeyId</Code></Error>")

    def log_message(self, *_):
        pass


@pytest.fixture
def server(tmp_path, monkeypatch):
    """With a home folder whose profiles lead to it, and nowhere else to get keys from."""
    with ThreadingHTTPServer(("127.0.0.1", 0), Refusing) as server:
        server.signers, server.url = [], f"http://127.0.0.1:{server.server_port}"
        (aws := tmp_path / ".aws").mkdir()
        (helper := tmp_path / "helper.py").write_text(f"print({json.dumps(HELPER_KEYS)!r})")
        (aws / "credentials").write_text(CREDENTIALS)
        (aws / "config").write_text(
            CONFIG.format(url=server.url, python=sys.executable, helper=helper)
        )
        for name in [name for name in os.environ if name.startswith("AWS_")]:
            monkeypatch.delenv(name)
        monkeypatch.setenv("AWS_EC2_METADATA_DISABLED", "true")
        monkeypatch.setenv("AWS_ALLOW_HTTP", "true")
        monkeypatch.setenv("HOME", str(tmp_path))
        monkeypatch.setenv("USERPROFILE", str(tmp_path))
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


def refusal(monkeypatch, env):
    for name, value in env.items():
        monkeypatch.setenv(name, value)
    with pytest.raises(MediakinError, match="Cannot use MEDIAKIN_STORE") as failure:
        check_usable(Store(f"s3://{next(NAMES)}"))
    return str(failure.value)


@pytest.mark.parametrize(
    ("env", "signer"),
    [
        ({}, ("DEFAULT", "eu-north-1")),
        ({"AWS_PROFILE": "work"}, ("WORK", "eu-west-2")),
        ({"AWS_PROFILE": "work", "AWS_REGION": "sa-east-1"}, ("WORK", "sa-east-1")),
        ({"AWS_PROFILE": "work", **OWN_KEYS}, ("VARIABLE", "eu-west-2")),
        ({"AWS_PROFILE": "work", "AWS_SKIP_SIGNATURE": "true"}, None),
        ({"AWS_PROFILE": "helper"}, ("HELPER", "us-east-1")),
    ],
)
def test_a_profile_gives_what_the_variables_do_not(server, monkeypatch, env, signer):
    assert f"{server.url} fails: it answers InvalidAccessKeyId." in refusal(monkeypatch, env)
    assert server.signers == [signer]


def test_keys_in_the_variables_take_nothing_from_the_default_profile(server, monkeypatch):
    refusal(monkeypatch, OWN_KEYS | {"AWS_ENDPOINT_URL": server.url})
    assert server.signers == [("VARIABLE", "us-east-1")]


@pytest.mark.parametrize(
    ("env", "words"),
    [
        ({"AWS_PROFILE": "absent"}, "(absent) could not be found"),
        ({"AWS_SHARED_CREDENTIALS_FILE": os.devnull}, "There are no keys"),
        ({"AWS_ALLOW_HTTP": "false"}, "needs AWS_ALLOW_HTTP=true"),
        ({"AWS_ENDPOINT_URL": "http://127.0.0.1:{port}"}, "refuses the connection"),
    ],
)
def test_a_wrong_setting_is_named_at_the_start(server, monkeypatch, env, words):
    monkeypatch.setattr(s3, "PAUSE_SECONDS", 0.02)
    env = {name: value.format(port=free_port()) for name, value in env.items()}
    assert words in refusal(monkeypatch, env)
    assert not server.signers


def test_a_worker_does_not_start_with_wrong_keys(server):
    with pytest.raises(MediakinError, match="InvalidAccessKeyId"):
        Runner(Registry(Store(f"s3://{next(NAMES)}")), look_seconds=1)


def test_a_session_that_has_expired_stops_the_work_and_skips_no_file(server, monkeypatch):
    monkeypatch.setenv("AWS_PROFILE", "expired")
    with pytest.raises(NoKeysError, match="SSO"):
        buckets.open_object(f"s3://{next(NAMES)}/a.png")
    assert not server.signers
