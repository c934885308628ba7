import hashlib
import io

from mediakin.storage.store import Store
from mediakin.web.packs import MAX_PACKED_BYTES, Pack


def test_small_bodies_share_a_file_and_all_come_back(tmp_path):
    work = Store(tmp_path)
    contents = [b"one", b"", b"x" * (MAX_PACKED_BYTES + 1), b"two", b"three"]
    with Pack(work) as pack:
        bodies = [pack.add(io.BytesIO(content)) for content in contents]
    assert len(work.keys()) == 3
    for body, content in zip(bodies, contents, strict=True):
        assert body.digest == hashlib.sha256(content).hexdigest()
        with body.as_file("source").open(work) as file:
            assert file.read() == content
