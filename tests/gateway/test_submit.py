import io
import json
import socket
import zipfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from mediakin.protocol import is_plain_name
from mediakin.storage.store import Store
from tests.support.collections import topic_rows, write_manifest

JSON = {"Content-Type": "application/json"}


def form(files, **job):
    parts = [("files", (name, content)) for name, content in files]
    return {"files": [("job", (None, json.dumps(job))), *parts]}


def refusal(gateway, **request):
    """The status and message, having checked that the request left no job behind."""
    before = set(gateway.store.glob("jobs/*"))
    answer = gateway.post("/api/jobs", **request)
    assert set(gateway.store.glob("jobs/*")) == before
    return answer.status_code, answer.json()["detail"]


@pytest.mark.parametrize(
    ("job", "status", "cause"),
    [
        ({}, 422, "at least one source"),
        ({"sources": "topics"}, 422, "list of strings"),
        ({"sources": ["."], "clusters": 3}, 422, "no option 'clusters'"),
        ({"sources": ["."], "access": {"roots": None}}, 422, "no option 'access'"),
        ({"sources": ["."], "k": 0}, 422, "k must be at least 1"),
        ({"sources": ["."], "preset": "quick"}, 422, "preset"),
        ({"sources": ["nothing"]}, 422, "no file or folder 'nothing'"),
        ({"sources": ["a\0b"]}, 422, "no file or folder"),
        ({"sources": ["x" * 5000]}, 422, "no file or folder"),
        ({"sources": [""]}, 422, "neither a path"),
        ({"sources": ["file:///a"]}, 422, "neither a path"),
        ({"sources": ["http://"]}, 422, "not a valid URL"),
        ({"sources": ["upload:"]}, 422, "no files"),
        ({"sources": ["x" * 1_000_000]}, 413, "1,000,000 bytes"),
        ([], 400, "not a JSON object"),
    ],
)
def test_a_wrong_request_is_refused_with_its_cause(gateway, job, status, cause):
    code, detail = refusal(gateway, data=json.dumps(job), headers=JSON)
    assert code == status
    assert cause in detail


@pytest.mark.parametrize("body", [b"{", b'{"k": "\xff"}', b'{"k":' + b"[" * 100_000])
def test_broken_json_is_refused(gateway, body):
    assert refusal(gateway, data=body, headers=JSON)[0] == 400


def test_another_content_type_is_refused(gateway):
    assert refusal(gateway, data={"sources": "."})[0] == 415


def test_no_path_leads_out_of_the_input_root(gateway):
    outside = gateway.inputs.with_name("inputs-private")
    write_manifest(outside / "items.jsonl", topic_rows())
    (gateway.inputs / "link").symlink_to(outside)
    for source in (outside, outside / "missing", "../inputs-private", "link", "link/items.jsonl"):
        code, detail = refusal(gateway, json={"sources": [str(source)]})
        assert code == 403
        assert "outside" in detail


@pytest.mark.parametrize("uploaded", [False, True])
def test_nor_does_a_path_within_a_manifest(gateway, tmp_path, uploaded):
    rows = topic_rows(per_topic=3)
    topic_rows(tmp_path, per_topic=1)
    rows[0]["images"] = [str(tmp_path / "000.png")]
    rows[1]["images"] = ["../" * 20 + str(tmp_path / "001.png")]
    manifest = write_manifest(gateway.inputs / "prying" / "items.jsonl", rows)
    if uploaded:
        answer = gateway.post("/api/jobs", **form([("items.jsonl", manifest.read_bytes())]))
    else:
        answer = gateway.post("/api/jobs", json={"sources": ["prying/items.jsonl"]})
    job = f"/api/jobs/{gateway.client.wait(answer.json()['id']).id}"
    assert [row["id"] for row in gateway.get(f"{job}/skipped").json()["items"]] == ["000", "001"]
    assert list(gateway.get(f"{job}/files/run.json").json()["media"]) == ["text"]


def test_without_an_input_root_no_path_is_read(strict_gateway, manifest):
    code, detail = refusal(strict_gateway, json={"sources": [str(manifest)]})
    assert code == 403
    assert "MEDIAKIN_INPUT_ROOT" in detail


def test_a_private_host_is_refused_unless_the_operator_lists_it(gateway, strict_gateway):
    for host in ("127.0.0.1", "localhost"):
        source = f"http://{host}:{strict_gateway.port}/docs"
        code, detail = refusal(gateway, json={"sources": [source]})
        assert code == 403
        assert "MEDIAKIN_PRIVATE_HOSTS" in detail


@pytest.mark.parametrize(
    "names",
    [
        ["../a.txt"],
        ["/a.txt"],
        ["a//b.txt"],
        ["./a"],
        ["x" * 300],
        ["a", "a"],
        ["a", "a/b"],
        ["a/b", "a"],
    ],
)
def test_an_upload_with_an_unusable_name_is_refused_and_cleared(gateway, names):
    first = ("first.bin", bytes(3_000_000))  # in the store by the time of the refusal
    code, detail = refusal(gateway, **form([first, *((name, b"text") for name in names)]))
    assert code == 422
    assert names[-1] in detail


@given(st.text(st.sampled_from("a/.\\#1%:é \n"), max_size=8) | st.text(max_size=8))
@example("é" * 126 + "a")
def test_a_plain_name_is_stored_as_itself_and_inside(tmp_path_factory, name):
    folder = tmp_path_factory.mktemp("names")
    if is_plain_name(name):
        Store(folder).write(name, b"content")
        assert Store(folder).keys() == [name]
        assert Path(folder, name).read_bytes() == b"content"


def test_a_form_that_is_cut_short_or_misnames_things_starts_no_job(gateway):
    cut = b'--b\r\nContent-Disposition: form-data; name="files"; filename="a.txt"\r\n\r\nhalf'
    for kind in ("multipart/form-data; boundary=b", "multipart/form-data"):
        assert refusal(gateway, data=cut, headers={"Content-Type": kind})[0] == 400
    assert "`job`" in refusal(gateway, data={"k": 3}, files={"files": ("a.txt", b"a")})[1]
    assert "'b'" in refusal(gateway, **form([("a.txt", b"a")], sources=["upload:b"]))[1]


def test_an_upload_past_a_limit_is_refused(strict_gateway):
    def chunked():
        yield b'--b\r\nContent-Disposition: form-data; name="files"; filename="a"\r\n\r\n'
        yield from [bytes(100_000)] * 40

    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("zeros.txt", bytes(2_000_000))
    requests = {
        "UPLOAD_MEGABYTES": {
            "data": chunked(),
            "headers": {"Content-Type": "multipart/form-data; boundary=b"},
        },
        "UPLOAD_FILES": form([(f"{number}.txt", b"a") for number in range(6)]),
        "UNPACKED_MEGABYTES": form([(name, packed.getvalue()) for name in ("a.zip", "b.ZIP")]),
    }
    for limit, request in requests.items():
        code, detail = refusal(strict_gateway, **request)
        assert code == 413
        assert f"MEDIAKIN_MAX_{limit}" in detail


def test_a_declared_excess_is_refused_before_it_is_sent(strict_gateway):
    with socket.create_connection(("127.0.0.1", strict_gateway.port), timeout=30) as connection:
        connection.sendall(
            b"POST /api/jobs HTTP/1.1\r\nHost: localhost\r\nContent-Length: 3000000\r\n"
            b"Authorization: Bearer %b\r\nContent-Type: multipart/form-data; boundary=b\r\n\r\n"
            % strict_gateway.token.encode()
        )
        assert connection.recv(100).startswith(b"HTTP/1.1 413")


def test_an_idempotency_key_starts_one_job_for_as_long_as_that_exists(gateway):
    def send(content=b"The same words."):
        request = form([("a.txt", content)]) | {"headers": {"Idempotency-Key": "once"}}
        return gateway.post("/api/jobs", **request)

    before = set(gateway.store.glob("jobs/*"))
    with ThreadPoolExecutor(6) as senders:
        (job_id,) = set(senders.map(lambda _: send().json()["id"], range(6)))
    assert send(b"Other words.").status_code == 409
    assert [job.name for job in set(gateway.store.glob("jobs/*")) - before] == [job_id]
    gateway.client.delete(job_id)
    again = send().json()["id"]
    assert again != job_id
    gateway.client.delete(again)
