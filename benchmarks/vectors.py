"""A Parquet file of made-up vectors and short texts through `mediakin run`: time and memory.

python -m benchmarks.vectors FOLDER --rows 1000000
"""

import argparse
import csv
import json
import shutil
import sys
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from sklearn.metrics import adjusted_rand_score

from benchmarks.measure import measure
from mediakin.naming.subjects import subjects

GROUPS = 40
GROUP_ROWS = 100_000  # of the Parquet file


def tables(groups: np.ndarray, width: int) -> Iterator[pa.Table]:
    """A vector's cosine with its group's centre is about 0.55, as with sentences of one topic."""
    rng = np.random.default_rng(0)
    centres = rng.standard_normal((GROUPS, width), np.float32)
    names = rng.choice(subjects().names, GROUPS, replace=False)
    for start in range(0, len(groups), GROUP_ROWS):
        own = groups[start : start + GROUP_ROWS]
        vectors = centres[own] + 1.5 * rng.standard_normal((len(own), width), np.float32)
        vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
        rows = range(start, start + len(own))
        columns = {
            "id": [f"row-{row}" for row in rows],
            "text": [f"A note on {names[groups[row]]}, the {row}th of its kind." for row in rows],
            "price": rng.random(len(own)).round(2),
            "vector": pa.FixedSizeListArray.from_arrays(vectors.ravel(), width),
        }
        yield pa.table(columns)


def write(path: Path, groups: np.ndarray, width: int) -> None:
    parts = tables(groups, width)
    first = next(parts)
    with pq.ParquetWriter(path, first.schema) as writer:
        writer.write_table(first)
        for part in parts:
            writer.write_table(part)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="for the file and the result")
    parser.add_argument("--rows", type=int, default=1_000_000)
    parser.add_argument("--width", type=int, default=384)
    parser.add_argument("--workers", default="2")
    given = parser.parse_args()
    groups = np.random.default_rng(1).integers(GROUPS, size=given.rows)
    source, out = given.folder / f"{given.rows}x{given.width}.parquet", given.folder / "result"
    given.folder.mkdir(parents=True, exist_ok=True)
    if not source.exists():
        write(source, groups, given.width)
    shutil.rmtree(out, ignore_errors=True)

    options = ["--out", out, "--embedding-column", "vector", "--workers", given.workers]
    usage = measure([sys.executable, "-m", "mediakin_services.cli", "run", source, *options])

    with (out / "assignments.csv").open(encoding="utf-8-sig") as file:
        found = [row["cluster"] for row in csv.DictReader(file)]
    megabytes = given.rows * given.width * 4 / 2**20
    print(f"{given.rows:,} vectors of {given.width}: {megabytes:,.0f} MB")
    print(f"{usage.seconds:.0f} s, {len(set(found))} clusters, ARI", end=" ")
    print(f"{adjusted_rand_score(groups, found):.3f}")
    print(f"Peak {usage.peak_megabytes:,.0f} MB, {usage.peak_megabytes / megabytes:.2f} times")
    seconds = json.loads((out / "run.json").read_bytes())["seconds"]
    print("Seconds:", ", ".join(f"{stage} {value:.1f}" for stage, value in seconds.items()))


if __name__ == "__main__":
    main()
