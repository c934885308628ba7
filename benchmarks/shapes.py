"""The method alone, on collections of awkward shapes. The features are those of `--preset fast`."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from itertools import combinations
from pathlib import Path

import numpy as np
from sklearn.metrics import adjusted_rand_score

from benchmarks import labelled
from benchmarks.corpora import CHOSEN_ON, SET_ASIDE, argument_parser
from benchmarks.labelled import corpus, topics_held

Rows = Iterator[tuple[str, str]]


def main() -> None:
    corpora = argument_parser(__doc__).parse_args().corpora
    print("| Collection | Result |\n|---|---|")
    for part in (reshaped, many_groups, lopsided, no_structure, stability, junk, motion):
        for row in part(corpora):
            print("|", " | ".join(row), "|", flush=True)


def reshaped(corpora: Path) -> Rows:
    for half, names in {"chosen on": CHOSEN_ON, "set aside": SET_ASIDE}.items():
        scores = defaultdict(list)
        for name in names:
            for shape, collection in labelled.reshaped(corpus(corpora, name)):
                scores[shape].append((collection.ari(collection.k), collection.ari()))
        for shape, pairs in scores.items():
            given, found = np.mean(pairs, axis=0)
            yield (
                f"{len(pairs)} {shape}, {half}",
                f"ARI {given:.2f} with k given, {found:.2f} found",
            )


def many_groups(_: Path) -> Rows:
    for noise in (1, 2):
        labels = (collection := labelled.many_groups(noise=noise)).labels()
        score = adjusted_rand_score(collection.truth, labels)
        yield f"300 groups of 15, noise {noise}", f"{labels.max() + 1} clusters, ARI {score:.2f}"


def lopsided(corpora: Path) -> Rows:
    reuters = corpus(corpora, "reuters8")
    for rank, topic in enumerate(("earnings", "acquisitions")):
        draws = [labelled.lopsided(reuters, rank, seed) for seed in range(100, 108)]
        for k in (None, 5):
            held = " ".join(str(topics_held(each, each.labels(k))) for each in draws)
            yield f"1,800 on {topic} and 4 small topics, k {k or 'found'}", f"held, by draw: {held}"
    news = labelled.recipes_among_news(corpora)
    fits = [news.fit(seed=seed) for seed in range(3)]
    held = sum(topics_held(news, partition.labels(points)) for partition, points in fits)
    strays = np.mean([partition.fits_nowhere(points) for partition, points in fits])
    yield (
        "15 recipes among 20,000 snippets",
        f"held with {held} of 3 seeds; {strays:.1%} fit nowhere",
    )


def no_structure(corpora: Path) -> Rows:
    for length in (5, 12, 40):
        partition, points = labelled.random_words(corpora, length).fit()
        confidence = partition.memberships(points).max(axis=1).mean()
        found = f"strength {partition.indices['strength']:.2f}, confidence {confidence:.2f}"
        yield f"1,000 texts of {length} random words", found


def stability(corpora: Path) -> Rows:
    for name in ("flipkart", "reuters8"):
        whole = corpus(corpora, name)
        runs, count = [whole.labels(seed=seed) for seed in range(5)], len(whole.truth)
        seeds = np.mean([adjusted_rand_score(*pair) for pair in combinations(runs, 2)])
        orders = [np.random.default_rng(seed).permutation(count) for seed in range(5)]
        same = np.array_equal(whole.rows(orders[0]).labels(), runs[0][orders[0]])
        fewer = [order[count // 100 :] for order in orders]
        removed = np.mean(
            [adjusted_rand_score(whole.rows(it).labels(), runs[0][it]) for it in fewer]
        )
        found = f"ARI {seeds:.2f} between seeds, {removed:.2f} with 1% removed"
        yield name, f"{found}; {'the same' if same else 'other'} clusters when shuffled"


def junk(corpora: Path) -> Rows:
    alone = corpus(corpora, "corel1k").ari()
    for kind, collection in labelled.with_junk(corpora, "corel1k"):
        yield f"corel1k with {kind} text", f"ARI {collection.ari():.3f}, and {alone:.3f} without"


def motion(corpora: Path) -> Rows:
    for scene, photo in enumerate(sorted((corpora / "corel1k" / "media").iterdir())[10:13], 1):
        clips = labelled.actions(photo)
        joined = replace(clips, channels=[replace(clips.channels[0], motion_from=0)])
        scores = f"ARI {clips.ari():.2f}, and {joined.ari():.2f} as one view"
        yield f"48 clips of actions in scene {scene}", scores


if __name__ == "__main__":
    main()
