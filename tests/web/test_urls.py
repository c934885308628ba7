import pytest
from hypothesis import given
from hypothesis import strategies as st

from mediakin.web.references import best_first
from mediakin.web.urls import host_and_port, host_name, normalise, origin, resolve

PIECES = [
    "/",
    "..",
    ".",
    "%2e",
    "%2F",
    "%7e",
    "%",
    "?",
    "&",
    "#",
    "utm_x=1",
    "é",
    " ",
    "\\",
    "@",
    "a",
]
REFERENCES = st.lists(st.sampled_from([*PIECES, ";jsessionid=1", "%41", "4", "1"])).map("".join)


@pytest.mark.parametrize(
    ("typed", "normal"),
    [
        ("HTTP://Example.ORG:80", "http://example.org/"),
        (" https://me:pw@example.org/a/../b#top\n", "https://example.org/b"),
        ("http://bücher.test/é %7e%2f", "http://xn--bcher-kva.test/%C3%A9%20~%2F"),
        ("http://a.test/?utm_source=x&id=2&fbclid=y&_gallery=3", "http://a.test/?id=2&_gallery=3"),
        ("http://a.test/a;jsessionid=1F?", "http://a.test/a"),
        ("http://0x7f.1/", "http://127.0.0.1/"),
        ("ftp://a.test/", None),
        ("file:///etc/hostname", None),
        ("http://", None),
        ("http://a.test/" + "x" * 5000, None),
    ],
)
def test_one_spelling(typed, normal):
    assert normalise(typed) == normal


@given(REFERENCES | st.text())
def test_a_resolved_url_is_normal_and_on_the_web(reference):
    if url := resolve("https://example.org/a/b?c", reference):
        assert normalise(url) == url
        assert url.startswith(f"{origin(url)}/")
        assert host_and_port(url).startswith(host_name(url))


def test_only_a_saved_page_may_refer_to_a_file():
    assert resolve("http://a.test/", "file:///x.png") is None
    assert resolve("file:///site/a.html", "x.png?v=2") == "file:///site/x.png"


def test_srcset_prefers_the_smallest_that_is_large_enough():
    assert best_first("s 100w,m 320w, l 640w ,xl 2000w,") == ["l", "xl", "m", "s"]
    assert best_first("big 2x, plain, huge 3x") == ["plain", "big", "huge"]


@given(
    st.lists(st.from_regex(r"[a-z][a-z,_/]{0,9}[a-z]", fullmatch=True), unique=True),
    st.sampled_from([", ", ",", " ,\n "]),
)
def test_srcset_urls_may_hold_commas(urls, separator):
    srcset = separator.join(f"{url} {500 + number}w" for number, url in enumerate(urls))
    assert best_first(srcset) == urls
