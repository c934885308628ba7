import io
import zipfile

import numpy as np
import pytest

from mediakin.client import GatewayError
from tests.support.collections import topic_rows, write_manifest


def test_an_addition_is_a_new_job_that_can_export_the_files_of_both(gateway, tmp_path):
    rows = topic_rows(tmp_path, per_topic=5)
    client = gateway.client
    first = client.submit(write_manifest(tmp_path / "rows.jsonl", rows[1:]), k=3).id
    client.wait(first)
    second = client.submit(write_manifest(tmp_path / "rows.jsonl", rows[:1]), add_to=first).id
    client.wait(second)

    before, after = client.download(first, tmp_path / "a"), client.download(second, tmp_path / "b")
    assert after.ids == [*before.ids, "000"]
    np.testing.assert_array_equal(after.memberships[:-1], before.memberships)
    assert after.labels[-1] == after.labels[0]
    archive = zipfile.ZipFile(io.BytesIO(gateway.get(f"/api/jobs/{second}/export/zip").content))
    pictures = {
        name.split("/")[1]: archive.read(name) for name in archive.namelist() if ".png" in name
    }
    assert pictures == {path.name: path.read_bytes() for path in tmp_path.glob("*.png")}
    assert gateway.get(f"/api/jobs/{second}/export/parquet").content.startswith(b"PAR1")

    with pytest.raises(GatewayError, match="refit"):
        client.submit(tmp_path / "rows.jsonl", add_to=first, k=2)
    with pytest.raises(GatewayError, match="no job"):
        client.submit([], add_to="../elsewhere", refit=True)
