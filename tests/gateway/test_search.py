import base64
import http.client

import pytest

from mediakin.client import GatewayError
from tests.support.collections import picture
from tests.support.faults import crash_on_opening
from tests.support.gateway import Gateway


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    """A gateway whose decoder dies of a query's second file."""
    folder = tmp_path_factory.mktemp("searched")
    env = crash_on_opening("1", folder / "fault", within="encode_query")
    with Gateway(folder, env, ["--workers", "1"]) as server:
        yield server


@pytest.fixture(scope="module")
def job(server, manifest):
    return server.client.wait(server.client.submit(manifest, k=3).id).id


def test_a_job_answers_as_its_download_does(server, job, tmp_path):
    picture("football", 70).save(file := tmp_path / "query.png")
    remote, local = server.client.searcher(job), server.client.download(job, tmp_path / "out")
    query = {"text": "a goal", "files": file, "like": "007", "only": "image", "n": 4}
    hits = remote.search(**query)
    assert [hit.id for hit in hits] == [hit.id for hit in local.search(**query)]
    assert len(hits) == 4
    assert all("006" <= hit.id < "012" for hit in hits)


def test_feedback_and_lists_count_at_once_and_are_downloaded(server, job, tmp_path):
    route = f"/api/jobs/{job}/search"
    answer = server.post(route, json={"text": "supper"}).json()
    assert answer["hits"][0]["id"] != "015"
    noted = server.post(f"{route}/feedback", json={"query": answer["query"], "saved": ["015"]})
    assert noted.status_code == 204
    (table := tmp_path / "lists.csv").write_text("query,id\nzzz,009\n", encoding="utf-8")
    remote = server.client.searcher(job)
    assert remote.import_lists(table).entries == 1
    remote.give_feedback("zzz", opened="009")
    for result in (remote, server.client.download(job, tmp_path / "out")):
        assert [result.search(text)[0].id for text in ("supper", "zzz")] == ["015", "009"]


def test_a_crash_in_decoding_costs_only_its_query(server, job, tmp_path):
    files = [tmp_path / "good.png", tmp_path / "fatal.png"]
    for file in files:
        picture("cooking", 70).save(file)
    with pytest.raises(GatewayError, match=r"fatal\.png: it crashed") as refusal:
        server.client.searcher(job).search(files=files)
    assert refusal.value.status == 422
    assert server.client.searcher(job).search(files=files[0])[0].id < "006"


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ({}, "Give an example"),
        ({"texts": ["a"]}, "unknown field `texts`"),
        ({"text": "a", "n": 1001}, "at most 1,000"),
        ({"text": "a", "n": 0}, "at least 1"),
        ({"like": ["nobody"]}, "no object"),
        ({"files": ["/some/path.png"]}, "Expected `object`"),
        ({"files": [{"name": "a.png", "content": base64.b64encode(b"no").decode()}]}, "a.png"),
    ],
)
def test_a_wrong_query_is_refused_with_its_cause(server, job, body, message):
    answer = server.post(f"/api/jobs/{job}/search", json=body)
    assert answer.status_code == 422
    assert message in answer.json()["detail"]


def test_a_large_query_is_refused_before_it_is_read(server, job):
    connection = http.client.HTTPConnection("127.0.0.1", server.port, timeout=30)
    headers = {"Authorization": f"Bearer {server.token}", "Content-Length": "64000001"}
    connection.request("POST", f"/api/jobs/{job}/search", headers=headers)
    assert connection.getresponse().status == 413
    connection.close()
