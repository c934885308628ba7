from collections import Counter
from email.utils import formatdate
from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from mediakin.errors import MediakinError
from mediakin.options import Options
from mediakin_services.crawler import politeness
from mediakin_services.crawler.download import retry_after_seconds
from mediakin_services.crawler.frontier import Frontier
from mediakin_services.crawler.records import Request, Rules
from mediakin_services.crawler.rounds import next_shares
from mediakin_services.crawler.scope import CrawlScope
from tests.support.site import Reply, Site, answers_of, crawl, page, paths_of, reasons_of, redirect


@pytest.fixture
def brief_backoff(monkeypatch):
    monkeypatch.setattr(politeness, "FIRST_BACKOFF_SECONDS", 0.001)


def hub(count):
    return {"/": page("home", links=[f"/{number}" for number in range(count)]), "*": page}


def mean_gap(site):
    """Arrival times jitter on a busy machine, but their mean can only grow."""
    return (site.log[-1].started - site.log[0].started) / (len(site.log) - 1)


def test_robots_txt_with_a_bom_wildcards_and_a_group_of_our_own(tmp_path):
    robots = (
        "\ufeffUser-agent: mediakin\r\nDisallow: /*.php$\r\nDisallow: /private\r\n"
        "Allow: /private/open\r\n\r\nUser-agent: *\r\nDisallow: /\r\n"
    )
    links = ["a.php", "a.php?x", "private/a", "private/open", "moved"]
    routes = {"/robots.txt": redirect("/rules.txt"), "/rules.txt": robots, "*": page}
    routes |= {"/": page("home", '<img src="private.png">', links), "/moved": redirect("private/b")}
    with Site(routes) as site:
        result = crawl(tmp_path, site)
    assert paths_of(result, site) == ["/", "/a.php?x", "/private/open"]
    assert set(site.paths) == {"/rules.txt", "/", "/a.php?x", "/private/open", "/moved"}
    reasons = reasons_of(result, site)
    assert reasons.keys() == {"/a.php", "/private/a", "/moved", "/private.png"}
    assert all(reason.endswith("robots.txt forbids it") for reason in reasons.values())


@pytest.mark.parametrize(
    ("agent", "is_us"),
    [
        *((ours, True) for ours in ("mediakin", "MediaKin/1.0", "mediakin (bot)", "mediakin*")),
        *((other, False) for other in ("media", "m", "mediakin-x", "mediakin2", "x/mediakin", "")),
    ],
)
def test_a_group_is_ours_by_its_whole_product_token(tmp_path, agent, is_us):
    robots = f"User-agent: *\nDisallow: /a\n\nuser-agent : {agent} # us?\nDisallow: /b\n"
    with Site({"/robots.txt": robots, "*": page}) as site:
        answers_of(tmp_path, f"{site.url}/a", f"{site.url}/b", allow=[site])
    assert site.paths == ["/a" if is_us else "/b"]


def test_all_of_our_groups_count(tmp_path):
    robots = (
        "User-agent: mediakin/1\nDisallow: /a\nUser-agent: x\nUser-agent: mediakin\nDisallow: /b"
    )
    with Site({"/robots.txt": robots, "*": page}) as site:
        answers_of(tmp_path, *(f"{site.url}/{name}" for name in "abc"), allow=[site])
    assert site.paths == ["/c"]


@pytest.mark.parametrize("robots", [Reply(status=404), Reply(status=403), redirect("/robots.txt")])
def test_no_robots_txt_allows_everything(tmp_path, robots):
    with Site({"/robots.txt": robots, "/": page("home")}) as site:
        assert paths_of(crawl(tmp_path, site), site) == ["/"]


@pytest.mark.parametrize("robots", [Reply(status=500), "User-agent: *\nCrawl-delay: 86400"])
def test_a_failing_or_impossible_robots_txt_allows_nothing(tmp_path, brief_backoff, robots):
    routes = {"/robots.txt": robots, "/": page("home")}
    with Site(routes) as site, pytest.raises(MediakinError, match=r"robots\.txt"):
        crawl(tmp_path, site)
    assert site.paths == []


def test_noindex_and_nofollow(tmp_path):
    routes = {
        "/": page("home", '<a rel="ugc nofollow" href="no1">x</a>', ["hidden", "closed", "theirs"]),
        "/hidden": page("hidden", links=["found"], head='<meta name="ROBOTS" content="NOINDEX">'),
        "/closed": Reply(page("closed", links=["no2"]), headers={"X-Robots-Tag": "nofollow"}),
        "/theirs": Reply(page("theirs"), headers={"X-Robots-Tag": "otherbot: noindex"}),
        "*": page,
    }
    with Site(routes) as site:
        result = crawl(tmp_path, site)
    assert paths_of(result, site) == ["/", "/closed", "/found", "/theirs"]
    assert reasons_of(result, site) == {"/hidden": "asks not to be indexed (noindex)"}


def test_requests_are_spaced_by_default_also_across_rounds(tmp_path):
    with Site(hub(3)) as site:
        crawl(tmp_path, site, delay=None)
    assert mean_gap(site) > 0.24


def test_a_crawl_delay_outranks_a_shorter_delay_of_ours(tmp_path):
    with Site(hub(4) | {"/robots.txt": "User-agent: *\nCrawl-delay: 0.1"}) as site:
        crawl(tmp_path, site, delay=0)
    assert mean_gap(site) > 0.095


def test_a_host_gets_a_few_kept_connections(tmp_path):
    with Site(hub(15), latency=0.03) as site:
        crawl(tmp_path, site)
    assert 1 < site.most_at_once <= politeness.CONNECTIONS_WITHOUT_DELAY
    assert site.connections <= 2 + politeness.CONNECTIONS_WITHOUT_DELAY


@given(st.lists(st.tuples(st.integers(0, 60), st.sampled_from(["", ":81"])), min_size=1))
def test_a_round_gives_each_host_to_one_unit(targets):
    frontier = Frontier(CrawlScope(Options()), max_pages=1000)
    for number, (host, port) in enumerate(targets):
        frontier.add(Request("media", f"http://h{host}.test{port}/{number}"))
        if number % 2:
            frontier.rules[f"http://h{host}.test{port}"] = Rules()
    shares = next_shares(frontier)
    owners = {
        (request.url.split("/")[2].split(":")[0], unit, batch.host)
        for unit, share in enumerate(shares)
        for batch in share
        for request in batch.requests
    }
    assert len(owners) == len({host for host, _ in targets})
    assert len(shares) >= min(2, len(owners))


@pytest.mark.parametrize("status", [429, 503])
def test_retry_after_is_waited_for(tmp_path, status):
    replies = iter([Reply(status=status, headers={"Retry-After": 1}), page("home")])
    with Site({"/": lambda _: next(replies)}) as site:
        assert paths_of(crawl(tmp_path, site), site) == ["/"]
    assert [later.started - first.started >= 1 for first, later in pairwise(site.log[1:])] == [True]


def test_retries_are_bounded_and_only_for_what_may_pass(tmp_path, brief_backoff):
    routes = hub(4) | {"/0": Reply(status=500), "/1": Reply(status=410), "/2": Reply(status=0)}
    with Site(routes | {"/2": lambda _: Reply(iter([]), status=0)}) as site:
        result = crawl(tmp_path, site)
    assert Counter(site.paths) == {"/": 1, "/0": 3, "/1": 1, "/2": 3, "/3": 1}
    assert reasons_of(result, site).keys() == {"/0", "/1", "/2"}


@pytest.mark.parametrize("headers", [{}, {"Retry-After": 86400}])
def test_a_host_that_keeps_refusing_is_left_alone(tmp_path, brief_backoff, headers):
    with Site(hub(200) | {"*": Reply(status=429, headers=headers)}) as site:
        result = crawl(tmp_path, site)
    assert len(site.paths) < 40
    assert len(result.skipped) == 200
    assert all("429" in row.reason for row in result.skipped)


@given(st.integers(0, 10**6), st.text())
def test_retry_after_is_seconds_a_date_or_nothing(seconds, junk):
    now = 1_800_000_000
    assert retry_after_seconds(str(seconds), now) == seconds
    assert retry_after_seconds(formatdate(now + seconds, usegmt=True), now) == seconds
    assert retry_after_seconds(junk, now) >= 0
