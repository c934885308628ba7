"""Labelled features for judging the method alone: the corpora, and harder collections from them."""

import hashlib
import json
import random
import re
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from PIL import Image
from sklearn.metrics import adjusted_rand_score
from sklearn.metrics.cluster import contingency_matrix

import mediakin
from benchmarks.corpora import read_labels, read_rows
from mediakin.methods.base import Channel
from mediakin.methods.consensus import CONSENSUS
from mediakin.options import Options
from mediakin.result.model import Model, channels
from tests.support.media import action_clip

RECIPES = Path(__file__).with_name("recipes.txt")


@dataclass(frozen=True)
class Labelled:
    channels: list[Channel]
    truth: np.ndarray

    @property
    def k(self) -> int:
        return len(set(self.truth))

    def rows(self, rows: np.ndarray) -> "Labelled":
        taken = [replace(channel, features=channel.features[rows]) for channel in self.channels]
        present = [channel for channel in taken if not np.isnan(channel.features[:, 0]).all()]
        return Labelled(present, self.truth[rows])

    def fit(self, k: int | None = None, seed: int = 0):
        """The partition and the points."""
        options = Options(k=k, seed=seed)
        space = CONSENSUS.fit_space(self.channels, (), options)
        points = CONSENSUS.points(space, self.channels)
        remoteness = CONSENSUS.remoteness(space, self.channels)
        return CONSENSUS.fit_partition(points, options, remoteness), points

    def labels(self, k: int | None = None, seed: int = 0) -> np.ndarray:
        partition, points = self.fit(k, seed)
        return partition.labels(points)

    def ari(self, k: int | None = None, seed: int = 0) -> float:
        return adjusted_rand_score(self.truth, self.labels(k, seed))


def encoded(source: Path, labels: dict[str, object]) -> Labelled:
    with tempfile.TemporaryDirectory() as scratch:
        result = mediakin.run(source, Path(scratch, "result"), preset="fast")
        media = Model(result.collection).mapping().media
        found = channels(result.collection, media, result.slots, Options())
        truth = np.unique([labels[object_id] for object_id in result.ids], return_inverse=True)[1]
        return Labelled(found, truth)


def corpus(corpora: Path, name: str) -> Labelled:
    return encoded(corpora / name, read_labels(corpora / name))


def of_rows(rows: list[dict], truth: list) -> Labelled:
    with tempfile.TemporaryDirectory() as scratch:
        manifest = Path(scratch, "objects.jsonl")
        lines = (json.dumps(row | {"id": str(at)}) for at, row in enumerate(rows))
        manifest.write_text("\n".join(lines), encoding="utf-8")
        return encoded(manifest, {str(at): label for at, label in enumerate(truth)})


def reshaped(whole: Labelled, seed: int = 0) -> Iterator[tuple[str, Labelled]]:
    """A corpus with few classes, with few objects, and with sizes that fall as 1 / rank."""
    rng, truth, k = np.random.default_rng(seed), whole.truth, whole.k
    if len(truth) < 500:
        return
    for count in (2, 3, min(k // 2, 20)):
        rows = np.flatnonzero(np.isin(truth, rng.permutation(k)[: max(count, 2)]))
        if len(rows) >= 40:
            yield "few classes", whole.rows(rng.permutation(rows)[:2000])
    yield "tiny", whole.rows(rng.permutation(len(truth))[: max(100, 8 * k)])
    odds = 1 / (1 + rng.permutation(k) * 8 / k)
    yield "uneven", whole.rows(np.flatnonzero(rng.random(len(truth)) < odds[truth]))


def lopsided(reuters: Labelled, large: int, seed: int) -> Labelled:
    """1,800 stories of the topic with that rank in size, and 50 of each of four others."""
    rng, ranked = np.random.default_rng(seed), np.argsort(-np.bincount(reuters.truth))
    small = rng.permutation(np.delete(np.arange(len(ranked)), large))[:4]
    counts = {large: 1800} | dict.fromkeys(small.tolist(), 50)
    stories = [
        rng.permutation(np.flatnonzero(reuters.truth == ranked[rank]))[:count]
        for rank, count in counts.items()
    ]
    return reuters.rows(np.concatenate(stories))


def topics_held(collection: Labelled, labels: np.ndarray) -> int:
    """How many of its small topics have a cluster that holds most of them and is mostly them."""
    table = contingency_matrix(collection.truth, labels)
    small = table.sum(axis=1) < table.sum(axis=1).max()
    held = (2 * table > table.sum(axis=0)) & (2 * table > table.sum(axis=1, keepdims=True))
    return int(held[small].sum())


def many_groups(groups: int = 300, size: int = 15, noise: float = 1.0) -> Labelled:
    rng, truth = np.random.default_rng(0), np.repeat(np.arange(groups), size)
    features = rng.normal(size=(groups, 384))[truth] + noise * rng.normal(size=(len(truth), 384))
    return Labelled([Channel(features.astype(np.float32))], truth)


def recipes_among_news(corpora: Path) -> Labelled:
    stories = (row["text"].split() for row in read_rows(corpora / "reuters8"))
    snippets = {
        " ".join(words[at : at + 25]) for words in stories for at in range(0, len(words) - 24, 25)
    }
    news = random.Random(0).sample(sorted(snippets), 20_000)
    recipes = RECIPES.read_text(encoding="utf-8").splitlines()
    return of_rows(
        [{"text": text} for text in news + recipes], [0] * len(news) + [1] * len(recipes)
    )


def partly_missing(whole: Labelled) -> Labelled:
    """A quarter of the objects lose their first medium, and another quarter their second."""
    first, second = (channel.features.copy() for channel in whole.channels)
    first[0::4], second[1::4] = np.nan, np.nan
    kept = [replace(it, features=x) for it, x in zip(whole.channels, (first, second), strict=True)]
    return Labelled(kept, whole.truth)


def with_crowd(whole: Labelled) -> Labelled:
    """As many near-copies of one object as there are objects."""
    count = len(whole.truth)
    crowded = whole.rows(np.append(np.arange(count), [0] * count))
    for features in (channel.features[count:] for channel in crowded.channels):
        features += 0.001 * np.random.default_rng(0).standard_normal(features.shape, np.float32)
    return crowded


def random_words(corpora: Path, length: int) -> Labelled:
    news = " ".join(row["text"] for row in read_rows(corpora / "agnews"))
    words, rng = sorted(set(re.findall("[a-z]{3,}", news.lower()))), random.Random(0)
    return of_rows(
        [{"text": " ".join(rng.choices(words, k=length))} for _ in range(1000)], [0] * 1000
    )


def junk_texts(rng: random.Random) -> dict[str, str]:
    """What programs write beside a picture."""
    digest = hashlib.md5(rng.randbytes(8)).hexdigest()
    taken = f"20{rng.randint(10, 25)}-{rng.randint(1, 12):02}-{rng.randint(1, 28):02}"
    camera = rng.choice(["Canon EOS 80D", "NIKON D750", "Apple iPhone 12", "SONY ILCE-7M3"])
    iso = rng.choice([100, 400])
    boxes = (
        " ".join([str(rng.randrange(5)), *(f"{rng.random():.6f}" for _ in range(4))])
        for _ in range(rng.randint(1, 4))
    )
    return {
        "checksum": f"{digest}  IMG_{rng.randrange(10_000):04}.jpg",
        "YAML": f"TakenAt: {taken}\nUID: {digest[:16]}\nCamera: {camera}\nISO: {iso}",
        "boxes": "\n".join(boxes),
    }


def with_junk(corpora: Path, name: str) -> Iterator[tuple[str, Labelled]]:
    rows, labels, rng = read_rows(corpora / name), read_labels(corpora / name), random.Random(0)
    junk = [junk_texts(rng) for _ in rows]
    for kind in junk[0]:
        beside = [
            {"images": row["images"], "text": texts[kind]}
            for row, texts in zip(rows, junk, strict=True)
        ]
        yield kind, of_rows(beside, [labels[row["id"]] for row in rows])


def actions(scene: Path) -> Labelled:
    """48 clips of a ball that moves in one of six ways before a photo, each framed differently."""
    rng = np.random.default_rng(0)
    with tempfile.TemporaryDirectory() as scratch, Image.open(scene) as photo:
        rows = []
        for number in range(48):
            corner = rng.uniform(0, 0.25, 2)
            box = np.tile(photo.size, 2) * np.append(corner, corner + 0.75)
            clip = action_clip(number % 6, number, photo.resize((160, 120), box=tuple(box)))
            (path := Path(scratch, f"{number}.mp4")).write_bytes(clip)
            rows.append({"video": [str(path)]})
        return of_rows(rows, [number % 6 for number in range(len(rows))])
