"""Whole objects, and the originals of their items."""

import io
import time

import av
import pytest
import requests
from fastapi import HTTPException
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from mediakin_services.gateway.ranges import ranged
from tests.support.documents import text_pdf
from tests.support.ingest import write_files
from tests.support.media import pitch, shows_quadrants
from tests.support.varied import CUE_SECONDS, DRAWING, STORY


@pytest.fixture
def item(gateway, varied):
    """Gives the route of an object's first item of a medium."""

    def route(object_id, medium):
        items = gateway.client.whole_object(varied, object_id).items
        return f"/api/jobs/{varied}/items/{next(it.name for it in items if it.medium == medium)}"

    return route


def test_texts_are_whole_and_know_their_pages_and_times(gateway, varied, item):
    def segments(object_id):
        items = gateway.client.whole_object(varied, object_id).items
        return [segment for it in items for segment in it.segments]

    assert [it.text for it in segments("story")] == [STORY]
    assert gateway.get(item("story", "text")).text == STORY
    pages = [(it.page, it.text) for it in segments("minutes")]
    assert pages == [(1, "The committee met."), (2, "It adjourned.")]
    second = segments("talk")[1]
    assert (second.start, second.text) == (CUE_SECONDS, "Then the tea is poured")


def test_a_document_is_downloaded_as_itself_while_it_is_unchanged(gateway, varied):
    assert gateway.client.whole_object(varied, "story").documents == []
    [document] = gateway.client.whole_object(varied, "minutes").documents
    route = f"/api/jobs/{varied}/items/{document.name}"
    path = gateway.inputs / "varied" / "minutes.pdf"
    content, answer = path.read_bytes(), gateway.get(route)
    assert answer.content == content
    assert answer.headers["Content-Type"] == "application/octet-stream"
    assert answer.headers["Content-Disposition"] == "attachment; filename*=UTF-8''minutes.pdf"
    path.write_bytes(b"another file")
    changed = gateway.get(route)
    path.write_bytes(content)
    assert changed.status_code == 404


def test_an_uploaded_document_stays_as_long_as_its_object(gateway, tmp_path):
    client, folders = gateway.client, {"kept": "one", "erased": "one", "later": "two"}
    files = {name: text_pdf([f"The committee met, and {name} it."]) for name in folders}
    write_files(tmp_path, {f"{folders[name]}/{name}.pdf": it for name, it in files.items()})
    first = client.wait(client.submit(tmp_path / "one", k=1, preset="fast").id).id
    second = client.wait(client.submit(tmp_path / "two", add_to=first).id).id
    client.delete(first)
    client.remove(second, ["erased"])
    for name in ("kept", "later"):
        [document] = client.whole_object(second, name).documents
        assert gateway.get(f"/api/jobs/{second}/items/{document.name}").content == files[name]
    left = {it.read_bytes() for it in (gateway.store / "jobs" / first).rglob("*") if it.is_file()}
    assert files["erased"] not in left


def test_copies_are_named_both_ways(gateway, varied):
    pair = [gateway.client.whole_object(varied, name) for name in ("photo", "photo again")]
    original, copy = sorted(pair, key=lambda it: len(it.copies))
    assert (original.copies, original.copied_by) == ([], [copy.id])
    assert (copy.copies, copy.copied_by) == ([original.id], [])


def test_an_original_comes_whole_or_in_ranges(gateway, varied, item, tmp_path):
    content, route = (gateway.inputs / "varied" / "talk.wav").read_bytes(), item("talk", "audio")
    gateway.client.download_item(varied, route.rpartition("/")[2], tmp_path / "talk.wav")
    assert (tmp_path / "talk.wav").read_bytes() == content
    part = gateway.get(route, headers={"Range": "bytes=1000000-"})
    assert (part.status_code, part.content) == (206, content[1_000_000:])
    assert part.headers["Content-Type"] == "audio/wav"


@given(st.integers(0, 9), st.none() | st.integers(0, 12), st.none() | st.integers(0, 12))
def test_a_range_is_the_slice_that_it_names(size, first, last):
    asked = "bytes=" + "-".join("" if it is None else str(it) for it in (first, last))
    wanted = list(range(size))
    if first is not None:
        wanted = wanted[first : None if last is None else last + 1]
    elif last is not None:
        wanted = wanted[max(size - last, 0) :]
    if asked == "bytes=-":
        assert ranged(io.BytesIO(bytes(size)), asked, "a/b", {}).status_code == 200
    elif wanted:
        headers = ranged(io.BytesIO(bytes(size)), asked, "a/b", {}).headers
        assert headers["Content-Range"] == f"bytes {wanted[0]}-{wanted[-1]}/{size}"
    else:
        with pytest.raises(HTTPException, match="416"):
            ranged(io.BytesIO(bytes(size)), asked, "a/b", {})


def test_no_original_can_run_as_a_page(gateway, item):
    answer = gateway.get(item("drawing", "image"))
    assert answer.text == DRAWING
    assert answer.headers["Content-Type"] == "application/octet-stream"
    assert answer.headers["Content-Disposition"] == "attachment; filename*=UTF-8''drawing.svg"
    assert answer.headers["X-Content-Type-Options"] == "nosniff"
    assert answer.headers["Content-Security-Policy"].startswith("sandbox;")


def test_only_the_very_item_is_served(gateway, item):
    route = item("scan", "image")
    start, _, name = route.rpartition("/")
    _, position, digest = name.split("-")
    for other in (f"0-{position}-{digest}", f"9999-0-{digest}", "scan.tiff", "%C2%B2-0-0"):
        assert gateway.get(f"{start}/{other}").status_code == 404
    assert requests.get(gateway.url + route, timeout=60).status_code == 401

    path = gateway.inputs / "varied" / "scan.tiff"
    content = path.read_bytes()
    path.write_bytes(b"another file")
    answer = gateway.get(route)
    path.write_bytes(content)
    assert (answer.status_code, "moved or changed" in answer.text) == (404, True)


def test_a_ticket_may_last_as_long_as_a_recording_plays_but_not_for_ever(gateway, item):
    asked = {"path": item("talk", "audio"), "seconds": 3600}
    ticket = gateway.post("/api/tickets", params=asked).json()["ticket"]
    assert int(ticket.partition(".")[0]) > time.time() + 3000
    assert gateway.post("/api/tickets", params=asked | {"seconds": 10**6}).status_code == 422


def test_formats_that_browsers_lack_are_converted_whole(gateway, item):
    def converted(*which):
        return io.BytesIO(gateway.get(item(*which) + "/converted").content)

    picture = Image.open(converted("scan", "image"))
    assert (picture.format, picture.size, shows_quadrants(picture)) == ("JPEG", (900, 600), True)
    with av.open(converted("old", "audio")) as sound:
        assert sound.duration / av.time_base == pytest.approx(9, abs=0.2)
    with av.open(converted("film", "video")) as film:
        assert film.streams.video[0].codec_context.name == "h264"
        assert max(frame.time for frame in film.decode(video=0)) == pytest.approx(8.9, abs=0.2)
        film.seek(0)
        heard = [frame.to_ndarray()[0] for frame in film.decode(audio=0)]
        assert pitch(heard[len(heard) // 2], 24_000) == pytest.approx(440, abs=25)


def test_a_table_for_excel_starts_with_the_mark_of_utf8(gateway, varied):
    for route in ("export/csv", "files/assignments.csv"):
        plain = gateway.get(f"/api/jobs/{varied}/{route}").content
        marked = gateway.get(f"/api/jobs/{varied}/{route}?excel=true").content
        assert (plain[:3], marked) == (b"id,", b"\xef\xbb\xbf" + plain)
