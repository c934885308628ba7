"""Time per object in every stage of the pipeline, at two sizes ten times apart."""

import argparse
import json
import random
import tempfile
import time
from pathlib import Path

import numpy as np
from PIL import Image

from benchmarks.measure import measure
from benchmarks.speed import MEDIAKIN
from mediakin.collection import BATCH_ITEMS, SHARD_OBJECTS
from mediakin.naming.subjects import subjects
from mediakin.pipeline.plan import plan
from mediakin.pipeline.units import Receipt

TOPICS = 25
# Encoding pictures is linear by construction and would take most of the time.
WITH_PICTURE = 25


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--objects", type=int, default=100_000, help="the larger size")
    large = parser.parse_args().objects
    small, large = costs(large // 10), costs(large)

    print("| Microseconds per object | Small | Large | Ratio |\n|---|---|---|---|")
    for stage, cost in small.items():
        print(f"| {stage} | {cost:,.1f} | {large[stage]:,.1f} | {large[stage] / cost:.2f} |")


def costs(count: int) -> dict[str, float]:
    with tempfile.TemporaryDirectory() as scratch:
        out = Path(scratch, "result")
        manifest = write_collection(Path(scratch), count)
        usage = measure([MEDIAKIN, "run", manifest, "--out", out, "--no-cache", "--preset", "fast"])
        info = json.loads((out / "run.json").read_bytes())
        ended = (out / "report.html").stat().st_mtime - (out / "run.json").stat().st_mtime
        report_megabytes = (out / "report.html").stat().st_size / 1e6
    print(
        f"{count:,} objects: {info['clusters']} clusters, {usage.seconds:.0f} s, "
        f"{usage.peak_megabytes:,.0f} MB at the peak, a report of {report_megabytes:.0f} MB"
    )
    seconds = info["seconds"] | {"report": ended, "plan": planning_seconds(count)}
    return {
        stage: 1e6 * value / count for stage, value in (seconds | {"all": usage.seconds}).items()
    }


def write_collection(folder: Path, count: int) -> Path:
    """Each text is a few words of one topic's, and each picture a blur of its colours."""
    rng, pixels = random.Random(0), np.random.default_rng(0)
    names = subjects().names[::10]  # few enough for the texts of a topic to share words
    size = len(names) // TOPICS
    colours = pixels.integers(0, 200, (TOPICS, 4, 4, 3))
    with (folder / "objects.jsonl").open("w", encoding="utf-8") as manifest:
        for number in range(count):
            topic = rng.randrange(TOPICS)
            words = [*rng.sample(names[topic * size :][:size], 4), rng.choice(names)]
            row: dict[str, object] = {"id": number, "text": ", ".join(words)}
            if number % WITH_PICTURE == 0:
                patches = colours[topic] + pixels.integers(0, 56, (4, 4, 3))
                Image.fromarray(patches.astype("u1")).resize((160, 160)).save(
                    folder / f"{number}.jpg"
                )
                row["images"] = [f"{number}.jpg"]
            print(json.dumps(row), file=manifest)
    return folder / "objects.jsonl"


def planning_seconds(count: int) -> float:
    """The plan's share of such a job, which no receipt holds."""
    counts = {"shards": -(-count // SHARD_OBJECTS), "usable": 1, "text": SHARD_OBJECTS}
    counts["image"] = BATCH_ITEMS["image"]
    times = []
    for _ in range(5):
        receipts, started = {}, time.perf_counter()
        while ready := plan(receipts).ready:
            receipts |= dict.fromkeys(ready, Receipt(0, counts))
        times.append(time.perf_counter() - started)
    return min(times)


if __name__ == "__main__":
    main()
