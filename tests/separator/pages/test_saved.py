import pytest

from mediakin.pipeline.job import Access
from tests.support.ingest import ingest, write_files, zip_bytes
from tests.support.media import image_bytes, scene
from tests.support.site import Site, page

PHOTOS = [image_bytes(scene(seed)) for seed in range(4)]
FILES = {
    "My cat.html": page(
        "cat", '<img src="My%20cat_files/a.png?v=1"><a href="dogs/b.htm#x">Dog</a>'
    ),
    "My cat_files/a.png": PHOTOS[0],
    "dogs/b.htm": page("dog", '<img src="..\\img\\b.png"><img src="/img/c.png"><img src="no.png">'),
    "img/b.png": PHOTOS[1],
    "img/c.png": PHOTOS[2],
}


@pytest.mark.parametrize("isolate_items", [False, True])
@pytest.mark.parametrize("source", ["site", "site.zip"])
def test_saved_pages_take_in_the_files_that_they_use(tmp_path, source, isolate_items):
    write_files(tmp_path / "site", FILES)
    (tmp_path / "site.zip").write_bytes(zip_bytes(FILES))
    result = ingest(tmp_path, tmp_path / source, isolate_items=isolate_items)
    assert result.media == {"My cat": ["text", "image"], "dogs/b": ["text", "image", "image"]}
    assert [result.content(item) for item in result.objects["dogs/b"].items[1:]] == PHOTOS[1:3]
    assert result.objects["My cat"].links == ("dogs/b",)
    assert result.reasons == {"no.png": "was not saved with its page"}


def test_nothing_is_fetched_and_nothing_outside_the_roots_is_read(tmp_path):
    secret = write_files(tmp_path, {"secret.png": PHOTOS[3]}) / "secret.png"
    with Site({"*": PHOTOS[0]}) as site:
        sources = [f"{site.url}/a.png", "../secret.png", secret.as_uri(), "/secret.png"]
        sources += ["%2e%2e%2fsecret.png", "/saved/../../secret.png"]
        html = page("page", "".join(f'<img src="{source}">' for source in sources))
        folder = write_files(tmp_path / "in", {"a.html": html})
        access = Access(roots=(str(folder),), private_hosts=(site.host,))
        result = ingest(tmp_path, folder, access=access)
    assert result.media == {"a": ["text"]}
    assert site.connections == 0


def test_saved_copies_stay_objects_and_keep_their_text(tmp_path):
    folder = write_files(tmp_path / "in", {f"{name}.html": page("same") for name in "abcd"})
    assert ingest(tmp_path, folder).texts == dict.fromkeys("abcd", "same\nAll about same.")
