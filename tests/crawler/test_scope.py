import gzip
import os
import random
import time

import pytest

import mediakin
from mediakin.errors import MediakinError
from mediakin.options import Options
from mediakin.result.losses import causes
from mediakin.web.fetched import trap_reason
from mediakin_services.crawler.records import Request
from mediakin_services.crawler.scope import CrawlScope, matches
from tests.support.collections import mediakin_command
from tests.support.media import image_bytes, scene
from tests.support.site import Reply, Site, crawl, page, paths_of, reasons_of, redirect

PHOTO = image_bytes(scene(1))


def tree(path):
    """Every page links to three more."""
    return page(path, links=[f"{path}{letter}" for letter in "abc"])


def urlset(urls, root="urlset", entry="url"):
    entries = "".join(f"<{entry}><loc>{url}</loc></{entry}>" for url in urls)
    return f'<?xml version="1.0"?><{root} xmlns="http://www.sitemaps.org/">{entries}</{root}>'


def test_a_site_is_crawled_whole_and_each_url_once(tmp_path):
    links = ["a", "/a#top", "./a?utm_source=x", "%61", "b", "gone", "mailto:x@y", "data.zip"]
    routes = {"/": page("home", links=links), "/a": page("a", links=["/"]), "/data.zip": b"PK"}
    routes |= {"/b": redirect("/c"), "/c": page("c", links=["a", "b"])}
    with Site(routes) as site:
        result = crawl(tmp_path, site)
    assert paths_of(result, site) == ["/", "/a", "/c"]
    assert sorted(site.paths) == ["/", "/a", "/b", "/c", "/data.zip", "/gone"]
    assert reasons_of(result, site) == {
        "/gone": f"the server answered 404 Not Found (linked from {site.url}/)",
        "/data.zip": "is not a web page (application/zip)",
    }
    assert all(asked.headers["User-Agent"].startswith("mediakin/") for asked in site.log)


def test_a_file_that_is_sent_as_html_is_no_page(tmp_path):
    files = {"/1": b"%PDF-1.7 words", "/2": b"PK\x03\x04 words", "/3": b"\x89PNG\r\n\x1a\n words"}
    routes = {
        path: Reply(body, headers={"Content-Type": "text/html"}) for path, body in files.items()
    }
    with Site(routes | {"/": page("home", links=files)}) as site:
        result = crawl(tmp_path, site)
    assert paths_of(result, site) == ["/"]
    reason = "is not a web page, though it is sent as one"
    assert reasons_of(result, site) == dict.fromkeys(files, reason)


def test_a_broken_link_names_the_page_that_holds_it(tmp_path):
    routes = {"/": page("home", links=["a", "b"]), "/moved": redirect("/gone")}
    routes |= {"/a": page("a", links=["lost"]), "/b": page("b", links=["moved", "lost"])}
    with Site(routes) as site:
        result = crawl(tmp_path, site)
    cause = "the server answered 404 Not Found"
    assert reasons_of(result, site) == {
        "/lost": f"{cause} (linked from {site.url}/a)",
        "/moved": f"redirects to {site.url}/gone: {cause} (linked from {site.url}/b)",
    }
    assert causes(result.skipped) == {cause: 2}


def test_media_come_from_other_hosts_but_pages_do_not(tmp_path):
    with Site({"/p.png": PHOTO, "/": page("other")}) as other, Site() as site:
        site.routes["/"] = page("home", f'<img src="{other.url}/p.png">', links=[other.url])
        result = crawl(tmp_path, site, allow=[other])
    assert result.media == {f"{site.url}/": ["text", "image"]}
    assert other.paths == ["/p.png"]


def test_same_host_only_contacts_no_other_host_by_any_road(tmp_path):
    with Site({"*": PHOTO}) as other, Site() as site:
        media = f'<img src="{other.url}/p.png"><img src="moved.png">'
        media += f'<img srcset="{other.url}/q.png 1x" src="own.png">'
        site.routes = {
            "/robots.txt": redirect(f"{other.url}/robots.txt"),
            "/": page("home", media, links=[other.url, "away", "refresh"]),
            "/away": redirect(f"{other.url}/page"),
            "/refresh": f'<meta http-equiv="refresh" content="0; url={other.url}/page">',
            "/moved.png": redirect(f"{other.url}/p.png"),
            "/own.png": PHOTO,
            "/sitemap.xml": urlset([f"{other.url}/listed"]),
        }
        result = crawl(
            tmp_path, site, f"{site.url}/sitemap.xml", allow=[other], same_host_only=True
        )
    assert other.connections == 0
    assert result.media == {f"{site.url}/": ["text", "image"]}
    assert len(result.skipped) == 5
    assert all("--same-host-only" in row.reason for row in result.skipped)


def test_a_start_url_that_has_moved_takes_the_site_along(tmp_path):
    routes = {"/": page("new", links=["a"]), "/a": page("a")}
    with Site(routes) as new, Site({"/": redirect(new.url, 301)}) as old:
        assert paths_of(crawl(tmp_path, old, allow=[new]), new) == ["/", "/a"]


MANUAL = ["/docs/a", "/docs/deep/b"]
ELSEWHERE = ["/blog/", "/blog/x", "/docs-old/"]


def linking(path):
    return page(path, '<img src="/static/p.png">', links=MANUAL + ELSEWHERE)


@pytest.mark.parametrize(
    ("starts", "redirects", "options", "others"),
    [
        ("/docs/", {}, {}, ["/docs/"]),
        ("/docs/?from=/x/", {}, {}, ["/docs/?from=/x/"]),
        ("/docs", {}, {}, ["/docs"]),
        ("/docs/index.html", {}, {}, ["/docs/index.html"]),
        ("/docs/a", {}, {}, []),
        ("/docs", {"/docs": "/docs/"}, {}, ["/docs/"]),
        ("/docs/", {"/docs/": "/docs"}, {}, ["/docs"]),
        ("/docs", {"/docs": "/docs/deep/b"}, {}, []),
        ("/docs/", {"/docs/": "/docs/deep/b"}, {}, []),
        ("/manual", {"/manual": "/docs/a"}, {}, []),
        ("/", {"/": "/docs/a"}, {}, ELSEWHERE),
        ("/about", {}, {}, ["/about", *ELSEWHERE]),
        ("/docs/a /news", {"/news": "/blog/new"}, {}, ["/blog/", "/blog/x", "/blog/new"]),
        ("/docs/a /sitemap.xml", {}, {}, ["/listed"]),
        ("/docs/a", {}, {"include": ("/",)}, ELSEWHERE),
        ("/docs/a", {}, {"include": ("/docs/", "/blog/x")}, ["/blog/x"]),
    ],
)
def test_a_crawl_stays_under_the_folder_of_its_start(tmp_path, starts, redirects, options, others):
    with Site({path: redirect(target) for path, target in redirects.items()}) as site:
        site.routes |= {"*": linking, "/static/p.png": PHOTO}
        site.routes["/sitemap.xml"] = urlset([f"{site.url}/listed"])
        urls = [site.url + start for start in starts.split()]
        result = crawl(tmp_path, *urls, allow=[site], **options)
    assert paths_of(result, site) == sorted(MANUAL + others)
    assert "/static/p.png" in site.paths
    assert result.skipped == []


def test_a_start_that_moved_to_a_folder_of_another_site_stays_there(tmp_path):
    with Site({"*": linking}) as new, Site({"/": redirect(f"{new.url}/docs/a")}) as old:
        assert paths_of(crawl(tmp_path, old, allow=[new]), new) == MANUAL


def test_links_that_leave_the_folder_are_mentioned_but_are_no_loss(tmp_path):
    with Site({"*": linking, "/static/p.png": PHOTO}) as site:
        options = ("--out", tmp_path, "--delay", 0, "--preset", "classic")
        run = mediakin_command("run", f"{site.url}/docs/", *options)
    note = f"stayed under {site.host}/docs/, and did not follow 3 links"
    assert note in run.stdout
    assert "skipped" not in run.stdout
    assert note in " ".join(mediakin.load(tmp_path).info.notes)


@pytest.mark.parametrize(
    ("host", "followed"),
    [
        ("example.org", True),
        ("www.example.org", True),
        ("blog.example.org", True),
        ("example.org:8080", False),
        ("badexample.org", False),
        ("example.org.evil.test", False),
    ],
)
def test_a_site_is_its_host_and_subdomains(host, followed):
    scope = CrawlScope(Options())
    scope.add_site("https://www.example.org/docs/")
    assert (not scope.refusal(Request("linked", f"http://{host}/x"))) is followed


@pytest.mark.parametrize(
    ("pattern", "matched"),
    [("/blog/", True), ("/blog/*/café", True), ("?p=[1]", True), ("bl?g", False), ("/b.*g", False)],
)
def test_a_star_is_a_patterns_only_wildcard(pattern, matched):
    assert matches("https://example.org/blog/2020/caf%C3%A9?p=[1]", [pattern]) is matched


def test_include_exclude_and_depth(tmp_path):
    with Site({"*": tree}) as site:
        result = crawl(tmp_path, site, depth=2, include=("/a", "/b"), exclude=("/*c",))
    assert paths_of(result, site) == ["/", "/a", "/aa", "/ab", "/b", "/ba", "/bb"]
    assert sorted(site.paths) == paths_of(result, site)
    assert reasons_of(result, site)["/aaa"] == "lies deeper than the limit (--depth)"


def test_the_page_limit_takes_the_same_pages_whatever_the_timing(tmp_path):
    def jittery(path):
        time.sleep(random.random() / 100)
        return tree(path)

    with Site({"*": jittery}) as site:
        first, second = (crawl(tmp_path, site, max_pages=30, delay=delay) for delay in (0, 0.001))
    assert list(first.objects) == list(second.objects)
    assert len(first.objects) == 30
    assert len(site.paths) == 60
    assert list(first.objects)[-1] == f"{site.url}/bcb"
    assert {row.reason for row in first.skipped} == {
        "lies beyond the limit of 30 pages (--max-pages)"
    }


def test_redirects_and_errors_do_not_use_up_the_page_limit(tmp_path):
    links = [f"/{number}" for number in range(400)]
    routes = {link: redirect(f"{link}/") for link in links[1::2]}
    routes |= {f"{link}/": page(link) for link in links} | {"/": page("home", links=links)}
    with Site(routes) as site:
        assert paths_of(crawl(tmp_path, site, max_pages=4), site) == ["/", "/1/", "/3/", "/5/"]


def test_an_endless_chain_ends_with_no_option(tmp_path):
    with Site({"*": lambda path: page(path, links=[f"{path}a"])}) as site:
        result = crawl(tmp_path, site)
    assert len(site.paths) == 101
    assert reasons_of(result, site) == {"/" + "a" * 101: "lies deeper than the limit (--depth)"}


def test_an_endless_site_of_unindexed_pages_ends(tmp_path):
    def unindexed(path):
        return Reply(tree(path), headers={"X-Robots-Tag": "noindex"})

    with Site({"/": tree, "*": unindexed}) as site:
        result = crawl(tmp_path, site, max_pages=5)
    assert paths_of(result, site) == ["/"]
    assert len(site.paths) == 220
    assert "further links" in reasons_of(result, site)[""]


def test_a_path_that_grows_for_ever_is_cut_short(tmp_path):
    with Site({"*": page("same", links=["more/"])}) as site:
        result = crawl(tmp_path, site)
    assert paths_of(result, site) == ["/"]
    assert len(site.paths) == 4
    assert reasons_of(result, site)["/more" * 4 + "/"] == trap_reason(f"{site.url}{'*/more' * 4}*")


def test_redirect_loops_and_endless_redirects_are_reported(tmp_path):
    routes = {"/": page("home", links=["a", "x", "ftp"]), "/a": redirect("b"), "/b": redirect("a")}
    routes |= {"/ftp": redirect("file:///etc/hostname"), "*": lambda path: redirect(f"{path}x")}
    with Site(routes) as site:
        result = crawl(tmp_path, site)
    holder = f"(linked from {site.url}/)"
    assert reasons_of(result, site) == {
        "/a": f"redirects in a loop {holder}",
        "/x": f"redirects more than 10 times {holder}",
        "/ftp": f"redirects to something other than an http or https URL {holder}",
    }


def test_a_sitemap_index_gives_its_pages_and_no_links(tmp_path):
    with Site({"*": tree}) as site:
        parts = [f"{site.url}/{name}" for name in ("1.xml.gz", "2.txt", "sitemap.xml")]
        site.routes |= {
            "/sitemap.xml": urlset(parts, "sitemapindex", "sitemap"),
            "/1.xml.gz": gzip.compress(urlset([f"{site.url}/a", f"{site.url}/b"]).encode()),
            "/2.txt": f"{site.url}/c\n",
        }
        result = crawl(tmp_path, f"{site.url}/sitemap.xml", allow=[site])
    assert paths_of(result, site) == ["/a", "/b", "/c"]
    assert result.skipped == []


@pytest.mark.parametrize("name", ["urls.txt", "sitemap.xml"])
def test_a_local_list_gives_its_pages_and_files(tmp_path, name):
    with Site({"*": tree, "/p.png": PHOTO}) as site:
        urls = [f"{site.url}/a", f"{site.url}/p.png", f"{site.url}/a#again"]
        (tmp_path / name).write_text(urlset(urls) if "xml" in name else "\n".join(urls))
        result = crawl(tmp_path, tmp_path / name, allow=[site])
        deeper = crawl(tmp_path, tmp_path / name, allow=[site], depth=1)
    assert result.media == {f"{site.url}/a": ["text"], f"{site.url}/p.png": ["image"]}
    assert paths_of(deeper, site) == ["/a", "/aa", "/ab", "/ac", "/p.png"]


def test_a_manifests_urls_are_fetched_under_its_ids(tmp_path):
    with Site({"/a": page("a", links=["b"]), "/m": redirect("p.png"), "/p.png": PHOTO}) as site:
        (tmp_path / "rows.csv").write_text(
            "id,text,images,url,price\n"
            f"page,,,{site.url}/a,1\nagain,,,{site.url}/a,2\nlost,,,{site.url}/lost,3\n"
            f"photo,Hello,{site.url}/m,{site.url}/unused,4\nbroken,Hi,{site.url}/no.png,,5\n"
        )
        result = crawl(tmp_path, tmp_path / "rows.csv", allow=[site])
    assert result.media == {
        "page": ["text"],
        "again": ["text"],
        "photo": ["text", "image"],
        "broken": ["text"],
    }
    assert result.objects["again"].fields["price"] == "2"
    assert {row.id for row in result.skipped if "404" in row.reason} == {"lost", "broken"}
    assert sorted(site.paths) == ["/a", "/lost", "/m", "/no.png", "/p.png"]


def test_a_page_whose_url_is_a_rows_id_is_reported(tmp_path):
    with Site({"/": page("home", links=["a"]), "/a": page("a")}) as site:
        (tmp_path / "rows.csv").write_text(f"id,text\n{site.url}/a,From the row\n")
        result = crawl(tmp_path, site, tmp_path / "rows.csv")
    assert result.texts[f"{site.url}/a"] == "From the row"
    assert reasons_of(result, site)["/a"].startswith("repeats the id of")


def test_a_start_url_that_fails_names_the_cause(tmp_path):
    with Site() as site, pytest.raises(MediakinError, match="404 Not Found"):
        crawl(tmp_path, site)


def test_a_page_that_crashes_the_parser_costs_only_itself(tmp_path, monkeypatch):
    (tmp_path / "sitecustomize.py").write_text(
        "import os\n"
        "from mediakin.web import markup\n"
        "markup._check_complexity = lambda text: 'fatal' in text and os._exit(1)\n"
    )
    monkeypatch.setenv("PYTHONPATH", str(tmp_path), prepend=os.pathsep)
    routes = {"/": page("home", links="ab"), "/a": page("fatal"), "/b": page("b")}
    with Site(routes) as site:
        result = crawl(tmp_path, site, isolate_items=True)
    assert paths_of(result, site) == ["/", "/b"]
    assert reasons_of(result, site) == {"/a": "crashed the process that read it"}


def test_listed_urls_that_lead_to_one_page_are_all_accounted_for(tmp_path):
    with Site({"/old": redirect("/new"), "/gone": redirect("/new"), "/new": page("new")}) as site:
        urls = [site.url + path for path in ("/old", "/gone", "/new", "/new")]
        (tmp_path / "urls.txt").write_text("\n".join(urls))
        result = crawl(tmp_path, tmp_path / "urls.txt", allow=[site])
    assert paths_of(result, site) == ["/new"]
    assert reasons_of(result, site) == {"/gone": f"is the same page as {site.url}/new"}


def test_a_manifests_rows_without_ids_that_repeat_a_page_are_reported(tmp_path):
    with Site({"/a": page("a")}) as site:
        (tmp_path / "rows.csv").write_text(f"url,price\n{site.url}/a,1\n{site.url}/a#blue,2\n")
        result = crawl(tmp_path, tmp_path / "rows.csv", allow=[site])
    assert [each.fields["price"] for each in result.objects.values()] == ["1"]
    assert reasons_of(result, site) == {"/a": f"is the same page as {site.url}/a"}
