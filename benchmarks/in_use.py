"""What it costs to keep a result in use: a warm prediction, and a sync with one changed file."""

import argparse
import io
import statistics
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import mediakin
from benchmarks.services import verdict
from mediakin.encoders import catalogue
from tests.support.collections import picture, topic_rows, write_manifest
from tests.support.gateway import Gateway

MOST_MILLISECONDS = 15
TEXT = "The comet orbits a bright star, seen by the telescope."


def milliseconds(action: Callable[[], object]) -> float:
    started = time.perf_counter()
    action()
    return 1000 * (time.perf_counter() - started)


def prediction(folder: Path, repeats: int) -> bool:
    """Requests and bare encodings take turns, so that both meet the same machine."""
    picture("astronomy", 99).save(photo := io.BytesIO(), "JPEG")
    with Gateway(folder) as gateway:
        rows = topic_rows(gateway.inputs, per_topic=16)
        table = write_manifest(gateway.inputs / "listings.jsonl", rows)
        job = gateway.client.wait(gateway.client.submit(table, k=3, preset="fast").id).id
        for edit in (
            {"kind": "rename", "cluster": 0, "name": "A"},
            {"kind": "split", "cluster": 1},
        ):
            gateway.post(f"/api/jobs/{job}/edits", json=edit).raise_for_status()
        media = gateway.client.info(job).media
        row = f'{{"objects": [{{"text": "{TEXT}", "image": "a.jpg"}}]}}'
        form = {"job": (None, row), "files": ("a.jpg", photo.getvalue())}
        words, picture_ = {"text": TEXT.encode()}, {"image": photo.getvalue()}
        listings = {
            "text": ({"json": {"objects": [{"text": TEXT}]}}, words),
            "text and a photo": ({"files": form}, words | picture_),
        }
        met = True
        for name, (request, contents) in listings.items():

            def ask(request: dict = request) -> None:
                gateway.post(f"/api/jobs/{job}/predict", **request).raise_for_status()

            def encode(contents: dict = contents) -> None:
                for medium, content in contents.items():
                    catalogue.load(media[medium].encoder).encode(io.BytesIO(content))

            pairs = [(milliseconds(ask), milliseconds(encode)) for _ in range(repeats + 5)][5:]
            whole, encoding = map(statistics.median, zip(*pairs, strict=True))
            print(f"A listing with {name}: {whole:.1f} ms, of which encoding is {encoding:.1f} ms")
            extra = whole - encoding
            met &= verdict("ms beyond encoding", extra, extra < MOST_MILLISECONDS, "under 15")
        calls = [
            milliseconds(lambda: gateway.client.predict(job, {"text": TEXT}))
            for _ in range(repeats + 5)
        ]
        print(f"A dict with text through Client.predict: {statistics.median(calls[5:]):.1f} ms")
    return met


def sync(folder: Path, count: int) -> bool:
    """With no cache, so that only the result itself can spare an encoding."""
    notes, rows = folder / "notes", topic_rows(per_topic=16)
    notes.mkdir()
    for number in range(count):
        words = rows[number % len(rows)]["text"].split()
        (notes / f"{number:05}.txt").write_text(f"{words[1]} {words[2]} {number}")
    run = milliseconds(lambda: mediakin.run(notes, folder / "out", cache=False))
    (notes / "00007.txt").write_text(TEXT)
    synced = milliseconds(lambda: mediakin.add(folder / "out", notes, sync=True, cache=False))
    result = mediakin.load(folder / "out")
    encoded, report = result.info.items_encoded, result.history[-1].description
    removal = milliseconds(lambda: result.remove("00008"))
    print(f"{count:,} files: run {run / 1000:.1f} s, sync {synced / 1000:.1f} s ({report})")
    print(f"Removing one: {removal / 1000:.1f} s")
    return verdict("files encoded by the sync", encoded, encoded == 1, "1")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=["predict", "sync"], help="predict, sync")
    parser.add_argument("--files", type=int, default=10_000)
    parser.add_argument("--repeats", type=int, default=200)
    arguments = parser.parse_args()
    met = True
    with tempfile.TemporaryDirectory() as folder:
        if "predict" in arguments.parts:
            met &= prediction(Path(folder), arguments.repeats)
        if "sync" in arguments.parts:
            met &= sync(Path(folder), arguments.files)
    sys.exit(not met)


if __name__ == "__main__":
    main()
