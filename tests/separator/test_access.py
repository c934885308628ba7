import json
import sys

import pytest

from mediakin.client.sources import gather
from mediakin.errors import MediakinError
from mediakin.options import Options
from mediakin.pipeline.job import Access
from mediakin.sources.trees import MISSING
from mediakin.storage.confined import OUTSIDE
from tests.support.ingest import write_files, zip_bytes
from tests.support.media import image_bytes, scene

OPEN, PRIVATE = image_bytes(scene(1)), image_bytes(scene(2))
pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="needs links")


@pytest.fixture
def root(tmp_path):
    write_files(tmp_path, {"root/a.png": OPEN, "root-2/private.png": PRIVATE})
    (tmp_path / "root/link.png").symlink_to(tmp_path / "root-2/private.png")
    (tmp_path / "root/dangling.png").symlink_to(tmp_path / "root-2/absent.png")
    (tmp_path / "root/door").symlink_to(tmp_path / "root-2")
    (tmp_path / "root-2/back").symlink_to(tmp_path / "root")
    return tmp_path / "root"


def naming(*paths):
    return json.dumps({"id": "x", "images": list(map(str, paths))})


def outside_names(root):
    """Every way to name a file outside, each for one that exists and one that does not."""
    outside = root.parent / "root-2"
    ways = ["../root-2/{}", "..\\root-2\\{}", f"{outside}/{{}}", f"{outside.as_uri()}/{{}}"]
    return [way.format(name) for way in ways for name in ("private.png", "absent.png")]


def test_a_manifest_reaches_nothing_outside_the_roots_and_learns_nothing(run, root):
    names = [*outside_names(root), "link.png", "dangling.png", "door/private.png", "door/no.png"]
    names.append("../root-2/back/a.png")
    write_files(root, {"items.jsonl": naming("a.png", *names)})
    result = run(root / "items.jsonl", access=Access(roots=(str(root),)))
    assert [result.content(item) for item in result.objects["x"].items] == [OPEN]
    assert {row.reason for row in result.skipped} == {OUTSIDE}


def test_a_walk_follows_no_link_out_of_the_roots(run, root):
    (root / "gone").symlink_to(root.parent / "absent")
    (root / "up").symlink_to(root.parent)
    write_files(
        root, {"page.html": "<p>Some words on a page.</p><img src='../root-2/private.png'>"}
    )
    result = run(root, access=Access(roots=(str(root),)))
    assert result.media == {"a": ["image"], "page": ["text"]}
    links = ["link.png", "dangling.png", "door", "gone", "up"]
    assert [result.reasons[link] for link in links] == [OUTSIDE] * len(links)


@pytest.mark.parametrize("source", ["door", "link.png", "../root-2", "../absent"])
def test_a_source_outside_the_roots_is_refused(run, root, source):
    with pytest.raises(MediakinError, match=OUTSIDE):
        run(root / source, access=Access(roots=(str(root),)))


def test_a_root_may_itself_be_a_link(run, root):
    alias = root.parent / "root-2/back"
    assert list(run(alias, access=Access(roots=(str(alias),))).objects) == ["a"]


@pytest.mark.parametrize("zipped", [False, True])
def test_an_uploaded_manifest_reaches_only_uploaded_files(run, root, zipped):
    names = [*outside_names(root), "../../spec.json", "../../../spec.json"]
    files = {"objects.jsonl": naming("img/50%20 #1.png", *names), "img/50%20 #1.png": OPEN}
    result = run("upload:", uploads={"all.zip": zip_bytes(files)} if zipped else files)
    assert [result.content(item) for item in result.objects["x"].items] == [OPEN]
    assert {row.reason for row in result.skipped} == {MISSING}


def test_a_lone_uploaded_table_is_the_manifest(run):
    assert run("upload:", uploads={"t.csv": "id,text\n1,a mug\n"}).texts == {"1": "a mug"}


def test_what_a_manifest_needs_can_be_uploaded_with_it(run, root):
    write_files(root, {"items.jsonl": naming("a.png", root.parent / "root-2/private.png")})
    [source], files = gather([str(root / "items.jsonl")], Options())
    assert len(files) == 3
    result = run(source, uploads={name: path.read_bytes() for name, path in files.items()})
    assert [result.content(item) for item in result.objects["x"].items] == [OPEN, PRIVATE]


def test_copied_inputs_outlive_their_files(run, root):
    result = run(root / "a.png", access=Access(copy_inputs=True))
    (root / "a.png").unlink()
    assert result.content(result.objects["a"].items[0]) == OPEN
