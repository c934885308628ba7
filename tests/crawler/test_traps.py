import random
import time
from datetime import date, timedelta
from itertools import combinations
from urllib.parse import parse_qsl, urlencode

import pytest
from hypothesis import given
from hypothesis import strategies as st

from mediakin.pipeline.crawl_progress import skipped_so_far
from mediakin.pipeline.plan import plan
from mediakin.result.losses import causes
from mediakin.web.fetched import IN_TRAP, NOTES, Answers, Document, trap_reason
from mediakin.web.urls import normalise
from mediakin_services.crawler.patterns import pattern_of
from mediakin_services.crawler.scope import matches
from tests.support.site import Reply, Site, page, rounds


def words(seed):
    return "".join(random.Random(seed).choices("abcdefgh ", k=30))


# Each is found only on the one before, so they come more slowly than a trap's pages.
ARTICLES = {
    f"/{'a' * length}": page(words(length), links=[f"/{'a' * (length + 1)}"] * (length < 12))
    for length in range(1, 13)
}


def calendar(path):
    """Months that link to their days and years, and all of them to their neighbours."""
    numbers = list(map(int, path.split("/")[2:]))
    day = date(*[*numbers, 1, 1][:3])
    step, form = [(366, "%Y"), (31, "%Y/%m"), (1, "%Y/%m/%d")][len(numbers) - 1]
    links = [f"/cal/{day + timedelta(days):{form}}" for days in (-1, step)]
    links += [f"/cal/{day:%Y}", f"/cal/{day:%Y/%m}"]
    if len(numbers) == 2:
        links += [f"{path}/{number:02}" for number in range(1, 29)]
    return page(f"{day:%A, %d %B %Y}", f"<p>No events. Made in {time.time()} s.</p>", links)


def months_by_number(path):
    offset = int(path.partition("=")[2])
    cells = "".join(f"<td>{day}. Mai {2000 + offset // 12}</td>" for day in range(1, 29))
    links = [f"?m={offset + step}" for step in (-1, 1)]
    html = page("Kalender", f"<table><tr>{cells}</tr></table>", links)
    return Reply(html, headers={"X-Robots-Tag": "noindex"})


def filters(path):
    chosen = dict(parse_qsl(path.partition("?")[2]))
    links = [f"?{urlencode(chosen | {name: 'on'})}" for name in "bcdefgh"]
    shown = random.Random(path).choice(list(combinations(range(5), 2)))
    return page("Shop", "".join(f"<p>{words(number)}</p>" for number in shown), links)


def fetched(job, site):
    pages = Answers.read(job.work).pages
    return [url.removeprefix(site.url) for url in pages if isinstance(pages[url], Document)]


@pytest.mark.parametrize(
    ("entry", "trap", "patterns", "most"),
    [
        ("/cal/2027/05", calendar, ["/cal/*", "/cal/*/*", "/cal/*/*/*"], 250),
        ("/cal?m=0", months_by_number, ["/cal?m=*"], 70),
        ("/shop?sale=on", filters, ["/shop?sale=on&*"], 120),
    ],
)
def test_a_trap_is_left_and_named_with_its_pattern(tmp_path, entry, trap, patterns, most):
    with Site(ARTICLES | {"/": page("home", links=[entry, "/a"]), "*": trap}) as site:
        *_, job = rounds(tmp_path, site, max_pages=1000)
    assert ARTICLES.keys() <= set(fetched(job, site))
    assert len(site.paths) < most
    counted = causes(row for row in skipped_so_far(job) if "noindex" not in row.reason)
    assert counted.keys() == {trap_reason(site.url + pattern) for pattern in patterns}
    (note,) = job.work.read_json(NOTES, list[str])
    for pattern in patterns:
        assert f"{site.url}{pattern} ({counted[trap_reason(site.url + pattern)]:,})" in note


def test_of_a_traps_pages_only_those_with_content_of_their_own_are_kept(tmp_path):
    # Near the start, before any page is judged; further on; and one that only a list names.
    events = {"/cal/2027/05/13": "<p>Summer fair</p>", "/cal/2027/08": '<img src="/poster.png">'}
    listed = "/cal/2027/05/20"

    def with_events(path):
        return calendar(path).replace("<p>No", f"{events.get(path, '')}<p>No")

    routes = ARTICLES | {"/": page("home", links=["/cal/2027/05", "/a"]), "*": with_events}
    with Site(routes | {"/poster.png": None}) as site:
        site.routes["/sitemap.txt"] = site.url + listed
        *_, job = rounds(tmp_path, site, f"{site.url}/sitemap.txt")
    kept = {path for path in fetched(job, site) if path.startswith("/cal")}
    # Besides the entry, the first of each of the three patterns stays.
    assert kept >= {"/cal/2027/05", listed, *events}
    assert len(kept) == 4 + 3
    reasons = {row.source.removeprefix(site.url): row.reason for row in skipped_so_far(job)}
    dropped = {path for path in site.paths if path.startswith("/cal")} - kept
    assert len(dropped) > 100
    assert all(reasons[path].startswith(IN_TRAP) for path in dropped)


def test_a_low_page_limit_goes_to_the_site_before_any_trap_is_known(tmp_path):
    routes = ARTICLES | {"/": page("home", links=["/cal/2027/05", "/a"]), "*": calendar}
    with Site(routes) as site:
        *_, job = rounds(tmp_path, site, max_pages=20)
    assert len(fetched(job, site)) == 20
    assert ARTICLES.keys() <= set(fetched(job, site))


def test_a_trap_is_in_the_jobs_state_while_the_crawl_goes_on(tmp_path):
    def answer(path):
        return filters(path) if "?" in path else page(words(path), links=[f"{path}a"])

    with Site({"/": page("home", links=["/shop?sale=on", "/a"]), "*": answer}) as site:
        job = next(job for job in rounds(tmp_path, site) if skipped_so_far(job))
    pattern, counts = f"{site.url}/shop?sale=on&*", plan(job.receipts()).stages[-1].crawl
    assert causes(skipped_so_far(job)) == {trap_reason(pattern): counts.traps[pattern]}
    assert counts.pages_waiting == 1


def test_a_family_with_no_end_of_new_words_takes_only_what_is_left(tmp_path):
    def maze(path):
        time.sleep(random.random() / 500)
        return page(words(path), links=[f"{path}{digit}" for digit in range(9)])

    with Site(ARTICLES | {"/": page("home", links=["/maze/1", "/a"]), "*": maze}) as site:
        first, second = (
            fetched([*rounds(tmp_path, site, max_pages=80)][-1], site) for _ in range(2)
        )
    assert first == second
    assert len(first) == 80
    assert ARTICLES.keys() <= set(first)


def test_a_thousand_products_behind_a_long_list_are_crawled_whole(tmp_path):
    """The hardest case: all pages differ only in numbers, and products link to each other."""
    lists, each = 102, 10

    def shop(path):
        number = int(path.rpartition("/")[2])
        if path.startswith("/product"):
            return page(f"product {number}", links=[f"/product/{number * 7 % (lists * each)}"])
        links = [f"/product/{number * each + place}" for place in range(each)]
        return page(f"page {number}", links=[*links, f"/list/{min(number + 1, lists - 1)}"])

    with Site({"/": page("home", links=["/list/0"]), "*": shop}) as site:
        *_, job = rounds(tmp_path, site, cache=False)
    assert len(fetched(job, site)) == 1 + lists + lists * each
    assert skipped_so_far(job) == []


def test_a_sitemaps_url_is_fetched_although_a_link_to_it_looked_like_a_trap(tmp_path):
    with Site({"/": page("home", links=["/a/a/a/a/"]), "*": page}) as site:
        site.routes["/sitemap.txt"] = f"{site.url}/a/a/a/a/"
        *_, job = rounds(tmp_path, site, f"{site.url}/sitemap.txt")
    assert fetched(job, site) == ["/", "/a/a/a/a/"]


def test_pages_of_text_or_of_figures_are_no_trap(tmp_path):
    def leaf(path):
        number = int(path[-2:])
        figures = "".join(f"<p>{number * 9 + row}.5 kg</p>" for row in range(9))
        body = words(number) if "text" in path else figures
        return page("Log", body, links=[f"{min(number + 1, 55):02}"])

    with Site({"/": page("home", links=["/text/00", "/table/00"]), "*": leaf}) as site:
        *_, job = rounds(tmp_path, site)
    assert len(fetched(job, site)) == 1 + 2 * 56


@pytest.mark.parametrize(
    ("path", "pattern"),
    [
        ("/events/2027-05-13/", "/events/*-*-*/"),
        ("/archive/2027/May", "/archive/*/*"),
        ("/market/page2.html", "/market/page*.html"),
        ("/index.php?view=month&y=2027&m=5", "/index.php?view=month&*"),
        ("/a?sid=9f86d081884c7d65", "/a?sid=*"),
        ("/7c9e6679-7425-40de-944b-e07fc1f90ae7/caf%C3%A9", "/*/café"),
    ],
)
def test_a_pattern_stands_for_numbers_months_and_tokens(path, pattern):
    assert pattern_of(f"http://h1.test:81{path}") == f"http://h1.test:81{pattern}"


@given(st.text("ab19/?&=-[é", max_size=30))
def test_a_urls_pattern_excludes_it(path):
    url = normalise(f"http://site.test/{path}")
    assert matches(url, [pattern_of(url)])
