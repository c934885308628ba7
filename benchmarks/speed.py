"""Whole-process time and memory of `mediakin run`, beside BERTopic. Run it on an idle machine."""

import json
import os
import shutil
import statistics
import sysconfig
import tempfile
from pathlib import Path

from benchmarks.corpora import argument_parser, read_rows
from benchmarks.measure import Usage, measure
from tests.support.collections import write_manifest

MEDIAKIN = shutil.which("mediakin", path=sysconfig.get_path("scripts"))


def main() -> None:
    parser = argument_parser(__doc__)
    parser.add_argument("--corpus", default="flipkart")
    parser.add_argument("--repeats", type=int, default=3, help="of mediakin; the median is shown")
    parser.add_argument("--best", action="store_true", help="also time --preset best, once")
    arguments = parser.parse_args()
    corpus = (arguments.corpora / arguments.corpus).resolve()

    with tempfile.TemporaryDirectory() as scratch:
        ten = write_manifest(Path(scratch, "ten.jsonl"), read_rows(corpus)[:10])

        def run(source: Path, *options: str) -> list[object]:
            return [MEDIAKIN, "run", source, "--out", Path(scratch, "result"), *options]

        # Like the peer, mediakin is timed with its models at hand.
        measure(run(corpus))
        cold = median(run(corpus, "--no-cache"), arguments.repeats)
        rows = {"mediakin, cold feature cache": cold}
        measure(run(ten, "--preset", "fast", "--no-cache"))
        fast = run(corpus, "--preset", "fast", "--no-cache")
        rows["mediakin --preset fast"] = median(fast, arguments.repeats)
        rows["mediakin again with another k"] = median(run(corpus, "-k", "12"), arguments.repeats)
        encoded = json.loads(Path(scratch, "result", "run.json").read_bytes())["items_encoded"]
        search = [MEDIAKIN, "search", Path(scratch, "result"), "--text", "a red kettle"]
        measure(search)
        rows["mediakin, a first search"] = median(search, arguments.repeats)
        rows["mediakin, ten objects"] = median(run(ten, "--no-cache"), arguments.repeats)
        rows["mediakin --help"] = median([MEDIAKIN, "--help"], arguments.repeats)
        if arguments.best:
            measure(run(ten, "--preset", "best", "--no-cache"))
            rows["mediakin --preset best"] = measure(run(corpus, "--preset", "best", "--no-cache"))
        if arguments.peer_python:
            peer = [arguments.peer_python, corpus.parents[1] / "tools" / "peer_bertopic.py"]
            measure([arguments.peer_python, Path(__file__).parent / "peers" / "download.py"])
            offline = os.environ | {"HF_HUB_OFFLINE": "1"}
            rows["BERTopic"] = measure([*peer, corpus, Path(scratch, "peer.csv")], offline)

    print(f"| {corpus.name} | Seconds | Peak MB | Times as fast as BERTopic |\n|---|---|---|---|")
    for name, usage in rows.items():
        ratio = f"{rows['BERTopic'].seconds / usage.seconds:.1f}" if "BERTopic" in rows else ""
        print(f"| {name} | {usage.seconds:.2f} | {usage.peak_megabytes:,.0f} | {ratio} |")
    print(f"\nItems encoded again for another k: {encoded}")


def median(command: list[object], repeats: int) -> Usage:
    runs = [measure(command) for _ in range(repeats)]
    seconds = statistics.median(usage.seconds for usage in runs)
    return Usage(seconds, max(usage.peak_megabytes for usage in runs), "")


if __name__ == "__main__":
    main()
