import pytest

from tests.support.collections import topic_rows, write_manifest
from tests.support.gateway import Gateway, holding_environment
from tests.support.varied import varied_folder


@pytest.fixture(scope="session")
def gateway(tmp_path_factory):
    """Shared, so that its worker processes start once."""
    folder = tmp_path_factory.mktemp("gateway")
    with Gateway(folder, holding_environment(folder), ["--workers", "2"]) as gateway:
        yield gateway


@pytest.fixture(scope="session")
def strict_gateway(tmp_path_factory):
    """With low limits, a generated token and no input root."""
    folder = tmp_path_factory.mktemp("strict")
    env = {
        "MEDIAKIN_TOKEN": None,
        "MEDIAKIN_INPUT_ROOT": None,
        "MEDIAKIN_MAX_UPLOAD_MEGABYTES": "2",
        "MEDIAKIN_MAX_UPLOAD_FILES": "5",
        "MEDIAKIN_MAX_UNPACKED_MEGABYTES": "3",
    }
    with Gateway(folder, env, ["--workers", "1"]) as gateway:
        yield gateway


@pytest.fixture(scope="session")
def manifest(gateway):
    """Three topics in text and pictures, and one picture that is missing."""
    folder = gateway.inputs / "topics"
    rows = topic_rows(folder, per_topic=6)
    rows[0]["images"].append("missing.png")
    return write_manifest(folder / "items.jsonl", rows)


@pytest.fixture(scope="session")
def finished(gateway, manifest):
    """The address of a job that has succeeded."""
    answer = gateway.post("/api/jobs", json={"sources": [str(manifest)], "k": 3, "seed": 1})
    assert answer.status_code == 202, answer.text
    gateway.client.wait(answer.json()["id"])
    return answer.headers["Location"]


@pytest.fixture(scope="session")
def varied(gateway):
    """The id of a job on `varied_folder`, two of whose files have since been deleted."""
    folder = varied_folder(gateway.inputs / "varied")
    job = gateway.client.wait(gateway.client.submit("server:varied", k=4, preset="fast").id)
    for name in ("gone.png", "lost.wav"):
        (folder / name).unlink()
    return job.id
