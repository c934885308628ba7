"""What one object costs to add to a small and to a large result, and to remove.

python -m benchmarks.adding CORPORA FOLDER
"""

import json
import os
import shutil
import statistics
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

from PIL import Image

import mediakin
from benchmarks.corpora import argument_parser
from benchmarks.made_up import write_collection
from benchmarks.measure import measure
from benchmarks.speed import MEDIAKIN

TEXT = "A red kettle, a teapot and two cups"
Action = Callable[[Path], object]


def main() -> None:
    parser = argument_parser(__doc__)
    parser.add_argument("folder", type=Path, help="for the results, which later runs use again")
    parser.add_argument("--objects", type=int, nargs="+", default=[2000, 50_000])
    parser.add_argument("--repeats", type=int, default=3, help="the median is shown")
    given = parser.parse_args()
    folder = given.folder.absolute()
    results = [made(given.corpora, folder / str(count), count) for count in given.objects]

    print("| Seconds |", " | ".join(f"{count:,} objects" for count in given.objects), "|")
    print("|---" * (1 + len(results)) + "|")
    for name, action in actions(folder).items():
        medians = (median_seconds(action, result, given.repeats) for result in results)
        print(f"| {name} |", " | ".join(f"{it:.2f}" for it in medians), "|")


def made(corpora: Path, folder: Path, count: int) -> Path:
    if not (folder / "result" / "run.json").exists():
        manifest = write_collection(corpora, folder, count, {"images": 25})
        mediakin.run(manifest, folder / "result", preset="fast", cache=False)
        # Passing 50,000 parts trains the search index, once. That is not what is measured.
        mediakin.add(folder / "result", ["The first addition"], cache=False)
    return folder / "result"


def actions(folder: Path) -> dict[str, Action]:
    def command(name: str, *arguments: object) -> Action:
        return lambda result: measure([MEDIAKIN, name, result, *arguments])

    Image.linear_gradient("L").save(folder / "new.jpg")
    rows = {"a text": {"text": TEXT}, "a text with a picture": {"text": TEXT, "image": "new.jpg"}}
    found: dict[str, Action] = {}
    for name, row in rows.items():
        (source := folder / f"{name}.jsonl").write_text(json.dumps({"id": "new", **row}))
        found[f"`mediakin add`, {name}"] = command("add", source, "--no-cache")
        found[f"`mediakin.add`, {name}"] = partial(mediakin.add, sources=source, cache=False)
    return found | {
        "`mediakin remove`": command("remove", "17"),
        "`result.rename`": lambda result: mediakin.load(result).rename(0, "Kettles"),
        "`mediakin search`": command("search", "--text", TEXT),
    }


def median_seconds(action: Action, result: Path, repeats: int) -> float:
    """Each time on a new copy. Hard links make one, since no file of a result changes in place."""
    copy, seconds = result.with_name("copy"), []
    for _ in range(repeats):
        shutil.rmtree(copy, ignore_errors=True)
        shutil.copytree(result, copy, copy_function=os.link)
        started = time.perf_counter()
        action(copy)
        seconds.append(time.perf_counter() - started)
    return statistics.median(seconds)


if __name__ == "__main__":
    main()
