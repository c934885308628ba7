"""Names from the everyday subjects that a CLIP-like model sees in a cluster's pictures."""

from collections.abc import Sequence

import numpy as np

from mediakin.encoders.phrases import SIGLIP_TEXT, TextTower
from mediakin.naming.drafts import Draft, covering
from mediakin.naming.subjects import subjects, vectors
from mediakin.numeric.blocks import Floats, exact_directions
from mediakin.words.terms import english_stems

# A subject fits a picture by half if its cosine trails that of the picture's best by this much.
HALF_FIT = 0.015
# Some phrases are near every picture. This share of a phrase's mean cosine is taken off.
BACKGROUND = 0.3
# What it is worth to be covered by way of a domain or a group, which says less than a subject.
BROAD_WORTH = (0.45, 0.65)
# This much of a subject's cover of the other clusters is taken off its cover of one. Beside
# texts it is more, so that not every film's cluster is called after its posters.
CONTRAST = 0.5
CONTRAST_BESIDE_TEXTS = 1.0
_CANDIDATES = 60
# A further term is nearly the best subject of this share of the pictures. Mere runners-up are
# often untrue, as unicorns are of horses.
_TERM_SHARE = 0.25
_NEARLY_BEST = 0.95
_COMPARED = 500  # clusters at a time, to bound time and memory


def from_pictures(
    clusters: Sequence[Floats],
    written: Sequence[Draft],
    stop_words: tuple[str, ...] = (),
    tower: TextTower = SIGLIP_TEXT,
) -> list[Draft]:
    """A draft for each cluster's sample of vectors, (pictures, width), which may be empty.

    Subjects are preferred as far as the cluster's texts, which gave `written`, have their words.
    """
    blocks = (slice(start, start + _COMPARED) for start in range(0, len(clusters), _COMPARED))
    return [
        draft for it in blocks for draft in _drafts(clusters[it], written[it], stop_words, tower)
    ]


def _drafts(
    clusters: Sequence[Floats],
    written: Sequence[Draft],
    stop_words: tuple[str, ...],
    tower: TextTower,
) -> list[Draft]:
    sizes = [len(sample) for sample in clusters]
    if not any(sizes):
        return [Draft()] * len(clusters)
    names, broad = subjects().names, subjects().broad
    # A broad subject stands twice: as a phrase like any other, and for all that it holds.
    words = [*names, *(names[each.rows.start] for each in broad)]
    worth = np.array([*np.ones(len(names)), *(BROAD_WORTH[each.depth] for each in broad)])
    worth[_holding(words, english_stems(*stop_words))] = 0

    pictures = exact_directions(np.concatenate(clusters))
    scores = (pictures - BACKGROUND * pictures.mean(axis=0)) @ vectors(tower).T
    fits = np.split(_fits(scores), np.cumsum(sizes)[:-1])
    covers = np.array([own.sum(axis=0) / max(1, len(own)) for own in fits])
    elsewhere = (covers.sum(axis=0) - covers) / max(1, np.count_nonzero(sizes) - 1)
    contrast = np.array([[CONTRAST_BESIDE_TEXTS if it.parts else CONTRAST] for it in written])
    appeals = worth * np.clip(1 - contrast * elsewhere / np.maximum(covers, 1e-6), 0, 1)

    drafts = []
    for at, (own, cover, appeal) in enumerate(zip(fits, covers, appeals, strict=True)):
        likeliest = np.argsort(-cover * appeal, kind="stable")[:_CANDIDATES]
        candidates = [words[column] for column in likeliest]
        confirmed = 1 + np.array([_share_saying(word, written[at]) for word in candidates])
        draft = covering(own[:, likeliest], appeal[likeliest] * confirmed, candidates)
        rivals = np.delete(covers[:, likeliest], at, axis=0).max(axis=0, initial=0)
        is_true = (own[:, likeliest] > _NEARLY_BEST).sum(axis=0) >= _TERM_SHARE * len(own)
        leads = (cover[likeliest] - rivals) * is_true
        narrower = {name for part in draft.parts for name in subjects().within(part)}
        terms = [
            candidates[it]
            for it in np.argsort(-leads, kind="stable")
            if leads[it] > 0 and (likeliest[it] < len(names) or candidates[it] in narrower)
        ]
        drafts.append(draft.with_terms(terms))
    return drafts


def _fits(scores: Floats) -> Floats:
    """(pictures, words): 1 for a picture's best subject, and nearly so for its synonyms."""
    fits = np.exp2(-np.square((scores.max(axis=1, keepdims=True) - scores) / HALF_FIT).clip(max=30))
    return np.column_stack([fits, *(fits[:, each.rows].max(axis=1) for each in subjects().broad)])


def _holding(words: list[str], stems: frozenset[str]) -> list[int]:
    return [at for at, word in enumerate(words) if stems and stems & english_stems(word)]


def _share_saying(subject: str, written: Draft) -> float:
    """Of the cluster's texts, on average over the subject's words."""
    if not written.parts:
        return 0
    shares = {
        stem: share
        for part, share in zip(written.parts, written.shares, strict=True)
        for stem in english_stems(part)
    }
    stems = english_stems(subject)
    return sum(shares.get(stem, 0) for stem in sorted(stems)) / max(1, len(stems))
