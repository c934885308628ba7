import gzip
import io
import zlib
from contextlib import suppress

import brotli
import pytest
from hypothesis import given
from hypothesis import strategies as st
from urllib3.response import zstd  # from the standard library, or else its backport

from mediakin.errors import BadItemError
from mediakin.storage.store import Store
from mediakin.web.fetched import Answers, Document
from mediakin.web.packs import Pack
from mediakin_services.separator.pages.warc import read_warc
from tests.support.ingest import ingest
from tests.support.media import image_bytes, scene
from tests.support.site import page

SITE = "http://archived.invalid"
PHOTO = image_bytes(scene(size=(200, 150)))


def record(path, body=b"", headers="Content-Type: text/html", status=200, kind="response", tag=""):
    block = f"HTTP/1.1 {status} X\r\n{headers}\r\n\r\n".encode() + body
    head = (
        f"WARC/1.0\r\nWARC-Type: {kind}\r\nWARC-Target-URI: <{SITE}{path}>\r\n"
        f"WARC-Payload-Digest: sha1:{tag or path}\r\nContent-Length: {len(block)}\r\n\r\n"
    )
    return head.encode() + block + b"\r\n\r\n"


def chunked(body):
    return b"%x\r\n%b\r\n0\r\n\r\n" % (len(body), body)


RECORDS = [
    record("/", page("home", '<img src="old.png"><a href="moved">More</a>').encode()),
    record("/style.css", b"p {}", "Content-Type: text/css"),
    record("/old.png", headers="Location: /p.png", status=301),
    record("/p.png", PHOTO, "Content-Type: image/png"),
    record("/moved", headers="Location: /ru", status=301),
    record("/q.png", kind="revisit", tag="/p.png"),
    record(
        "/ru",
        chunked(gzip.compress(page("Привет", '<img src="q.png"><img src="no">').encode("cp1251"))),
        "Content-Type: text/html; charset=windows-1251\r\n"
        "Transfer-Encoding: chunked\r\nContent-Encoding: gzip",
    ),
    record("/", page("a later capture").encode()),
    record("/gone", b"<html>Not found", status=404),
]
PLAIN = b"".join(RECORDS)
FORMS = {
    "plain.warc": PLAIN,
    "by-record.warc.gz": b"".join(map(gzip.compress, RECORDS)),
    "whole.warc.gz": gzip.compress(PLAIN),
}


@pytest.mark.parametrize("name", FORMS)
def test_a_warc_is_read_as_a_crawl_with_nothing_fetched(tmp_path, name):
    (tmp_path / name).write_bytes(FORMS[name])
    result = ingest(tmp_path, tmp_path / name)
    assert result.media == {f"{SITE}/": ["text", "image"], f"{SITE}/ru": ["text", "image"]}
    assert [found.title for found in result.objects.values()] == ["home", "Привет"]
    assert result.objects[f"{SITE}/"].links == (f"{SITE}/ru",)
    assert result.reasons == {"no": "was not fetched"}
    assert not any(unit.service == "crawler" for unit in result.job.receipts())


@pytest.mark.parametrize("zipped", [False, True])
def test_a_warc_that_was_cut_short_keeps_its_whole_records_and_says_so(tmp_path, zipped):
    parts = [RECORDS[0], record("/cut", page("cut", str(list(range(999)))).encode())]
    content = b"".join(map(gzip.compress, parts) if zipped else parts)
    (tmp_path / "cut.warc").write_bytes(content[:-200])
    result = ingest(tmp_path, tmp_path / "cut.warc")
    assert list(result.objects) == [f"{SITE}/"]
    assert "WARC" in result.reasons["cut.warc"]


def test_bombs_in_a_warc_are_capped(tmp_path):
    bomb = record(
        "/bomb", gzip.compress(bytes(40 << 20)), "Content-Type: text/html\r\nContent-Encoding: gzip"
    )
    endless = gzip.compress(b"WARC/1.0\r\nWARC-Type: ") + gzip.compress(b"x" * (16 << 20)) * 256
    (tmp_path / "a.warc").write_bytes(bomb + RECORDS[0])
    (tmp_path / "b.warc.gz").write_bytes(endless)
    result = ingest(tmp_path, tmp_path / "a.warc", tmp_path / "b.warc.gz")
    assert list(result.objects) == [f"{SITE}/"]
    assert "larger than the limit" in result.reasons["bomb"]
    assert "b.warc.gz" in result.reasons


HTML = page("Grüße", "<p>" + str(list(range(300)))).encode()
GZIP, BROTLI = gzip.compress(HTML), brotli.compress(HTML)
CODING, CHUNKS = "Content-Encoding: ", "Transfer-Encoding: chunked"


def answer_to(tmp_path, body, headers, kind="text/html", status=200):
    """The body that a record gives, or its reason. The next record must not suffer."""
    content = record("/x", body, f"Content-Type: {kind}\r\n{headers}", status) + RECORDS[0]
    answers, work = Answers(), Store(tmp_path)
    with Pack(work) as pack:
        read_warc(io.BytesIO(content), pack, answers)
    assert isinstance(answers.pages[f"{SITE}/"], Document)
    if not isinstance(answer := (answers.media | answers.pages).get(f"{SITE}/x"), Document):
        return answer and answer.reason
    with answer.body.as_file("x").open(work) as file:
        return file.read()


@pytest.mark.parametrize(
    ("body", "headers"),
    [
        (BROTLI, CODING + "br"),
        (zstd.compress(HTML[:99]) + zstd.compress(HTML[99:]), CODING + "ZSTD"),
        (zlib.compress(HTML), CODING + "deflate"),
        (zlib.compress(HTML, wbits=-15), CODING + "deflate"),
        (GZIP, CODING + "x-gzip"),
        (gzip.compress(BROTLI), CODING + "br, identity, gzip"),
        (gzip.compress(BROTLI), f"{CODING}br\r\n{CODING}gzip"),
        (chunked(BROTLI), f"{CODING}br\r\n{CHUNKS}"),
        (chunked(GZIP), "Transfer-Encoding: gzip, chunked"),
        (b"9;a=b\r\n" + HTML[:9] + b"\r\n" + chunked(HTML[9:])[:-2] + b"X: y\r\n\r\n", CHUNKS),
        # As stored by archivers that decode the body and keep its headers.
        (HTML, f"{CODING}br\r\n{CHUNKS}"),
        (HTML, CODING + "aws-chunked"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_page_is_decoded(tmp_path, body, headers):
    assert answer_to(tmp_path, body, headers) == HTML


@pytest.mark.parametrize("body", [brotli.compress(PHOTO, quality=1), PHOTO], ids=["br", "decoded"])
def test_a_picture_is_decoded(tmp_path, body):
    assert answer_to(tmp_path, body, CODING + "br", "image/png") == PHOTO


@pytest.mark.parametrize(
    ("body", "headers", "reason"),
    [
        (BROTLI, CODING + "dcb", "cannot be read (dcb)"),
        (GZIP, CODING + "sdch, gzip, gzip, gzip", "more than 3 times"),
        (gzip.compress(BROTLI), CODING + "sdch, gzip", "cannot be read (sdch)"),
        (BROTLI, CODING + "gzip", "damaged"),
        (GZIP, CODING + "br", "damaged"),
        (GZIP[:-8] + bytes(8), CODING + "gzip", "damaged"),
        (zstd.compress(HTML)[:-9], CODING + "zstd", "damaged"),
        (b"9\r\n" + HTML, CHUNKS, "damaged"),
        (brotli.compress(bytes(40 << 20), quality=2), CODING + "br", "limit of 32 MB"),
        (zstd.compress(bytes(16 << 20)) * 4096, CODING + "gzip, zstd", "limit of 32 MB"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_page_that_cannot_be_decoded_is_skipped_with_a_reason(tmp_path, body, headers, reason):
    assert reason in answer_to(tmp_path, body, headers)


def test_a_script_that_cannot_be_decoded_is_not_missed(tmp_path):
    assert answer_to(tmp_path, BROTLI, CODING + "dcb", "text/javascript") is None


def test_an_interim_answer_is_skipped(tmp_path):
    final = b"HTTP/1.1 100 Continue\r\n\r\nHTTP/1.1 200 OK\r\nContent-Encoding: br\r\n\r\n"
    assert answer_to(tmp_path, final + BROTLI, "Link: </a.css>", status=103) == HTML


@given(
    st.sampled_from(list(FORMS)), st.integers(0, 3000), st.binary(max_size=9), st.integers(0, 999)
)
def test_any_damage_gives_records_or_a_reason(tmp_path_factory, name, start, noise, lost):
    content = FORMS[name][:start] + noise + FORMS[name][start + lost :]
    answers = Answers()
    with Pack(Store(tmp_path_factory.mktemp("work"))) as pack, suppress(BadItemError):
        read_warc(io.BytesIO(content), pack, answers)
    if name == "plain.warc" and start > len(RECORDS[0]):
        assert isinstance(answers.pages[f"{SITE}/"], Document)
