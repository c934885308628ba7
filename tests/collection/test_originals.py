import hashlib
import shutil
import zipfile

import pytest
import requests

import mediakin
from mediakin.client import Client
from tests.separator.pages.test_warc import record
from tests.separator.test_pdfs import illustrated
from tests.support.gateway import Gateway, viewing
from tests.support.ingest import write_files
from tests.support.media import image_bytes, quadrants, scene, sound_bytes, tone
from tests.support.site import Reply, Site, page

CRAWLED, ARCHIVED, ZIPPED, PLAIN = (image_bytes(scene(seed, (200, 150))) for seed in range(4))
SOUND = sound_bytes(tone(300))


def digests(*contents):
    return {hashlib.sha256(content).hexdigest() for content in contents}


def kept(result):
    return {path.name for path in result.store.folder.glob("data/originals/*")}


@pytest.fixture(scope="module")
def inputs(tmp_path_factory):
    folder = tmp_path_factory.mktemp("inputs")
    warc = record("/", page("archived", '<img src="p.png">').encode())
    warc += record("/p.png", ARCHIVED, "Content-Type: image/png")
    pdf = illustrated(["A paper that tells of kites on the moor."], [(0, quadrants(), 100, 300)])
    write_files(folder, {"plain/plain.png": PLAIN, "paper.pdf": pdf, "site.warc": warc})
    with zipfile.ZipFile(folder / "packed.zip", "w") as archive:
        for name, content in {"a.png": ZIPPED, "again.png": ZIPPED, "tone.wav": SOUND}.items():
            archive.writestr(name, content)
    return folder


def test_a_moved_result_exports_and_plays_what_was_crawled_or_unpacked(inputs, tmp_path):
    copy = shutil.copytree(inputs, tmp_path / "inputs")
    photo = Reply(CRAWLED, headers={"Content-Type": "image/png"})
    with Site({"/": page("home", '<img src="p.png">'), "/p.png": photo}) as site:
        sources = [site.url, copy / "packed.zip", copy / "paper.pdf"]
        mediakin.run(sources, tmp_path / "out", k=2, delay=0, workers=1)
    mediakin.add(tmp_path / "out", copy / "site.warc", refit=True, workers=1)
    shutil.rmtree(copy)
    result = mediakin.load((tmp_path / "out").rename(tmp_path / "moved"))

    exported = result.export(tmp_path / "sorted", links=True)
    assert (exported.previews, exported.missing) == (0, 0)
    [figure] = tmp_path.glob("sorted/*/*.jpg")
    wanted = digests(CRAWLED, ARCHIVED, ZIPPED, SOUND, figure.read_bytes())
    files = [path for path in tmp_path.glob("sorted/*/*") if path.suffix != ".txt"]
    assert digests(*(path.read_bytes() for path in files)) == kept(result) == wanted

    shutil.rmtree(tmp_path / "moved" / "data" / "clips")
    [row] = [row for row, name in enumerate(result.ids) if name.endswith("tone")]
    with viewing(tmp_path / "moved") as link:
        url, token = link.split("/#token=")
        clip = f"{url}/api/jobs/{Client(link).jobs()[0].id}/explorer/objects/{row}/clips/0"
        answer = requests.get(clip, headers={"Authorization": f"Bearer {token}"}, timeout=60)
    assert answer.headers["Content-Type"] == "audio/mpeg"


def test_plain_files_are_not_stored(inputs, tmp_path):
    assert kept(mediakin.run(inputs / "plain", tmp_path, k=1, workers=1)) == set()


def test_a_download_holds_what_was_unpacked_but_no_copies_of_plain_files(inputs, tmp_path):
    with Gateway(tmp_path, {"MEDIAKIN_COPY_INPUTS": "1"}, ["--workers", "1"]) as gateway:
        write_files(gateway.inputs, {"server/there.png": CRAWLED})
        client = gateway.client
        job = client.submit([inputs / "plain", inputs / "packed.zip", "server:server"], k=2).id
        result = client.download(client.wait(job).id, tmp_path / "out")
    assert (len(result.ids), kept(result)) == (5, digests(ZIPPED, SOUND))
