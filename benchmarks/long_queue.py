"""The gateway's CPU time for a unit with 20 and with 1,000 small jobs queued. Needs Redis."""

import argparse
import json
import statistics
import sys
import tempfile
import threading
import time
from base64 import b64decode
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from datetime import UTC, datetime
from functools import partial
from pathlib import Path

import psutil

from benchmarks.services import verdict
from mediakin.pipeline.plan import SERVICES
from mediakin.pipeline.units import Unit
from mediakin.storage.store import Store
from mediakin_services.jobs.registry import Registry
from mediakin_services.jobs.states import Attempt
from mediakin_services.runtime.ledger import Ledger
from mediakin_services.runtime.messages import Offer, TaskId, TaskReport
from tests.support.collections import topic_rows, write_manifest
from tests.support.outcomes import receipt_for
from tests.support.services import Services

FEW, MANY = 20, 1000
ROUNDS_OF_FEW = 5
PROCESSES = 2
# What a warm worker takes for a unit of these jobs. It matters, since some costs are by the second.
UNIT_SECONDS = 0.03

Workers = Callable[[], AbstractContextManager[object]]


@contextmanager
def stand_ins(services: Services) -> Iterator[None]:
    """They take the real messages and send real reports, but sleep in place of the work."""
    ledger, ended = Ledger(services.redis.url, lease_seconds=1), threading.Event()

    def work() -> None:
        while not ended.is_set():
            ledger.heartbeat(Offer("stand-in", SERVICES, PROCESSES), [])
            if message := services.redis.client.brpop(SERVICES, 0.2):
                job_id, attempt, unit, _ = json.loads(b64decode(json.loads(message[1])["body"]))[0]
                task_id = TaskId(Attempt(job_id, attempt), Unit.parse(unit))
                ledger.claim(task_id)
                time.sleep(UNIT_SECONDS)
                ledger.report(TaskReport(task_id, "done", receipt_for(task_id.unit, [{"text": 9}])))

    threads = [threading.Thread(target=work) for _ in range(PROCESSES)]
    for thread in threads:
        thread.start()
    try:
        yield
    finally:
        ended.set()
        for thread in threads:
            thread.join()


def cpu_seconds(services: Services) -> float:
    return sum(psutil.Process(services.gateway.process.pid).cpu_times()[:2])


def run_queue(services: Services, workers: Workers, jobs: int) -> tuple[float, float]:
    """CPU milliseconds for a unit, with the submissions; and the median job's share of the time."""
    registry = Registry(Store(services.gateway.store))
    while any(load["workers"] for load in services.gateway.get("/api/services").json()):
        time.sleep(0.5)
    before = cpu_seconds(services)
    request = {"sources": ["rows.jsonl"], "preset": "fast"}
    ids = [services.gateway.post("/api/jobs", json=request).json()["id"] for _ in range(jobs)]
    started = datetime.now(UTC)
    with workers():
        while registry.active():
            time.sleep(0.1 if jobs == FEW else 1)
        cpu = cpu_seconds(services) - before
    statuses = [registry.status(job_id) for job_id in ids]
    if failed := [status.error for status in statuses if status.state != "succeeded"]:
        raise SystemExit(f"{len(failed)} jobs failed: {failed[0]}")
    units = sum(stage.done for status in statuses for stage in status.stages)
    ends = [(status.ended - started).total_seconds() for status in statuses if status.ended]
    return 1000 * cpu / units, statistics.median(ends) / max(ends)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--real", action="store_true", help="run the units on a real worker")
    is_real = parser.parse_args().real
    env = {"MEDIAKIN_LEASE_SECONDS": ""}
    with tempfile.TemporaryDirectory() as scratch, Services(Path(scratch), env) as services:
        write_manifest(services.gateway.inputs / "rows.jsonl", topic_rows(per_topic=3))
        workers: Workers = partial(stand_ins, services)
        if is_real:
            workers = partial(services.worker, "all", processes=PROCESSES)
        run_queue(services, workers, FEW)  # the gateway's late imports
        few = statistics.median(run_queue(services, workers, FEW)[0] for _ in range(ROUNDS_OF_FEW))
        many, median = run_queue(services, workers, MANY)
    print(f"A unit costs the gateway {few:.2f} ms with {FEW} jobs, and {many:.2f} ms with {MANY:,}")
    met = [
        verdict("many over few", many / few, many / few <= 1.5, "at most 1.5"),
        verdict("the median job's end, of the whole time", median, median <= 0.6, "at most 0.6"),
    ]
    sys.exit(not all(met))


if __name__ == "__main__":
    main()
