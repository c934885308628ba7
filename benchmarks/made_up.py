"""Collections of any size, made from the corpora, in which every object differs from the others."""

import json
import random
from collections import defaultdict
from collections.abc import Mapping
from functools import cache
from itertools import pairwise
from pathlib import Path

import numpy as np
from PIL import Image

from benchmarks.corpora import read_labels, read_rows
from mediakin.media.recording import open_recording
from mediakin.media.sound import read_samples
from tests.support.media import action_clip, image_bytes, sound_bytes

TOPICS = 10  # as many as corel1k and esc10 have classes
FEWEST_WORDS, MOST_WORDS = 8, 16


def write_collection(corpora: Path, folder: Path, count: int, every: Mapping[str, int]) -> Path:
    """Object n has a text on topic n mod TOPICS. `every` says how rare each other medium is."""
    rng, manifest = random.Random(0), folder / "objects.jsonl"
    makers = {"images": (picture, "jpg"), "audio": (sound, "wav"), "video": (clip, "mp4")}
    folder.mkdir(parents=True, exist_ok=True)
    with manifest.open("w", encoding="utf-8") as file:
        for number in range(count):
            topic = number % TOPICS
            row: dict[str, object] = {"id": number, "text": title(corpora, topic, rng)}
            for column in (it for it in every if number // TOPICS % every[it] == 0):
                make, suffix = makers[column]
                (folder / f"{number}.{suffix}").write_bytes(make(corpora, topic, rng))
                row[column] = [f"{number}.{suffix}"]
            print(json.dumps(row), file=file)
    return manifest


def title(corpora: Path, topic: int, rng: random.Random) -> str:
    """A Markov chain over the words of one of stackoverflow's classes."""
    following, words = _following(corpora, topic), [""]
    for _ in range(rng.randint(FEWEST_WORDS, MOST_WORDS)):
        words.append(rng.choice(following.get(words[-1]) or following[""]))
    return " ".join(words[1:])


def picture(corpora: Path, topic: int, rng: random.Random) -> bytes:
    return image_bytes(_crop(corpora, topic, rng), "JPEG")


def sound(corpora: Path, topic: int, rng: random.Random) -> bytes:
    """Two of esc10's sounds together."""
    files = rng.sample(_by_class(corpora / "esc10", "audio")[topic], 2)
    first, second = (_samples(path) for path in files)
    return sound_bytes((first + np.resize(np.roll(second, rng.randrange(10**5)), len(first))) / 2)


def clip(corpora: Path, topic: int, rng: random.Random) -> bytes:
    background = _crop(corpora, topic, rng).resize((160, 120))
    return action_clip(topic % 6, rng.randrange(10**9), background)


def _crop(corpora: Path, topic: int, rng: random.Random) -> Image.Image:
    with Image.open(rng.choice(_by_class(corpora / "corel1k", "images")[topic])) as photo:
        left, top, right, bottom = (rng.uniform(0, 0.3) * side for side in 2 * photo.size)
        return photo.convert("RGB").crop((left, top, photo.width - right, photo.height - bottom))


@cache
def _samples(path: Path) -> np.ndarray:
    with path.open("rb") as file, open_recording(file) as recording:
        return read_samples(recording, 0, 5)


@cache
def _following(corpora: Path, topic: int) -> dict[str, list[str]]:
    following = defaultdict(list)
    for text in _by_class(corpora / "stackoverflow", "text")[topic]:
        for word, after in pairwise(["", *text.split()]):
            following[word].append(after)
    return following


@cache
def _by_class(corpus: Path, column: str) -> list[list]:
    labels, classes = read_labels(corpus), defaultdict(list)
    for row in read_rows(corpus):
        value = row[column] if column == "text" else Path(row[column][0])
        classes[labels[row["id"]]].append(value)
    return [classes[label] for label in sorted(classes)]
