"""Recall and precision of copies that are planted in real corpora, and the cost as they grow."""

import io
import json
import random
import subprocess
import tempfile
import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import closing
from itertools import cycle, islice
from pathlib import Path

import numpy as np
from PIL import Image

import mediakin
from benchmarks.alterations import ALTERATIONS
from benchmarks.corpora import argument_parser, read_rows
from mediakin.media.previews import thumbnail
from mediakin.numeric.neighbours import connected
from mediakin_services.mapper.copies.contents import DistinctContents
from mediakin_services.mapper.copies.pictures import match_pictures
from mediakin_services.mapper.copies.texts import match_texts, normalised
from mediakin_services.mapper.copies.vectors import VectorMatcher

CHOSEN_ON = {
    "image": ("flipkart", "openclipart", "corel1k", "rvl-cdip5"),
    "text": ("flipkart", "reuters8", "banking77", "cn-news"),
    "audio": ("esc10", "fsdd"),
    "video": ("video-genres",),
}
HELD_OUT = {
    "image": ("caltech101", "labelme8", "tuxpaint", "movies", "cn-news"),
    "text": ("agnews", "stackoverflow", "sib200", "movies"),
    "audio": ("barista", "spoken-news", "tuxpaint"),
    "video": ("kinetics20",),
}
COLUMNS = {"text": "text", "image": "images", "audio": "audio", "video": "video"}
COPIED = 4  # one original in so many gets a copy
HASH_DISTANCE = 10  # of 64 bits


def main() -> None:
    parser = argument_parser(__doc__)
    parser.add_argument("--objects", type=int, default=1000, help="at most, of each corpus")
    parser.add_argument("--media", nargs="*", default=list(COLUMNS))
    parser.add_argument("--preset", default="fast")
    parser.add_argument("--unplanted", type=Path, help="write the other pairs found, to look at")
    parser.add_argument("--scale", type=int, default=100_000, help="the larger size; 0 for none")
    arguments = parser.parse_args()
    unplanted = []
    for medium in arguments.media:
        for name, corpora in (("chosen on", CHOSEN_ON), ("held out", HELD_OUT)):
            totals = defaultdict(Score)
            for corpus in corpora[medium]:
                contents = read_contents(arguments.corpora / corpus, medium)[: arguments.objects]
                for finder, score in scores(contents, medium, arguments):
                    print(f"{medium}, {corpus}, {finder}: {score}", flush=True)
                    totals[finder].add(score)
                    if finder == "mediakin":
                        unplanted += [(medium, corpus, *pair) for pair in score.unplanted]
            for finder, total in totals.items():
                print(f"== {medium}, {name}, {finder}: {total}")
                for alteration, hits in total.hits.items():
                    print(f"     {alteration}: {np.mean(hits):.3f}")
    if arguments.unplanted:
        arguments.unplanted.write_text(json.dumps(unplanted, indent=1), encoding="utf-8")
    if arguments.scale:
        print_costs(arguments.corpora, arguments.scale)


class Score:
    def __init__(self) -> None:
        self.hits: dict[str, list[bool]] = defaultdict(list)  # by alteration
        self.right = 0
        self.unplanted: list[tuple[str, str]] = []  # some are real copies that the corpus holds

    def add(self, other: "Score") -> None:
        for alteration, hits in other.hits.items():
            self.hits[alteration] += hits
        self.right += other.right
        self.unplanted += other.unplanted

    def __str__(self) -> str:
        hits, found = np.concatenate([*self.hits.values()]), self.right + len(self.unplanted)
        return (
            f"recall {hits.mean():.3f} of {len(hits)}, precision at least "
            f"{self.right / max(found, 1):.3f} ({len(self.unplanted)} unplanted of {found})"
        )


def read_contents(corpus: Path, medium: str) -> list[str | Path]:
    """Texts or files, without exact repeats, which anything finds."""
    distinct = {}
    for row in read_rows(corpus):
        if (value := row.get(COLUMNS[medium])) and medium == "text":
            distinct.setdefault(normalised(value), value)
        elif value:
            distinct.setdefault(Path(value[0]).read_bytes(), Path(value[0]))
    return list(distinct.values())


def scores(originals: list, medium: str, arguments) -> Iterator[tuple[str, Score]]:
    kinds = list(islice(cycle(ALTERATIONS[medium]), len(originals) // COPIED))
    with tempfile.TemporaryDirectory() as scratch:
        contents = list(originals)
        for at, kind in enumerate(kinds):
            copy = ALTERATIONS[medium][kind](originals[at])
            if medium != "text":
                suffix, content = copy
                (copy := Path(scratch, f"{at}.{suffix}")).write_bytes(content)
            contents.append(copy)
        found = {"mediakin": by_mediakin(contents, medium, Path(scratch), arguments.preset)}
        if medium == "image" and arguments.peer_python:
            found["pHash"] = by_hash(contents, Path(scratch), arguments.peer_python)
    sources = np.append(np.arange(len(originals)), np.arange(len(kinds)))
    for finder, copied in found.items():
        score, rows = Score(), np.arange(len(contents))
        groups = connected(len(rows), rows, copied)
        for at, kind in enumerate(kinds):
            score.hits[kind].append(groups[len(originals) + at] == groups[at])
        for row in rows[copied != rows]:
            ours, theirs = sources[row], sources[copied[row]]
            if ours == theirs:
                score.right += 1
            else:
                score.unplanted.append((str(originals[ours]), str(originals[theirs])))
        yield finder, score


def by_mediakin(contents: list, medium: str, folder: Path, preset: str) -> np.ndarray:
    """The row that each copies, or its own."""
    with (folder / "objects.jsonl").open("w", encoding="utf-8") as manifest:
        for row, content in enumerate(contents):
            value = content if medium == "text" else [str(content)]
            print(json.dumps({"id": str(row), COLUMNS[medium]: value}), file=manifest)
    result = mediakin.run(folder / "objects.jsonl", folder / "result", preset=preset, k=2)
    copied = np.arange(len(contents))
    for copy in result.copies:
        if copy.medium == medium:
            copied[int(copy.id)] = int(copy.copy_of)
    return copied


def by_hash(files: list[Path], folder: Path, python: Path) -> np.ndarray:
    (folder / "files.json").write_text(json.dumps([*map(str, files)]), encoding="utf-8")
    command = [python, Path(__file__).parent / "peers/phash.py", folder / "files.json"]
    printed = json.loads(subprocess.run(command, capture_output=True, check=True).stdout)
    hashes = np.array([int(digits, 16) for digits in printed], np.uint64)
    distances = np.where(np.tri(len(files), k=-1), np.bitwise_count(hashes[:, None] ^ hashes), 65)
    near = distances.min(axis=1) <= HASH_DISTANCE
    return np.where(near, distances.argmin(axis=1), np.arange(len(files)))


def print_costs(corpora: Path, large: int) -> None:
    """A tenth of each collection is a crowd of one item's copies, and a twentieth other copies."""
    print("\n| | Objects | Processor µs each | Recall |\n|---|---|---|---|")
    for name, timed in (
        ("Texts", time_texts),
        ("Pictures", time_pictures),
        ("Vectors", time_vectors),
    ):
        for count in (large // 10, large):
            own = count - count // 10 - count // 20
            sources = np.concatenate([range(own), [own - 1] * (count // 10), range(count // 20)])
            matches, seconds = timed(corpora, own, sources[own:].tolist())
            recall = np.mean((matches.groups == matches.groups[sources])[-(count // 20) :])
            print(
                f"| {name} | {count:,} | {1e6 * seconds / count:.0f} | {recall:.3f} |", flush=True
            )


def time_texts(corpora: Path, own: int, copied: list[int]):
    """Each joins three pieces of different news items."""
    rng, news = random.Random(0), read_contents(corpora / "agnews", "text")
    texts = [
        " ".join(it[rng.randrange(60) :][:80] for it in rng.sample(news, 3)) for _ in range(own)
    ]
    for at, (source, alter) in enumerate(zip(copied, cycle(ALTERATIONS["text"].values()))):
        texts.append(alter(f"{texts[source]} {at}"))
    return timed_match(match_texts, map(normalised, texts))


def time_pictures(corpora: Path, own: int, copied: list[int]):
    """Each is a part of one photo, blended with a part of another."""
    photos = [Image.open(it).convert("RGB") for it in read_contents(corpora / "corel1k", "image")]

    def picture(seed: int) -> Image.Image:
        rng, parts = random.Random(seed), []
        for photo in rng.sample(photos, 2):
            left, top = (rng.randrange(side - 96) for side in photo.size)
            parts.append(photo.crop((left, top, left + 96, top + 96)))
        return Image.blend(*parts, 0.5)

    def thumbnails() -> Iterator[bytes]:
        yield from (thumbnail(picture(seed)) for seed in range(own))
        with tempfile.TemporaryDirectory() as scratch:
            for source, alter in zip(copied, cycle(ALTERATIONS["image"].values())):
                picture(source).save(path := Path(scratch, "original.bmp"))
                yield thumbnail(Image.open(io.BytesIO(alter(path)[1])))

    return timed_match(match_pictures, thumbnails())


def time_vectors(_: Path, own: int, copied: list[int]):
    rng = np.random.default_rng(0)
    vectors = rng.standard_normal((own, 384), np.float32)
    noise = 0.1 * rng.standard_normal((len(copied), 384), np.float32)
    vectors = np.concatenate([vectors, vectors[copied] + noise])
    started = time.process_time()
    return VectorMatcher(vectors, standardise=False).matches(), time.process_time() - started


def timed_match(match, contents):
    with closing(DistinctContents()) as stored:
        for row, content in enumerate(contents):
            stored.add(row, str(row), content)
        started = time.process_time()
        return match(stored), time.process_time() - started


if __name__ == "__main__":
    main()
