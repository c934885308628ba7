import gzip
import io
from contextlib import suppress
from xml.sax.saxutils import escape

import pytest
from hypothesis import given
from hypothesis import strategies as st

from mediakin.errors import BadItemError
from mediakin.web.urls import normalise
from mediakin_services.crawler.sitemaps import sitemap_entries

URLS = st.lists(st.text("aé&=?/'1", max_size=12).map("https://example.org/{}".format), min_size=1)
FORMS = {
    "<urlset>{}</urlset>": lambda url: f"<url><loc>{escape(url)}</loc></url>",
    "\n <sitemapindex>{}": lambda url: f"<sitemap><loc>\n  {url}\n</loc></sitemap>",
    "<s:urlset xmlns:s='x'>{}": lambda url: f"<s:url><s:loc><![CDATA[{url}]]></s:loc></s:url>",
    "{}": lambda url: f"{url}\r\n",
}


def entries(content):
    return sitemap_entries(io.BytesIO(content))


@given(
    URLS,
    st.sampled_from(list(FORMS)),
    st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]),
    st.booleans(),
)
def test_every_form_gives_the_same_urls(urls, form, encoding, zipped):
    content = form.format("".join(map(FORMS[form], urls))).encode(encoding)
    expected = list(dict.fromkeys(map(normalise, urls)))
    assert entries(gzip.compress(content) if zipped else content) == expected


@given(st.sampled_from([b"", b"<urlset><loc>", b"\x1f\x8b", b"http://"]), st.binary())
def test_any_bytes_give_urls_or_a_reason(opening, rest):
    with suppress(BadItemError):
        assert all(normalise(url) == url for url in entries(opening + rest) or [])


def test_pictures_comments_and_entities_are_no_pages():
    sitemap = b"""<!DOCTYPE x [<!ENTITY secret SYSTEM "file:///etc/hostname">]><urlset>
        <!-- <url><loc>http://a.test/old</loc></url> --><url><loc>&secret;</loc></url>
        <url><loc>http://a.test/?a=1&copy=2&#38;b</loc>
        <image:image><image:loc>http://a.test/p.png</image:loc></image:image></url></urlset>"""
    assert entries(sitemap) == ["http://a.test/?a=1&copy=2&b"]


@pytest.mark.parametrize(
    "content", [b"", b"<html>", b"See http://a.test/", b"http://a.test/ is it"]
)
def test_other_files_are_no_sitemaps(content):
    assert entries(content) is None
