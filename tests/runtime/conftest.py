import pytest

from tests.support.collections import mediakin_command, topic_rows, write_manifest
from tests.support.services import Services


@pytest.fixture(scope="session")
def manifest(tmp_path_factory):
    folder = tmp_path_factory.mktemp("topics")
    return write_manifest(folder / "objects.jsonl", topic_rows(folder, per_topic=6))


@pytest.fixture(scope="session")
def expected(manifest, tmp_path_factory):
    """What `mediakin run` makes of the manifest."""
    out = tmp_path_factory.mktemp("expected") / "result"
    run = mediakin_command("run", manifest, "--out", out, "-k", 3)
    assert run.returncode == 0, run.stderr
    return out


@pytest.fixture(scope="module")
def shared_services(tmp_path_factory):
    with Services(tmp_path_factory.mktemp("services")) as services:
        yield services


@pytest.fixture
def services(shared_services):
    yield shared_services
    for status in shared_services.gateway.client.jobs():
        shared_services.gateway.client.delete(status.id)
    shared_services.faults.clear()
