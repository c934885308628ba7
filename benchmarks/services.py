"""What the services cost and how they scale. Needs Redis, and Linux to pin workers to cores."""

import os
import statistics
import sys
import tempfile
import time
from pathlib import Path

import psutil

from benchmarks.corpora import argument_parser
from benchmarks.measure import measure
from mediakin.cores import core_count
from tests.support.collections import MEDIAKIN, topic_rows, write_manifest
from tests.support.services import Process, Services
from tests.support.waiting import wait_until

JOBS_AT_ONCE = 50
POLL_SECONDS = 0.1
CORPUS = "flipkart"


def await_workers(services: Services, service: str, count: int) -> None:
    line = f'mediakin_worker_processes{{service="{service}"}} {count}.0'
    wait_until(lambda: line in services.gateway.get("/metrics").text)


def finish(services: Services, job_id: str) -> None:
    while (status := services.status(job_id)).active:
        time.sleep(POLL_SECONDS)
    if status.state != "succeeded":
        raise SystemExit(f"Job {job_id} {status.state}: {status.error}")


def job_seconds(services: Services, source: object) -> float:
    started = time.perf_counter()
    finish(services, services.submit(source, cache=False, preset="fast"))
    return time.perf_counter() - started


def overhead(services: Services, corpus: Path) -> bool:
    """Neither side has a cache, and both start with no model loaded."""
    run = [MEDIAKIN, "run", corpus, "--no-cache", "--preset", "fast", "--out"]
    measure([*run, services.folder / "warm-up"])  # builds the models and compiles the kernels
    local = measure([*run, services.folder / "local"]).seconds
    with services.worker("all", processes=core_count()):
        await_workers(services, "image", core_count())
        cold = job_seconds(services, f"server:{CORPUS}")
        warm = job_seconds(services, f"server:{CORPUS}")
    print(f"{CORPUS}: {local:.1f} s local, {cold:.1f} s on new workers, {warm:.1f} s on warm ones")
    return verdict("services over local", cold / local, cold / local <= 1.25, "at most 1.25")


def images_done(services: Services, job_id: str) -> bool:
    stages = services.status(job_id).stages
    return any(stage.service == "image" and stage.done == stage.total for stage in stages)


def image_seconds(services: Services) -> float:
    """From the end of the survey to the last encoded image."""
    job_id = services.submit(f"server:{CORPUS}", cache=False, preset="fast")
    receipts = services.gateway.store / "jobs" / job_id / "receipts"
    while not images_done(services, job_id):
        time.sleep(5 * POLL_SECONDS)
    services.gateway.client.cancel(job_id)
    last = max(path.stat().st_mtime for path in receipts.glob("image.encode.*"))
    return last - (receipts / "separator.survey.all").stat().st_mtime


def pin(worker: Process, core: int) -> None:
    psutil.Process(worker.process.pid).cpu_affinity([core])


def scaling(services: Services) -> bool:
    """With no text worker, so that each image worker has its core to itself."""
    first_core, second_core, *_ = sorted(os.sched_getaffinity(0))
    await_workers(services, "text", 0)
    with services.worker("separator"), services.worker("image") as first:
        pin(first, first_core)
        image_seconds(services)  # loads the model
        one = image_seconds(services)
        with services.worker("image") as second:
            pin(second, second_core)
            await_workers(services, "image", 2)
            image_seconds(services)
            two = image_seconds(services)
    print(f"{CORPUS}'s images: {one:.1f} s on one worker, {two:.1f} s on two")
    return verdict("two image workers over one", one / two, one / two >= 1.7, "at least 1.7")


def load(services: Services, small: Path) -> bool:
    with services.worker("all", processes=core_count()):
        alone = min(job_seconds(services, small) for _ in range(3))

        large = services.submit(f"server:{CORPUS}", cache=False, preset="fast")
        wait_until(lambda: any(it.service == "image" for it in services.status(large).stages))
        beside = job_seconds(services, small)
        overtook = services.status(large).active
        finish(services, large)
        print(f"A small job: {alone:.1f} s alone, {beside:.1f} s beside {CORPUS}")
        fair = verdict("seconds for the small job", beside, overtook, "before the large one ends")

        started = time.perf_counter()
        active = [services.submit(small, cache=False, preset="fast") for _ in range(JOBS_AT_ONCE)]
        polls = []
        while active:
            job_id = active.pop(0)
            asked = time.perf_counter()
            status = services.status(job_id)
            polls.append(time.perf_counter() - asked)
            if status.active:
                active.append(job_id)
            else:
                finish(services, job_id)
            time.sleep(0.02)
    print(f"{JOBS_AT_ONCE} jobs at once all succeeded in {time.perf_counter() - started:.1f} s")
    p95 = 1000 * statistics.quantiles(polls, n=20)[-1]
    return verdict(f"ms at p95 of {len(polls)} polls", p95, p95 < 50, "under 50") and fair


def verdict(name: str, value: float, met: bool, goal: str) -> bool:
    print(f"  {name}: {value:.2f} ({goal}: {'met' if met else 'MISSED'})", flush=True)
    return met


def main() -> None:
    corpora = argument_parser(__doc__).parse_args().corpora.resolve()
    # The default lease, and jobs that read the corpus where it lies, as `mediakin run` does.
    env = {"MEDIAKIN_INPUT_ROOT": str(corpora), "MEDIAKIN_LEASE_SECONDS": "", "PYTHONPATH": ""}
    with tempfile.TemporaryDirectory() as scratch, Services(Path(scratch), env) as services:
        folder = Path(scratch, "small")
        small = write_manifest(folder / "objects.jsonl", topic_rows(folder, per_topic=6))
        met = [overhead(services, corpora / CORPUS), scaling(services), load(services, small)]
    sys.exit(not all(met))


if __name__ == "__main__":
    main()
