"""The dispatcher on a real Redis, with the test in the place of the workers."""

import json
from base64 import b64decode

import pytest

from mediakin.pipeline.job import JobSpec
from mediakin.pipeline.plan import LIST
from mediakin.pipeline.scheduler import MOST_DEATHS
from mediakin.pipeline.units import Listed, Receipt, Unit
from mediakin.storage.store import Store
from mediakin_services.jobs.metrics import Metrics
from mediakin_services.jobs.registry import Registry
from mediakin_services.jobs.states import Attempt
from mediakin_services.runtime.app import celery_app
from mediakin_services.runtime.dispatcher import Dispatcher
from mediakin_services.runtime.ledger import Ledger, backlog_key
from mediakin_services.runtime.messages import Offer, TaskId, TaskReport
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
            self.dispatcher.jobs.refresh()
            self.dispatcher.reconcile()
            self.dispatcher.send()

    def take(self):
        """The next task_id, and whether it asks for care."""
        body = json.loads(self.redis.rpop("separator"))["body"]
        job_id, attempt, unit, isolate_items = json.loads(b64decode(body))[0]
        return TaskId(Attempt(job_id, attempt), Unit.parse(unit)), isolate_items

    def lose_worker(self):
        task_id, isolate_items = self.take()
        assert self.ledger.claim(task_id)
        self.beat()
        self.redis.flushall()
        self.beat(2)
        return isolate_items


@pytest.fixture
def bench(tmp_path):
    with Redis(tmp_path) as redis:
        yield Bench(redis, tmp_path / "store")


def test_a_unit_is_not_sent_again_while_it_waits_or_runs(bench):
    bench.submit()
    bench.beat(5)
    assert bench.redis.llen("separator") == 1

    task_id, _ = bench.take()
    assert bench.ledger.claim(task_id)
    assert not bench.ledger.claim(task_id)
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
    for _ in range(2 * MOST_DEATHS["lost"]):
        bench.redis.flushall()
        bench.beat(2)

    assert bench.take() == (TaskId(Attempt(job_id, 1), LIST), False)


def test_lost_workers_make_a_unit_isolate_its_items_and_only_many_fail_its_job(bench):
    job_id = bench.submit()
    bench.beat()
    care = [bench.lose_worker() for _ in range(2 * MOST_DEATHS["crashed"])]
    assert care == [False] + [True] * (2 * MOST_DEATHS["crashed"] - 1)
    assert bench.registry.status(job_id).state == "running"

    for _ in range(MOST_DEATHS["lost"] - len(care)):
        bench.lose_worker()
    bench.beat()
    assert f"died {MOST_DEATHS['lost']} times" in bench.registry.status(job_id).error


def test_a_small_job_does_not_queue_behind_a_large_one(bench):
    large = bench.submit()
    bench.beat()
    bench.dispatcher.receive(TaskReport(bench.take()[0], "done", Receipt(0, Listed(500))))
    bench.beat()
    small = bench.submit()
    bench.beat()
    [load] = [load for load in bench.dispatcher.state().loads if load.service == "separator"]
    assert load.waiting == 501
    bench.ledger.publish(bench.dispatcher.state())
    assert bench.redis.llen(backlog_key("separator")) == 501

    order = []
    for _ in range(3):
        task_id, _ = bench.take()
        order.append(task_id.attempt.job_id)
        bench.dispatcher.receive(TaskReport(task_id, "done", Receipt(0, Listed(1))))
        bench.beat()
    assert order == [large, small, large]
