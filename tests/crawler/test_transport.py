"""The guard and the caps, against servers that each test starts on loopback."""

import gzip
import itertools
import socket
import ssl
import time
import tracemalloc
from functools import cache

import brotli
import pytest
import trustme

from mediakin.errors import MediakinError
from mediakin.web.fetched import Answers, Document
from mediakin_services.crawler import deadlines, download, politeness
from mediakin_services.crawler import routes as routing
from tests.support.media import image_bytes
from tests.support.site import (
    Reply,
    Site,
    answers_of,
    crawl,
    page,
    paths_of,
    reasons_of,
    redirect,
    rounds,
)

MEMORY_CAP = 150 << 20
pytestmark = pytest.mark.timeout(60)


@cache
def bomb():
    """Four gigabytes of zeros in four megabytes."""
    return gzip.compress(bytes(16 << 20)) * 256


def drip(opening):
    yield opening
    while True:
        time.sleep(0.02)
        yield b"x"


def test_a_private_host_is_refused_by_link_redirect_or_other_name(tmp_path):
    with Site({"*": image_bytes()}) as private, Site() as site:
        port = private.server_address[1]
        names = [private.host, f"localhost:{port}", f"2130706433:{port}", f"0x7f.1:{port}"]
        images = "".join(f'<img src="http://{name}/{name}.png">' for name in names)
        site.routes = {
            "/": page("home", images + '<img src="moved.png">'),
            "/moved.png": redirect(f"{private.url}/secret.png"),
        }
        result = crawl(tmp_path, site)
    assert private.connections == 0
    assert len(result.skipped) == 5
    assert all("private address" in row.reason for row in result.skipped)


def test_a_start_url_or_a_manifests_url_is_refused_unless_its_host_is_listed(tmp_path):
    with Site({"*": page}) as site:
        (tmp_path / "rows.csv").write_text(f"id,images,url\na,{site.url}/a.png,\nb,,{site.url}\n")
        for source in (site.url, tmp_path / "rows.csv"):
            with pytest.raises(MediakinError, match=r"private address.*--allow-host"):
                crawl(tmp_path, source)
    assert site.connections == 0


def test_the_address_that_was_checked_is_the_one_connected_to(tmp_path, monkeypatch):
    resolve, lookups = socket.getaddrinfo, []

    def resolve_to_loopback(host, *args, **kwargs):
        lookups.append(host)
        return resolve("127.0.0.1", *args, **kwargs)

    monkeypatch.setattr(socket, "getaddrinfo", resolve_to_loopback)
    with Site({"/": page("home")}) as site:
        url = f"http://rebinding.test:{site.server_address[1]}/"
        with pytest.raises(MediakinError, match="private address"):
            crawl(tmp_path, url)
        assert site.connections == 0
        monkeypatch.setattr(routing, "is_public", lambda address: address == "127.0.0.1")
        lookups.clear()
        crawl(tmp_path, url)
    assert lookups.count("rebinding.test") == site.connections


def test_no_netrc_or_password_is_used_nor_a_proxy_for_this_machine(tmp_path, monkeypatch):
    (tmp_path / "netrc").write_text("default login operator password secret\n")
    monkeypatch.setenv("NETRC", str(tmp_path / "netrc"))
    home = page("home", links=["a"])
    with Site() as proxy, Site({"/": home, "/a": page("a")}) as site:
        for name in ("http_proxy", "HTTP_PROXY", "ALL_PROXY"):
            monkeypatch.setenv(name, proxy.url)
        for name in ("no_proxy", "NO_PROXY"):
            monkeypatch.delenv(name, raising=False)
        result = crawl(tmp_path, f"http://me:secret@{site.host}/", allow=[site])
    assert paths_of(result, site) == ["/", "/a"]
    assert proxy.connections == 0
    assert not any("Authorization" in asked.headers for asked in site.log)


def test_https_is_verified(tmp_path, monkeypatch):
    def tls_site(name):
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        authority.issue_cert(name).configure_cert(context)
        return Site({"/": page("home")}, tls=context)

    authority = trustme.CA()
    authority.cert_pem.write_to_path(tmp_path / "ca.pem")
    with tls_site("127.0.0.1") as site, tls_site("other.test") as misnamed:
        with pytest.raises(MediakinError, match="no secure connection"):
            crawl(tmp_path, site)
        monkeypatch.setenv("REQUESTS_CA_BUNDLE", str(tmp_path / "ca.pem"))
        with pytest.raises(MediakinError, match="no secure connection"):
            crawl(tmp_path, misnamed)
        assert paths_of(crawl(tmp_path, site), site) == ["/"]


def test_bombs_and_endless_bodies_are_capped(tmp_path, monkeypatch):
    monkeypatch.setattr(download, "MAX_FILE_BYTES", 16 << 20)
    zipped = {"Content-Encoding": "gzip"}
    routes = {
        "/": page("home", '<img src="bomb.png"><img src="endless.png">', ["bomb", "huge", "moved"]),
        "/bomb": Reply(bomb(), headers=zipped),
        "/bomb.png": Reply(gzip.compress(bomb()), headers={"Content-Encoding": "gzip, gzip"}),
        "/endless.png": Reply(itertools.repeat(bytes(1 << 16))),
        "/huge": Reply(iter([]), headers={"Content-Length": 1 << 40}),
        "/moved": redirect("/target", body=bomb(), **zipped),
        "/target": page("target"),
        "/sitemap.xml.gz": gzip.compress(b"<urlset>") + bomb(),
    }
    with Site(routes) as site:
        tracemalloc.start()
        try:
            result = crawl(tmp_path, site, f"{site.url}/sitemap.xml.gz")
            _, peak = tracemalloc.get_traced_memory()
        finally:
            tracemalloc.stop()
    assert peak < MEMORY_CAP
    assert paths_of(result, site) == ["/", "/target"]
    reasons = reasons_of(result, site)
    assert reasons.keys() == {"/bomb", "/bomb.png", "/endless.png", "/huge", "/sitemap.xml.gz"}
    assert all("larger than the limit" in reason for reason in reasons.values())


def test_dripping_servers_run_out_of_time(tmp_path, monkeypatch):
    monkeypatch.setattr(deadlines, "RESPONSE_SECONDS", 2.0)
    routes = {
        "/": page("home", links=["body", "headers", "moved"]),
        "/body": Reply(drip(b"<html>")),
        "/headers": Reply(drip(b"HTTP/1.1 200 OK\r\nX-Slow: "), status=0),
        "/moved": redirect("/target", body=drip(b"")),
        "/target": page("target"),
    }
    with Site(routes) as site:
        result = crawl(tmp_path, site)
    assert paths_of(result, site) == ["/", "/target"]
    too_slow = f"the server took too long to answer (linked from {site.url}/)"
    assert reasons_of(result, site) == {"/body": too_slow, "/headers": too_slow}


def steady(content, seconds):
    size = len(content) // 20 + 1
    for start in range(0, len(content), size):
        time.sleep(seconds / 20)
        yield content[start : start + size]


def flow(opening):
    """Without end, and fast enough to be no drip."""
    yield opening
    while True:
        time.sleep(0.02)
        yield bytes(4000)


def test_an_endless_picture_or_page_is_given_up_while_a_slow_video_arrives(tmp_path, monkeypatch):
    monkeypatch.setattr(deadlines, "RESPONSE_SECONDS", 1.0)
    monkeypatch.setattr("mediakin_services.crawler.politeness.CONNECTIONS_WITHOUT_DELAY", 8)
    film = bytes(200_000)
    long = {"Content-Length": 100 << 20}
    answers = {
        "/endless.png": Reply(flow(b"")),
        "/long.png": Reply(flow(b""), headers=long),
        "/page": Reply(flow(b"<html>")),
        "/radio.mp3": Reply(flow(b""), headers={"icy-name": "Radio"}),
        "/stuck.mp4": Reply(drip(bytes(1 << 20)), headers=long),
        "/webcam": Reply(flow(b""), headers={"Content-Type": "multipart/x-mixed-replace; b=x"}),
        "/film.mp4": Reply(steady(film, 2.5), headers={"Content-Length": len(film)}),
        "/streamed.mp4": Reply(steady(film, 2.5)),
    }
    with Site(answers) as site:
        found = answers_of(tmp_path, *(site.url + path for path in answers), allow=[site])
    *late, webcam, known, streamed = found.values()
    assert {answer.reason for answer in late} == {"the server took too long to answer"}
    assert webcam.reason == "is a live stream (multipart/x-mixed-replace)"
    assert known.body.extent[1] == streamed.body.extent[1] == len(film)


def test_a_unit_that_runs_late_leaves_its_other_files_to_later_rounds(tmp_path, monkeypatch):
    """Together they would overrun its time limit, which fails the job."""
    monkeypatch.setenv("MEDIAKIN_UNIT_TIMEOUT_SECONDS", "0.8")
    monkeypatch.setattr(politeness, "CONNECTIONS_WITHOUT_DELAY", 1)

    def slow(path):
        time.sleep(0.25)
        return Reply(status=502) if "broken" in path else page(path)

    paths = ["/a", "/broken", "/b", "/c"]
    with Site({"/": page("home", links=paths), "*": slow}) as site:
        asked = [(len(site.paths), job) for job in rounds(tmp_path, site, max_pages=5)]
    assert [count for count, _ in asked][-5:] == [1, 2, 3, 4, 5]
    assert site.paths == ["/", *paths]  # a late unit does not try again either
    answers = Answers.read(asked[-1][1].work).pages
    assert [isinstance(it, Document) for it in answers.values()] == [True, True, False, True, True]
    assert answers[f"{site.url}/broken"].transient


def test_interim_answers_are_skipped_also_for_robots_txt(tmp_path):
    def after(statuses, body):
        interim = "".join(f"HTTP/1.1 {each} X\r\nLink: </a.css>\r\n\r\n" for each in statuses)
        final = f"HTTP/1.1 200 OK\r\nContent-Length: {len(body)}\r\n\r\n{body}"
        return Reply(interim + final, status=0)

    answers = {
        "/robots.txt": after([103], "User-agent: *\nDisallow: /private"),
        "/": after([100, 102, 103, 103], page("home", links=["a", "private", "never"])),
        "/a": after([101, 199], page("a")),
        "/never": after([103] * 200, page("never")),
    }
    with Site(answers) as site, pytest.MonkeyPatch.context() as patch:
        patch.setattr("mediakin_services.crawler.politeness.RETRIES", 0)
        result = crawl(tmp_path, site)
    assert paths_of(result, site) == ["/", "/a"]
    assert reasons_of(result, site).keys() == {"/private", "/never"}
    assert "/private" not in site.paths


def test_a_coding_that_was_not_asked_for_is_read_or_named(tmp_path):
    answers = {
        "/": Reply(brotli.compress(page("home").encode()), headers={"Content-Encoding": "br"}),
        "/old": Reply(b"\x1f\x9d\x90noise", headers={"Content-Encoding": "compress"}),
    }
    with Site(answers) as site:
        result = crawl(tmp_path, site, f"{site.url}/old")
    assert "All about home" in result.texts[f"{site.url}/"]
    assert result.reasons == {"old": "is compressed in a way that cannot be read (compress)"}


def test_broken_responses_cost_only_themselves(tmp_path, monkeypatch):
    monkeypatch.setattr("mediakin_services.crawler.politeness.RETRIES", 0)
    broken = {
        "/cut": Reply(iter([b"<html>"]), headers={"Content-Length": 100}),
        "/unzipped": Reply("plain", headers={"Content-Encoding": "gzip"}),
        "/noise": Reply(iter([b"\x00\xffSSH-2.0\r\n"]), status=0),
        "/nowhere": Reply(status=302),
        "/invalid": redirect("http://[::"),
        "/unasked": Reply(status=304),
        "/nested": "<div>" * 500_000,
    }
    routes = {"/": page("home", links=[*broken, "zipped", "moved"]), "/%C3%A9": page("accent")}
    routes["/zipped"] = Reply(
        gzip.compress(page("z").encode()), headers={"Content-Encoding": "gzip"}
    )
    routes["/moved"] = redirect("/é".encode().decode("latin-1"))
    with Site(routes | broken) as site:
        result = crawl(tmp_path, site)
    assert paths_of(result, site) == ["/", "/%C3%A9", "/zipped"]
    assert reasons_of(result, site).keys() == broken.keys()
    assert not any("could not be read" in row.reason for row in result.skipped)
