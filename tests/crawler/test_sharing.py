"""Jobs that crawl one host, under the scheduler that every gateway goes by."""

from concurrent.futures import FIRST_COMPLETED, ThreadPoolExecutor, wait

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from mediakin.pipeline.plan import GATHER, LIST, hosts_asked_by, plan
from mediakin.pipeline.scheduler import Scheduler, TaskEnd
from mediakin.pipeline.task import run_unit
from mediakin.pipeline.units import Divided, Receipt
from mediakin_services.crawler.politeness import CONNECTIONS_WITHOUT_DELAY
from tests.support.site import Site, crawling_job, page, rounds

HUB = {"/": page("home", links=[f"/{number}" for number in range(8)]), "*": page}


def crawl_together(jobs):
    scheduler, running = Scheduler(), {}
    for job in jobs:
        run_unit(job.store, LIST)
        scheduler.add(job)
    with ThreadPoolExecutor(len(jobs)) as workers:
        while True:
            while task := scheduler.take(["crawler"]):
                running[workers.submit(run_unit, task.job.store, task.unit)] = task
            if not running:
                break
            for future in wait(running, return_when=FIRST_COMPLETED).done:
                task = running.pop(future)
                scheduler.end(task.job, task.unit, TaskEnd("done", future.result()))
    assert all(plan(job.receipts()).ready == [GATHER] for job in jobs)


def test_jobs_share_a_hosts_connections(tmp_path):
    with Site(HUB, latency=0.02) as site:
        crawl_together([crawling_job(tmp_path, site) for _ in range(3)])
    assert len(site.paths) == 3 * 9
    assert site.most_at_once <= CONNECTIONS_WITHOUT_DELAY


def test_jobs_share_a_hosts_crawl_delay(tmp_path):
    routes = {"/robots.txt": "User-agent: *\nCrawl-delay: 0.1", "/": page("home")}
    with Site(routes) as site:
        crawl_together([crawling_job(tmp_path, site) for _ in range(3)])
    assert len(site.log) == 6
    assert site.log[-1].started - site.log[0].started > 5 * 0.095


@pytest.mark.parametrize("ending", ["returned", "failed", "removed"])
def test_only_its_own_host_holds_a_job_back_and_only_while_it_is_asked(tmp_path, ending):
    urls = ["http://one.test/", "https://one.test:8443/", "http://other.test/"]
    first, second, elsewhere = jobs = [next(rounds(tmp_path, url)) for url in urls]
    scheduler = Scheduler()
    for job in jobs:
        scheduler.add(job)
    task, beside, none = (scheduler.take() for _ in jobs)
    assert (task.job, beside.job, none) == (first, elsewhere, None)
    if ending == "removed":
        scheduler.remove(first)
    else:
        scheduler.end(first, task.unit, TaskEnd(ending, error=OSError()))
    assert scheduler.take().job is (first if ending == "returned" else second)
    assert scheduler.take() is None


def test_a_unit_with_two_hosts_gets_its_turn_while_other_jobs_keep_asking_each(tmp_path):
    one, other, apart = "http://one.test/", "http://other.test/", "http://apart.test/"
    first, second = (next(rounds(tmp_path, url)) for url in (one, other))
    both = next(rounds(tmp_path, one, apart, other))  # its units: the first and last, the second
    scheduler = Scheduler()
    for job in (first, second, both):
        scheduler.add(job)
    asking = [scheduler.take() for _ in range(3)]
    assert [task.job for task in asking] == [first, second, both]
    assert scheduler.take() is None

    scheduler.end(first, asking[0].unit, TaskEnd("returned"))
    assert scheduler.take() is None
    scheduler.end(second, asking[1].unit, TaskEnd("returned"))
    task = scheduler.take()
    assert task.job is both
    scheduler.end(both, task.unit, TaskEnd("done", Receipt(0)))
    assert [scheduler.take().job for _ in range(2)] == [first, second]


@pytest.fixture(scope="module")
def overlapping(tmp_path_factory):
    folder = tmp_path_factory.mktemp("overlapping")
    named = ["a", "abc", "cba", "bcda", "d", "dbc"]
    return [next(rounds(folder, *(f"http://{it}.test/" for it in hosts))) for hosts in named]


@given(st.lists(st.tuples(st.integers(0, 99), st.sampled_from(["done", "returned", "failed"]))))
@settings(max_examples=30, deadline=None, derandomize=True)
def test_jobs_that_share_hosts_never_ask_one_together_and_never_all_wait(overlapping, endings):
    scheduler, running = Scheduler(), []
    for job in overlapping:
        scheduler.add(job)
    for which, ending in [*endings, *[(0, "failed")] * len(overlapping)]:
        while task := scheduler.take():
            running.append(task)
        hosts = [host for it in running for host in hosts_asked_by(it.unit, it.job.receipts())]
        assert len(hosts) == len(set(hosts))
        if not running:
            break
        task = running.pop(which % len(running))
        receipt = Receipt(0, Divided(0)) if ending == "done" else None
        scheduler.end(task.job, task.unit, TaskEnd(ending, receipt, OSError()))
        running = [it for it in running if scheduler.progress(it.job).needs]
    assert not any(scheduler.progress(job).needs for job in overlapping)
