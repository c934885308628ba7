"""Whether a DataFrame gives its manifest's clusters and comes back with its types; and how quickly
a million objects' columns are stored and read.

    python -m benchmarks.frames CORPUS [--rows 1000000]

CORPUS is a folder with `objects.jsonl`, and `metadata.csv` with a column `crawled` of times.
"""

import argparse
import os
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import pandas as pd

import mediakin
from mediakin.collection import SHARD_OBJECTS, Collection, Survey
from mediakin.objects import MediaObject
from mediakin.result.columns import read_typed_columns, write_typed_columns
from mediakin.storage.store import Store


def round_trip(corpus: Path) -> None:
    os.chdir(corpus)
    frame = pd.read_json("objects.jsonl", lines=True, dtype={"id": str}).merge(
        pd.read_csv("metadata.csv", dtype={"id": str, "brand": "category"}, parse_dates=["crawled"])
    )
    from_manifest, from_frame = (
        mediakin.run(source, preset="fast") for source in ("objects.jsonl", frame)
    )
    same = np.array_equal(from_manifest.memberships, from_frame.memberships)
    print(f"{from_frame}; memberships equal to the manifest's: {same}")
    back = from_frame.to_pandas()
    for name in frame.columns.drop(["text", "images"]):
        print(f"{name}: {back[name].dtype}; equal: {back[name].equals(frame[name])}")


def scale(rows: int) -> None:
    """Ten columns with no stated type, as from a CSV file, which is the most work."""
    rng = np.random.default_rng(0)
    with tempfile.TemporaryDirectory() as scratch:
        collection, shards = Collection(Store(scratch)), []
        for start in range(0, rows, SHARD_OBJECTS):
            count = min(SHARD_OBJECTS, rows - start)
            cells = {f"price {at}": rng.lognormal(3, 1, count).round(2) for at in range(4)}
            cells |= {
                f"brand {at}": rng.integers(500, size=count).astype(str) + "x" for at in "abc"
            }
            cells["time"] = rng.integers(10**9, 2 * 10**9, count).astype("M8[s]")
            cells["day"] = rng.integers(20000, size=count).astype("M8[D]")
            cells["note"] = "order " + np.arange(start, start + count).astype(str)
            texts = zip(*(own.astype(str).tolist() for own in cells.values()), strict=True)
            members = [
                MediaObject("", "", fields=dict(zip(cells, it, strict=True))) for it in texts
            ]
            collection.write_shard(len(shards), members)
            shards.append({"objects": count})
        collection.write_survey(Survey(tuple(shards), "en", {}))
        slots = np.arange(rows)
        with timed(f"Typing and storing ten columns of {rows:,} objects"):
            write_typed_columns(collection, slots)
        with timed("Reading all as arrays"):
            columns = read_typed_columns(collection, slots).by_name
            arrays = {name: column.values for name, column in columns.items()}
        with timed("Filtering by a number and a date"):
            np.flatnonzero((arrays["price 0"] < 20) & (arrays["time"] > np.datetime64("2020")))
        print(*columns.values(), sep="\n")


@contextmanager
def timed(label: str) -> Iterator[None]:
    started, used = time.perf_counter(), time.process_time()
    yield
    print(f"{label}: {time.perf_counter() - started:.3f} s, {time.process_time() - used:.3f} s CPU")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--rows", type=int, default=1_000_000)
    arguments = parser.parse_args()
    round_trip(arguments.corpus)
    scale(arguments.rows)
