import io
import zipfile

import pytest

from mediakin.storage.spreadsheet import read_csv
from tests.support.collections import topic_rows


def test_pages_of_objects_add_up_to_the_assignments(gateway, finished):
    rows = list(read_csv(gateway.get(f"{finished}/files/assignments.csv").content))
    pages = [
        gateway.get(f"{finished}/objects", params={"offset": offset, "limit": 7}).json()
        for offset in range(0, 28, 7)
    ]
    assert [(page["total"], len(page["items"])) for page in pages] == [
        (18, size) for size in (7, 7, 4, 0)
    ]
    objects = [entry for page in pages for entry in page["items"]]
    assert [(entry["id"], entry["cluster"]) for entry in objects] == [
        (row["id"], int(row["cluster"])) for row in rows
    ]
    assert [entry["excerpt"] for entry in objects] == [row["text"] for row in topic_rows(None, 6)]
    assert objects[1]["media"] == {"text": 1, "image": 1}


def test_each_cluster_holds_one_topic(gateway, finished):
    clusters = gateway.get(f"{finished}/clusters").json()["items"]
    assert clusters == gateway.get(f"{finished}/files/clusters.json").json()
    for cluster in clusters:
        page = gateway.get(f"{finished}/objects", params={"cluster": cluster["id"]}).json()
        assert page["total"] == cluster["size"] == 6
        assert len({entry["fields"]["topic"] for entry in page["items"]}) == 1
    assert gateway.get(f"{finished}/objects", params={"cluster": 3}).status_code == 404
    assert "limit" in gateway.get(f"{finished}/objects", params={"limit": 0}).json()["detail"]


def test_skipped_inputs_have_their_reasons(gateway, finished):
    (skipped,) = gateway.get(f"{finished}/skipped").json()["items"]
    assert skipped["source"].endswith("missing.png")
    assert skipped["reason"]


def test_the_archive_holds_every_file_and_none_runs_in_the_gateways_origin(gateway, finished):
    archive = zipfile.ZipFile(io.BytesIO(gateway.get(f"{finished}/result.zip").content))
    assert archive.namelist() == gateway.get(f"{finished}/files").json()["items"]
    assert {"report.html", "memberships.npy", "data/survey.json"} <= set(archive.namelist())
    for name in archive.namelist():
        answer = gateway.get(f"{finished}/files/{name}")
        assert answer.content == archive.read(name)
        policy = answer.headers["Content-Security-Policy"]
        assert policy.startswith("sandbox")
        assert "allow-same-origin" not in policy
        assert answer.headers["X-Content-Type-Options"] == "nosniff"


@pytest.mark.parametrize("name", ["..%2Fspec.json", "%2Fspec.json", "data", "run.json/x", "%00"])
def test_no_name_leads_out_of_the_result(gateway, finished, name):
    assert gateway.get(f"{finished}/files/{name}").status_code == 404
