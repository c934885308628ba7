import pytest

from mediakin.errors import MediakinError
from tests.support.collections import topic_rows, write_manifest
from tests.support.exports import export_image
from tests.support.gateway import Gateway


def test_a_client_can_name_only_the_encoders_that_the_operator_offers(tmp_path):
    offered = export_image(tmp_path / "offered", [0.5] * 3)
    other = export_image(tmp_path / "inputs" / "other", [0.5] * 3)
    rows = [{"images": row["images"]} for row in topic_rows(tmp_path, per_topic=2)]
    manifest = write_manifest(tmp_path / "items.jsonl", rows)
    env = {"MEDIAKIN_ENCODERS": f"hf:owner/name, {offered}"}
    with Gateway(tmp_path, env, ["--workers", "1"]) as gateway:
        for name in [other, "other", f"{offered}/../inputs/other", "hf:owner/name@v2", "mpnet"]:
            answer = gateway.post("/api/jobs", json={"sources": ["other"], "encoders": [name]})
            assert (answer.status_code, "hf:owner/name" in answer.text) == (403, True)
        assert gateway.client.jobs() == []

        job = gateway.client.submit(manifest, k=2, encoders=[offered]).id
        gateway.client.wait(job)

        assert gateway.client.download(job, tmp_path / "out").features("image").shape == (6, 3)
        with pytest.raises(MediakinError, match="keeps the encoders"):
            gateway.client.submit(manifest, add_to=job, encoders=[offered])
