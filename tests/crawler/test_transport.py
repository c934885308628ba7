"""The guard and the caps, against servers that each test starts on loopback."""

import gzip
import itertools
import socket
import ssl
import time
import tracemalloc
from functools import cache

import pytest
import trustme

from mediakin.errors import MediakinError
from mediakin_services.crawler import download, transport
from tests.support.media import image_bytes
from tests.support.site import Reply, Site, crawl, page, paths_of, reasons_of, redirect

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
        monkeypatch.setattr(transport, "is_public", lambda address: address == "127.0.0.1")
        lookups.clear()
        crawl(tmp_path, url)
    assert lookups.count("rebinding.test") == site.connections


def test_no_proxy_netrc_or_password_is_used(tmp_path, monkeypatch):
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
    monkeypatch.setattr(transport, "RESPONSE_SECONDS", 2.0)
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
