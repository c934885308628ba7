"""Search quality on objects that were left out of the fit, and its speed."""

import statistics
import tempfile
import time
from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np

import mediakin
from benchmarks.corpora import argument_parser, read_labels, read_rows
from benchmarks.search_scale import scale
from benchmarks.search_split import Split
from mediakin.result.placement import read_points
from mediakin.search.query import LEVELS
from tests.support.collections import write_manifest
from tests.support.gateway import Gateway

CORPORA = ("flipkart", "openclipart", "tuxpaint")
# Pictures with no text, and the mean average precision that their classes' names should reach.
WORDLESS = {"corel1k": 0.88, "caltech101": 0.92}
# Each corpus, with the n of "every n-th object keeps its text".
MIXTURES = {
    "openclipart, one in 50 with its text": {"openclipart": 50},
    "openclipart, one in 2": {"openclipart": 2},
    "flipkart, one in 20": {"flipkart": 20},
    "corel1k beside flipkart": {"corel1k": 1, "flipkart": 1},
    "corel1k beside agnews": {"corel1k": 1, "agnews": 1},
}
ANIMALS = {"birds", "fish", "insects", "mammals"}


def show(title: str, values: Sequence[float]) -> float:
    print(f"{title:<44}", *(f"{value:.3f}" for value in values), f" mean {np.mean(values):.3f}")
    return float(np.mean(values))


def across(splits: list[Split]) -> bool:
    def text_to_image(split: Split, name: str) -> float:
        text = split.texts[name.partition(":")[2]]
        return split.precision(split.ranking("image", text=text), [name])

    def image_to_text(split: Split, name: str) -> float:
        return split.precision(split.ranking("text", like=name), [name])

    means = [
        show(title, [np.nanmean([score(s, name) for name in s.left_out[medium]]) for s in splits])
        for title, medium, score in (
            ("text to image", "text", text_to_image),
            ("image to text", "image", image_to_text),
        )
    ]
    print(f"mean average precision {np.mean(means):.3f}")
    return np.mean(means) >= 0.66


def classes(corpora: Path, work: Path, preset: str) -> bool:
    """Each class's name is a query. A picture that is not returned counts as never found."""
    reached = []
    for name, goal in WORDLESS.items():
        labels = read_labels(corpora / name)
        result = mediakin.run(corpora / name, work / f"{name}-{preset}", preset=preset)
        precision = _by_class_names(result, labels, set(labels.values()))
        print(f"{name}: mean average precision {precision:.3f}")
        reached.append(precision >= goal)
    return all(reached)


def mixed(corpora: Path, work: Path, preset: str) -> bool:
    """Class names again, where only some pictures have a text, or other objects have."""
    reached = []
    for number, (title, parts) in enumerate(MIXTURES.items()):
        rows, labels, wanted = [], {}, []
        for name, every in parts.items():
            own = read_labels(corpora / name)
            wanted.append(set(own.values()))
            for place, row in enumerate(read_rows(corpora / name)):
                labels[f"{name}:{row['id']}"] = own[row["id"]]
                rows.append(row | {"id": f"{name}:{row['id']}"})
                if place % every:
                    rows[-1].pop("text", None)
        manifest = write_manifest(work / f"mixed-{number}.jsonl", rows)
        result = mediakin.run(manifest, work / f"mixed-{number}-{preset}", preset=preset)
        precisions = [_by_class_names(result, labels, classes) for classes in wanted]
        print(f"{title:<44}", *(f"{precision:.3f}" for precision in precisions))
        reached.append(min(precisions) >= 0.5)
    return all(reached)


def _by_class_names(result: mediakin.Result, labels: dict[str, str], classes: set[str]) -> float:
    precisions, sizes = [], Counter(labels.values())
    for label in sorted(classes):
        hits = result.search(label.replace("_", " ").lower(), n=len(labels))
        ranks = np.flatnonzero([labels[hit.id] == label for hit in hits]) + 1
        precisions.append((np.arange(1, len(ranks) + 1) / ranks).sum() / sizes[label])
    return float(np.mean(precisions))


def sound(splits: list[Split]) -> bool:
    split = splits[CORPORA.index("tuxpaint")]
    sounds = [name for name in split.left_out["audio"] if split.label(name) in ANIMALS]
    share = np.mean(
        [
            split.label(found) in ANIMALS
            for name in sounds
            for found in split.ranking("image", like=name)[:10]
        ]
    )
    chance = np.mean([split.label(name) in ANIMALS for name in split.left_out["image"]])
    print(f"{len(sounds)} animal sounds: {share:.2f} of the first ten pictures are animals")
    print(f"(of all left-out pictures, {chance:.2f})")
    return share > 2 * chance


def examples(splits: list[Split]) -> bool:
    queries = ["text", "text text", "text text text", "image", "image image", "image image image"]
    means = {
        query: show(query, [split.by_examples(query.split()) for split in splits])
        for query in [*queries, "text image", "text image image"]
    }
    for level in LEVELS[1:]:
        show(
            f"text image image, {level}",
            [s.by_examples(["text", "image", "image"], level=level) for s in splits],
        )
    return all(means[f"{medium} {medium}"] > means[medium] for medium in ("text", "image"))


def network(splits: list[Split], with_lists: list[Split]) -> bool:
    def pictures(split: Split) -> np.ndarray:
        features = split.result.features("image")
        return features - np.nanmean(features, axis=0)

    gains = []
    for medium, title, vectors in (
        ("image", "the encoder's vectors", pictures),
        ("text", "the mapper's space", lambda split: read_points(split.result.collection)),
    ):
        alone = show(f"{medium}: {title}", [s.by_cosine(vectors(s), medium) for s in splits])
        gains.append(show(f"{medium}: network", [s.by_examples([medium]) for s in splits]) - alone)
        show(f"{medium}: network, ranked lists", [s.by_examples([medium]) for s in with_lists])
    show("text: network, then feedback", [_after_feedback(split) for split in splits])
    return min(gains) > 0


def _after_feedback(split: Split) -> float:
    """A user saves the first three right hits among the fitted objects, and asks again."""
    for first, *_ in split.trios():
        hits = split.result.search(like=f"text:{first}", only="image", n=50)
        right = [h.id for h in hits if ":" not in h.id and split.label(h.id) == split.label(first)]
        if right:
            split.result.give_feedback(like=f"text:{first}", saved=right[:3])
    try:
        return split.by_examples(["text"])
    finally:
        (split.result.store / "user").clear()


def gateway(corpus: Path, texts: Iterable[str], work: Path, preset: str) -> bool:
    env = {"MEDIAKIN_INPUT_ROOT": str(corpus.absolute().parent)}
    with Gateway(Path(tempfile.mkdtemp(dir=work)), env) as server:
        job = server.client.wait(server.client.submit(f"server:{corpus.name}", preset=preset).id)
        searcher, seconds = server.client.searcher(job.id), []
        for text in texts:
            started = time.perf_counter()
            searcher.search(text)
            seconds.append(time.perf_counter() - started)
    first, *warm = seconds
    median, p95 = statistics.median(warm), np.percentile(warm, 95)
    print(f"first query {first:.2f} s, then median {median * 1000:.0f} ms, p95 {p95 * 1000:.0f} ms")
    return p95 < 0.1


def main() -> None:
    parts = {
        "across": lambda: across(splits()),
        "classes": lambda: classes(arguments.corpora, work, arguments.preset),
        "mixed": lambda: mixed(arguments.corpora, work, arguments.preset),
        "sound": lambda: sound(splits()),
        "examples": lambda: examples(splits()),
        "network": lambda: network(splits(), splits(with_lists=True)),
        "gateway": lambda: gateway(
            arguments.corpora / CORPORA[-1],
            list(splits()[-1].texts.values())[:200],
            work,
            arguments.preset,
        ),
        "scale": lambda: scale([split.result for split in splits()], work, arguments.items),
    }
    parser = argument_parser(__doc__)
    parser.add_argument("--parts", nargs="+", choices=parts, default=list(parts))
    parser.add_argument("--preset", default="default")
    parser.add_argument("--items", type=int, default=1_000_000, help="for the part `scale`")
    parser.add_argument("--work", type=Path, help="a folder that keeps the results between calls")
    arguments = parser.parse_args()

    def splits(with_lists: bool = False) -> list[Split]:
        folders = (arguments.corpora / name for name in CORPORA)
        return [Split(folder, work, arguments.preset, with_lists) for folder in folders]

    with tempfile.TemporaryDirectory() as scratch:
        work = (arguments.work or Path(scratch)).absolute()
        work.mkdir(exist_ok=True)
        missed = []
        for name in arguments.parts:
            print(f"\n{name}", flush=True)
            if not parts[name]():
                missed.append(name)
    if missed:
        raise SystemExit(f"Missed: {', '.join(missed)}")


if __name__ == "__main__":
    main()
