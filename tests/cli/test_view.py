import pytest
import requests

import mediakin
from mediakin.client import Client
from tests.support.collections import mediakin_command, topic_rows, write_manifest
from tests.support.gateway import viewing


def test_edits_and_labels_go_to_the_folder_which_outlives_the_view(tmp_path):
    manifest = write_manifest(tmp_path / "items.jsonl", topic_rows(per_topic=4))
    mediakin.run(manifest, tmp_path / "out", k=3, workers=1)
    with viewing(tmp_path / "out") as link:
        url, token = link.split("/#token=")
        assert url.startswith("http://127.0.0.1:")
        assert requests.get(f"{url}/api/app", timeout=60).status_code == 401
        http = requests.Session()
        http.headers["Authorization"] = f"Bearer {token}"
        job = http.get(f"{url}/api/app").json()["viewed"]
        route = f"{url}/api/jobs/{job}"
        assert http.post(f"{route}/edits", json={"kind": "rename", "cluster": 0, "name": "Mine"}).ok
        labels = {"000": "food", "001": "food", "004": "sport", "005": "sport"}
        Client(url, token).wait(
            http.post(f"{route}/classification", json={"labels": labels}).json()["id"]
        )
        with pytest.raises(mediakin.MediakinError, match="starts no jobs"):
            Client(url, token).submit(manifest)
        assert http.delete(route).ok
    result = mediakin.load(tmp_path / "out")
    assert (result.clusters[0].name, result.classification.report.predicted) == ("Mine", 8)


def test_a_folder_that_is_no_result_is_refused(tmp_path):
    run = mediakin_command("view", tmp_path, "--no-open")
    assert (run.returncode, "not a finished mediakin result" in run.stderr) == (1, True)
