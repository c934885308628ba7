import zipfile

import pytest

from mediakin.client import GatewayError
from tests.support.collections import read_rows, write_manifest
from tests.support.shop import shop_rows


@pytest.fixture(scope="module")
def job(gateway):
    write_manifest(gateway.inputs / "columns" / "shop.jsonl", shop_rows())
    return gateway.client.wait(gateway.client.submit("server:columns/shop.jsonl", k=3).id).id


def test_objects_searches_and_exports_are_filtered(gateway, job, tmp_path):
    client, where = gateway.client, ["brand = Vega", "price >= 500", "confidence > 0"]
    expected = [f"{number:03}" for number in range(17, 32, 2)]

    page = client.objects(job, where=where, offset=2, limit=3)
    assert (page.total, [it.id for it in page.items]) == (8, expected[2:5])
    assert sorted(it.id for it in client.searcher(job).search(like="000", where=where)) == expected
    client.export(job, tmp_path / "a.csv", where=where)
    assert [row["id"] for row in read_rows(tmp_path / "a.csv")] == expected
    client.export(job, tmp_path / "a.zip", where=where)
    with zipfile.ZipFile(tmp_path / "a.zip") as archive:
        assert [name[-7:-4] for name in archive.namelist()] == expected

    with pytest.raises(GatewayError, match="no column 'cost'") as refusal:
        client.export(job, tmp_path / "b.zip", where="cost < 3")
    assert refusal.value.status == 422
    assert not (tmp_path / "b.zip").exists()


def test_the_gateway_explains_as_the_library_does(gateway, job, tmp_path):
    client = gateway.client
    result = client.download(job, tmp_path / "out")
    assert client.explain(job) == result.explain()
    assert client.explain(job, ["price", "Brand"]).columns == ["price", "brand"]
    assert client.crosstab(job, "topic") == result.crosstab("topic")
    assert client.crosstab(job, "topic", n=0).misfiled_total == 1


def test_a_label_filters_as_soon_as_it_is_given(gateway, job):
    assert gateway.client.objects(job, where="cluster >= 0").total == 48
    gateway.client.classification(job).update_labels({"003": "keep", "040": "keep", "007": "drop"})
    page = gateway.client.objects(job, where="label = keep")
    assert [it.id for it in page.items] == ["003", "040"]
