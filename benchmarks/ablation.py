"""What each step of the method gains: its score with the step, and with the step switched off.

Every step is tried on all corpora, and some also on the collections that they are there for.
"""

from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path
from unittest.mock import patch

import numpy as np
from sklearn.metrics import adjusted_rand_score

from benchmarks import labelled
from benchmarks.corpora import LABELLED, argument_parser
from benchmarks.labelled import Labelled, corpus, topics_held
from mediakin.methods.consensus.sample import COARSE, FINE
from mediakin.methods.consensus.space import fit_shared_space

PACKAGE = "mediakin.methods.consensus"


def keep_all(media, _):
    return np.ones(len(media[0]), bool)


def as_if_average(imputer, points):
    return np.zeros((len(points), imputer.values.shape[1]), np.float32)


def as_one_view(channels, k, seed):
    return fit_shared_space([replace(channel, motion_from=0) for channel in channels], k, seed)


def all_in_full(evidence, *_):
    return np.ones(len(evidence.owners)), ("",) * int(np.sum(~evidence.is_motion))


# What replaces each step, and the collections that it is there for.
STEPS = {
    "Thinning copies": ({"space.thin_copies": keep_all, "fitting.thin_copies": keep_all}, "crowd"),
    "Weights by agreement": ({"space.weigh": all_in_full}, "junk text"),
    "Leader has variety": ({"space.variety_of": lambda _: 1}, "junk text"),
    "Leader has clusters": ({"weighing._structure": lambda *_: 1}, "random captions"),
    "Motion as a view": ({"fit_shared_space": as_one_view}, "actions"),
    "Filling absent media": ({"family.Imputer.__call__": as_if_average}, "missing media"),
    "Emphasis": ({"sample.EMPHASIS": 0}, None),
    "Smoothing": (
        {"sample.FINE": replace(FINE, steps=0), "sample.COARSE": replace(COARSE, steps=0)},
        "reshaped",
    ),
    "Random starts": ({"scales.STARTS": 0, "scales.STARTS_FOR_GIVEN_K": 0}, None),
    "Cohesion in the score": ({"scales.COHESION_WEIGHT": 0}, None),
    "Elbow in the score": ({"scales.ELBOW_WEIGHT": 0}, None),
    "Central choice of k": ({"scales.DOUBT": 1e-9}, None),
    "Self-training": ({"self_training.ROUNDS": 0}, None),
    "Groups in the tree": ({"small_groups._in_the_tree": lambda _: ()}, "recipes"),
    "Groups on the outskirts": ({"small_groups._on_the_outskirts": lambda *_: ()}, "lopsided"),
    "Search beyond the sample": ({"small_groups.MUCH_NEARER": 9}, "recipes"),
    "Logistic regression": ({"boundaries.STEPS": 0}, "recipes"),
}


def main() -> None:
    corpora = argument_parser(__doc__).parse_args().corpora
    whole = {name: corpus(corpora, name) for name in LABELLED}
    measures = special_measures(corpora, whole)

    def general() -> np.ndarray:
        return np.array([(each.ari(each.k), each.ari()) for each in whole.values()])

    usual, special = general(), {name: measure() for name, measure in measures.items()}
    print("| Step | Mean gain, k given | k found | Largest gain | Where it is needed |")
    print("|---" * 5 + "|")
    for step, (replacements, purpose) in STEPS.items():
        with ExitStack() as patches:
            for name, value in replacements.items():
                patches.enter_context(patch(f"{PACKAGE}.{name}", value))
            gains = usual - general()
            needed = (
                f"{purpose}: {measures[purpose]():.2f} → {special[purpose]:.2f}" if purpose else ""
            )
        given, found = gains.mean(axis=0)
        best = LABELLED[gains.max(axis=1).argmax()]
        largest = f"{gains.max():.2f}, {best}" if gains.max() > 0.01 else ""
        print(f"| {step} | {given:+.3f} | {found:+.3f} | {largest} | {needed} |", flush=True)


def special_measures(corpora: Path, whole: dict[str, Labelled]) -> dict[str, Callable[[], float]]:
    """ARI with k found, or the share of the small topics that are held."""

    def ari(collections: list[Labelled]) -> Callable[[], float]:
        return lambda: np.mean([each.ari() for each in collections])

    def held(collections: list[Labelled], seeds: int) -> Callable[[], float]:
        fits = [(each, seed) for each in collections for seed in range(seeds)]
        return lambda: np.mean(
            [topics_held(it, it.labels(seed=at)) / (it.k - 1) for it, at in fits]
        )

    def crowd() -> float:
        truth = whole["corel1k"].truth
        return adjusted_rand_score(
            truth, labelled.with_crowd(whole["corel1k"]).labels()[: len(truth)]
        )

    corel, words = whole["corel1k"], labelled.random_words(corpora, 12)
    photos = sorted((corpora / "corel1k" / "media").iterdir())
    parents = ("flipkart", "labelme8", "corel1k", "banking77")
    return {
        "crowd": crowd,
        "junk text": ari([each for _, each in labelled.with_junk(corpora, "corel1k")]),
        "random captions": ari([replace(corel, channels=words.channels + corel.channels)]),
        "actions": ari([labelled.actions(photo) for photo in photos[10:12]]),
        "missing media": ari([labelled.partly_missing(whole[it]) for it in parents[:2]]),
        "reshaped": ari([each for it in parents for _, each in labelled.reshaped(whole[it])]),
        "lopsided": held([labelled.lopsided(whole["reuters8"], 0, seed) for seed in range(4)], 1),
        "recipes": held([labelled.recipes_among_news(corpora)], 3),
    }


if __name__ == "__main__":
    main()
