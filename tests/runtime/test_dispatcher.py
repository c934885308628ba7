"""The dispatcher on a real Redis, with the test in the place of the workers."""

import json
from base64 import b64decode

import pytest

from mediakin.pipeline.ingest import LIST
from mediakin.pipeline.job import JobSpec
from mediakin.pipeline.task import MAX_ATTEMPTS
from mediakin.pipeline.units import Receipt, Unit
from mediakin.store import Store
from mediakin_services.jobs.metrics import Metrics
from mediakin_services.jobs.registry import Registry
from mediakin_services.jobs.status import Attempt
from mediakin_services.runtime.app import celery_app
from mediakin_services.runtime.dispatcher import MAX_LOST_WORKERS, Dispatcher
from mediakin_services.runtime.ledger import Ledger, backlog_key
from mediakin_services.runtime.messages import Offer, Report, Ticket
from tests.support.services import Redis


class Bench:
    def __init__(self, redis, folder):
        self.redis = redis.client
        self.registry = Registry(Store(folder))
        self.ledger = Ledger(redis.url, lease_seconds=600)
        app = celery_app(redis.url)
        self.dispatcher = Dispatcher(self.registry, app, self.ledger, Metrics(), patience=0)

    def submit(self):
        return self.registry.submit(self.registry.reserve(), JobSpec(("upload:",))).id

    def beat(self, times=1):
        for _ in range(times):
            self.ledger.heartbeat(Offer("host", ("separator",), 1), [])
            self.dispatcher.scheduler.refresh()
            self.dispatcher.reconcile()
            self.dispatcher.send()

    def take(self):
        """The next ticket, and whether it asks for care."""
        body = json.loads(self.redis.rpop("separator"))["body"]
        job_id, attempt, unit, careful = json.loads(b64decode(body))[0]
        return Ticket(Attempt(job_id, attempt), Unit.parse(unit)), careful

    def lose_worker(self):
        ticket, careful = self.take()
        assert self.ledger.claim(ticket)
        self.beat()
        self.redis.flushall()
        self.beat(2)
        return careful


@pytest.fixture
def bench(tmp_path):
    with Redis(tmp_path) as redis:
        yield Bench(redis, tmp_path / "store")


def test_a_unit_is_not_sent_again_while_it_waits_or_runs(bench):
    bench.submit()
    bench.beat(5)
    assert bench.redis.llen("separator") == 1

    ticket, _ = bench.take()
    assert bench.ledger.claim(ticket)
    assert not bench.ledger.claim(ticket)
    bench.beat(5)
    assert bench.redis.llen("separator") == 0


def test_a_message_is_json_and_holds_only_ids(bench):
    job_id = bench.submit()
    bench.beat()
    message = json.loads(bench.redis.rpop("separator"))

    assert message["content-type"] == "application/json"
    assert json.loads(b64decode(message["body"]))[:2] == [[job_id, 1, str(LIST), False], {}]


def test_lost_messages_never_count_against_a_unit(bench):
    job_id = bench.submit()
    for _ in range(2 * MAX_LOST_WORKERS):
        bench.redis.flushall()
        bench.beat(2)

    assert bench.take() == (Ticket(Attempt(job_id, 1), LIST), False)


def test_lost_workers_make_a_unit_careful_and_only_many_fail_its_job(bench):
    job_id = bench.submit()
    bench.beat()
    care = [bench.lose_worker() for _ in range(2 * MAX_ATTEMPTS)]
    assert care == [False] + [True] * (2 * MAX_ATTEMPTS - 1)
    assert bench.registry.status(job_id).state == "running"

    for _ in range(MAX_LOST_WORKERS - len(care)):
        bench.lose_worker()
    bench.beat()
    assert f"died {MAX_LOST_WORKERS} times" in bench.registry.status(job_id).error


def test_a_small_job_does_not_queue_behind_a_large_one(bench):
    large = bench.submit()
    bench.beat()
    bench.dispatcher.receive(Report(bench.take()[0], "done", Receipt(0, {"shards": 500})))
    bench.beat()
    small = bench.submit()
    bench.beat()
    [load] = [load for load in bench.dispatcher.overview().loads if load.service == "separator"]
    assert load.waiting == 501
    bench.ledger.publish(bench.dispatcher.overview())
    assert bench.redis.llen(backlog_key("separator")) == 501

    order = []
    for _ in range(3):
        ticket, _ = bench.take()
        order.append(ticket.attempt.job_id)
        bench.dispatcher.receive(Report(ticket, "done", Receipt(0, {"shards": 1})))
        bench.beat()
    assert order == [large, small, large]
