import msgspec
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from mediakin.errors import MediakinError
from mediakin_services.crawler.cookies import MAX_BYTES_PER_SITE, Exchange, Jar
from mediakin_services.crawler.frontier import MAX_REDIRECTS
from mediakin_services.crawler.records import Request
from tests.support.media import image_bytes, scene
from tests.support.site import SESSION, Reply, SessionSite, Site, crawl, page, paths_of, redirect

SHOP = "https://www.shop.co.uk/tea/green"


def receive(jar, url, *headers):
    """The jar as the next round's worker reads it."""
    exchange = Exchange(jar, Request("start", url))
    exchange.receive(list(headers))
    if exchange.change:
        jar.apply(exchange.change)
    return msgspec.json.decode(msgspec.json.encode(jar), type=Jar)


def sent(jar, url, kind="linked", found_on=""):
    return Exchange(jar, Request(kind, url, found_on=found_on)).header()


@pytest.mark.parametrize(
    ("origin", "attributes", "url", "is_sent"),
    [
        (SHOP, "", "https://www.shop.co.uk/tea/black", True),
        (SHOP, "", "https://www.shop.co.uk/teapots", False),
        (SHOP, "Path=/", "http://www.shop.co.uk:8080/", True),
        (SHOP, "Path=/", "https://shop.co.uk/", False),
        (SHOP, "Path=/", "https://old.www.shop.co.uk/", False),
        (SHOP, "Path=/; Domain=shop.co.uk", "https://shop.co.uk/", True),
        (SHOP, "Path=/; Domain=.SHOP.co.uk", "https://pictures.shop.co.uk/", True),
        (SHOP, "Path=/; Domain=shop.co.uk", "https://workshop.co.uk/", False),
        (SHOP, "Path=/; Domain=co.uk", SHOP, False),
        (SHOP, "Path=/; Domain=blog.shop.co.uk", "https://blog.shop.co.uk/", False),
        ("https://ann.github.io/", "Domain=github.io", "https://bob.github.io/", False),
        ("http://127.0.0.1/", "Domain=0.0.1", "http://127.0.0.1/", False),
        ("http://[::1]:8000/", "", "http://[::1]:8000/", True),
        ("http://localhost/", "", "http://localhost/", True),
        (SHOP, "Secure; HttpOnly", SHOP, True),
        (SHOP, "Secure", "http://www.shop.co.uk/tea/green", False),
        ("http://www.shop.co.uk/", "Secure", SHOP, False),
        (SHOP, "Max-Age=3600", SHOP, True),
        (SHOP, "Expires=Thu, 01 Jan 1998 00:00:00 GMT", SHOP, False),
    ],
)
def test_a_cookie_goes_where_a_browser_sends_it(origin, attributes, url, is_sent):
    assert sent(receive(Jar(), origin, f"a=1; {attributes}"), url) == ("a=1" if is_sent else "")


def test_cookies_are_replaced_and_deleted_and_keep_their_spelling():
    jar = receive(Jar(), SHOP, "a=1", "b=2", 'c="x y"', "__Host-d=4", "e=1\r\n 2")
    jar = receive(jar, SHOP, "a=caf\xe9==", "b=; Max-Age=0")
    assert sorted(sent(jar, SHOP).split("; ")) == ["a=caf\xe9==", 'c="x y"']


def test_another_sites_page_gets_no_cookie_for_its_media_and_no_strict_one_for_its_links():
    jar = receive(Jar(), SHOP, "lax=1", "strict=1; samesite=STRICT")
    assert sent(jar, SHOP, "media", "https://blog.shop.co.uk/") == "lax=1; strict=1"
    assert sent(jar, SHOP, "linked", "https://news.co.uk/") == "lax=1"
    assert sent(jar, SHOP, "media", "https://news.co.uk/") == ""
    tracker = Exchange(Jar(), Request("media", SHOP, found_on="https://news.co.uk/"))
    tracker.receive(["id=1"])
    assert tracker.change is None


PIECES = [
    *("a", "b=", "=", ";", " ", '"', ",", "\0", "\r\n", "\xff", "x" * 3000, "9" * 30, "-1"),
    *("; Domain=", "; Path=", "; Max-Age=", "; Expires=", "; Port=", "; Version=", "; SameSite"),
    *("co.uk", "shop.co.uk", ".", "/", "1 Jan "),
]


@settings(derandomize=True)
@given(st.lists(st.lists(st.sampled_from(PIECES), max_size=8).map("".join), max_size=12))
def test_any_headers_give_a_short_valid_header_for_their_own_site_alone(headers):
    jar = receive(Jar(), SHOP, *headers)
    header = sent(jar, SHOP).encode("latin-1")
    assert len(header) < MAX_BYTES_PER_SITE + 200
    assert not set(header) & set(b"\0\r\n")
    assert sent(jar, "https://other.co.uk/tea/green") == ""


@pytest.mark.parametrize("gate", ["", "/gate"], ids=["to itself", "through another page"])
def test_a_site_that_insists_on_a_cookie_is_read_and_the_cookie_is_not_kept(
    tmp_path, monkeypatch, gate
):
    monkeypatch.setenv("MEDIAKIN_CACHE", str(tmp_path / "cache"))
    personal = Reply(page("a", head=f"<!--{SESSION}-->"), headers={"ETag": "1", "Vary": "Cookie"})
    routes = {"/a": personal, "/p.png": image_bytes(scene())}
    with Site({"/p.png": image_bytes(scene(1))}) as other, SessionSite(routes, gate=gate) as site:
        other.host = other.host.replace("127.0.0.1", "localhost")
        pictures = f'<img src="p.png"><img src="http://{other.host}/p.png">'
        site.routes["/"] = page("home", pictures, ["a"])
        result = crawl(tmp_path, site, allow=[other])
        site.log.clear()
        site.routes["/a"] = page("a")
        second = crawl(tmp_path / "cache", site, allow=[other])
    assert paths_of(result, site) == ["/", "/a"]
    assert result.media[f"{site.url}/"] == ["text", "image", "image"]
    assert not result.skipped
    assert not any("Cookie" in asked.headers for asked in other.log)
    assert "Cookie" not in next(asked for asked in site.log if asked.path == "/").headers
    assert second.media == result.media
    files = [path for path in (tmp_path / "cache").rglob("*") if path.is_file()]
    assert tmp_path / "cache" / "responses.sqlite" in files
    assert [path for path in files if SESSION.encode() in path.read_bytes()] == []


def test_a_loop_that_no_cookie_ends_is_bounded(tmp_path):
    with Site({"/": redirect("/", **{"Set-Cookie": "a=1"})}) as site:
        with pytest.raises(MediakinError, match=f"redirects more than {MAX_REDIRECTS} times"):
            crawl(tmp_path, site)
        assert len(site.paths) == MAX_REDIRECTS + 1
