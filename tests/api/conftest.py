import pytest

import mediakin
from tests.support.collections import write_manifest
from tests.support.shop import shop_rows


@pytest.fixture(scope="session")
def shop(tmp_path_factory):
    folder = tmp_path_factory.mktemp("shop")
    manifest = write_manifest(folder / "shop.jsonl", shop_rows())
    return mediakin.run(manifest, folder / "out", k=3, workers=1, report_columns=["price"])
