from functools import partial

import pytest

from tests.support import ingest


@pytest.fixture
def run(tmp_path_factory):
    """Ingest sources, in a store that lies outside `tmp_path`."""
    return partial(ingest.ingest, tmp_path_factory.mktemp("stores"))
