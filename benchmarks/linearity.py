"""Large collections from end to end, and each stage's time per object at two sizes."""

import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import psutil
from sklearn.metrics import adjusted_rand_score

import mediakin
from benchmarks.corpora import argument_parser
from benchmarks.made_up import TOPICS, write_collection
from benchmarks.measure import measure, resident_bytes
from benchmarks.services import finish
from benchmarks.speed import MEDIAKIN
from mediakin.cores import core_count
from tests.support.services import Services

MIXED = {"images": 10, "audio": 100, "video": 500}  # one object in so many has each
POLL_SECONDS = 0.5


@dataclass(frozen=True)
class Run:
    seconds: float
    peak_megabytes: float
    result: Path


def texts(corpora: Path, scratch: Path, count: int) -> Run:
    """On the command line."""
    manifest, out = write_collection(corpora, scratch, count, {}), scratch / "result"
    usage = measure([MEDIAKIN, "run", manifest, "--out", out, "--no-cache"])
    return Run(usage.seconds, usage.peak_megabytes, out)


def mixed(corpora: Path, scratch: Path, count: int) -> Run:
    """Through a gateway, Redis and a Celery worker, whose memory all counts."""
    services = Services(scratch, {"MEDIAKIN_LEASE_SECONDS": ""})
    manifest = write_collection(corpora, services.gateway.inputs, count, MIXED)
    with services, services.worker("all", processes=core_count()) as worker:
        servers = [
            psutil.Process(it.process.pid) for it in (services.redis, services.gateway, worker)
        ]
        started, peak = time.perf_counter(), 0
        job_id = services.submit(f"server:{manifest.name}", cache=False)
        while services.status(job_id).active:
            peak = max(peak, sum(map(resident_bytes, servers)))
            time.sleep(POLL_SECONDS)
        finish(services, job_id)
        result = services.gateway.store / "jobs" / job_id / "result"
        return Run(time.perf_counter() - started, peak / 2**20, result)


PARTS = {"texts": (texts, 1_000_000), "mixed": (mixed, 100_000)}


def costs(part: str, corpora: Path, count: int) -> dict[str, float]:
    with tempfile.TemporaryDirectory() as scratch:
        run = PARTS[part][0](corpora, Path(scratch), count)
        # run.json is written once the clusters are combined, and so lacks the later stages.
        later = time.time() - (run.result / "run.json").stat().st_mtime
        result = mediakin.load(run.result)
        ari = adjusted_rand_score(np.array(result.ids, int) % TOPICS, result.labels)
        size = sum(path.stat().st_size for path in run.result.rglob("*") if path.is_file())
        print(
            f"{count:,} objects: {run.seconds:.0f} s, {run.peak_megabytes:,.0f} MB at the peak, a "
            f"result of {size / 2**20:,.0f} MB, {len(result.clusters)} clusters, ARI {ari:.3f}",
            flush=True,
        )
        seconds = result.info.seconds | {"indexes and report": later, "whole run": run.seconds}
    return {stage: 1e6 * value / count for stage, value in seconds.items()}


def main() -> None:
    parser = argument_parser(__doc__)
    parser.add_argument("--parts", nargs="+", choices=PARTS, default=list(PARTS))
    parser.add_argument("--objects", type=int, help="the larger size; the smaller is a tenth")
    arguments = parser.parse_args()
    for part in arguments.parts:
        count = arguments.objects or PARTS[part][1]
        small, large = (costs(part, arguments.corpora, it) for it in (count // 10, count))
        print(f"\n| {part}: microseconds per object | Small | Large |\n|---|---|---|")
        for stage, cost in large.items():
            print(f"| {stage} | {small.get(stage, 0):,.1f} | {cost:,.1f} |", flush=True)


if __name__ == "__main__":
    main()
