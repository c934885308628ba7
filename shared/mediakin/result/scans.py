"""Whether pages should count by their words alone, and not also by their look."""

from collections.abc import Mapping

import numpy as np

from mediakin.collection import Collection
from mediakin.collection.features import Features, Slots
from mediakin.medium import Medium
from mediakin.methods.consensus.agreement import MOST_COMPARED, agreement
from mediakin.methods.consensus.space import COMPONENTS
from mediakin.methods.consensus.weighing import FULL_WEIGHT_FROM
from mediakin.numeric.blocks import Mask, serial_blas
from mediakin.numeric.components import fit_projection
from mediakin.numeric.sampling import presence
from mediakin.objects import MediaObject

# Fewer other pictures than this would take a cluster and have nothing to group with.
LEAST_SHARE = 0.1


def find_pages(collection: Collection, slots: Slots, features: Mapping[Medium, Features]) -> Mask:
    """The objects that have no text but what was read in most of their pictures."""
    found = np.zeros(len(slots), bool)
    if {"text", "image"} <= features.keys():
        both = presence(features["text"]) & presence(features["image"])
        found[both] = list(map(_is_pages, collection.objects(slots[both].tolist())))
    return found


def look_gives_way(pages: Mask, features: Mapping[Medium, Features]) -> bool:
    """A medium has one weight for all objects, which cannot suit both photos and such pages."""
    if not pages.any():
        return False
    others = 1 - pages.sum() / presence(features["image"]).sum()
    rng = np.random.default_rng(0)
    rows = np.sort(rng.permutation(np.flatnonzero(pages))[:MOST_COMPARED])
    with serial_blas():
        words, look = (
            fit_projection(sample, COMPONENTS, False)(sample)
            for sample in (features["text"][rows], features["image"][rows])
        )
        related = (agreement(words, look, rng) + agreement(look, words, rng)) / 2
    if np.isnan(related):  # too few pages to tell
        return bool(others == 0 or LEAST_SHARE <= others <= 0.5)
    return bool(related < FULL_WEIGHT_FROM and others >= LEAST_SHARE)


def _is_pages(member: MediaObject) -> bool:
    texts = [item for item in member.items if item.medium == "text"]
    pictures = sum(item.medium == "image" for item in member.items)
    return all(item.is_read for item in texts) and 2 * len(texts) >= pictures
