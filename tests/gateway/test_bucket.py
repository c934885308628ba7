import re

import requests

from tests.support.gateway import Gateway
from tests.support.services import s3_server


def test_an_upload_is_run_served_and_deleted_in_a_bucket(manifest, tmp_path):
    with s3_server(tmp_path) as aws:
        env = aws | {"MEDIAKIN_STORE": "s3://mediakin/prefix"}
        with Gateway(tmp_path, env, ["--workers", "1"]) as gateway:
            job_id = gateway.client.submit(manifest, k=3, idempotency_key="once").id
            gateway.client.wait(job_id)
            assert gateway.client.submit(manifest, k=3, idempotency_key="once").id == job_id
            result = gateway.client.download(job_id, tmp_path / "out")
            job = f"/api/jobs/{job_id}"
            assert [
                row["id"] for row in gateway.get(f"{job}/objects").json()["items"]
            ] == result.ids
            assert gateway.get(f"{job}/files/run.json").content == result.store.read("run.json")
            assert gateway.get(f"{job}/files/data").status_code == 404
            assert gateway.client.searcher(job_id).search("007.png")[0].matched_in == "file name"
            picture = gateway.client.whole_object(job_id, "007").items[-1]
            for _ in range(2):  # the second from the gateway's own copy
                part = gateway.get(f"{job}/items/{picture.name}", headers={"Range": "bytes=9-"})
                assert part.content == manifest.with_name("007.png").read_bytes()[9:]
            gateway.client.delete(job_id)
        listing = requests.get(f"{aws['AWS_ENDPOINT_URL']}/mediakin", timeout=60).text
    # Only the notes for the sweeper are left: the job's, and the repeated upload's.
    assert re.findall(r"<Key>prefix/(\w+)/", listing) == ["litter", "litter"]
