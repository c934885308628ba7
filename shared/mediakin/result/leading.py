"""The words of a recording or page, and its sound or look, may differ in subject. One leads."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np

from mediakin.collection import Collection
from mediakin.collection.features import Features, Slots, disk_array
from mediakin.medium import Medium
from mediakin.methods.base import Channel
from mediakin.numeric.blocks import Mask
from mediakin.numeric.sampling import presence
from mediakin.objects import MediaObject
from mediakin.result.model import LeadRule
from mediakin.result.scans import find_pages, look_gives_way

# In bytes of UTF-8, which say about as much in every script.
# Four English words. In fewer, one misheard word is all there is, and the sound says more.
FEWEST_BYTES = 20
# A hundred words. Less is mostly remarks by whoever films, and not what the video is about.
FEWEST_BYTES_IN_VIDEO = 550
# A smaller minority, of texts or of brief remarks, would have nothing to group with on its own.
LEAST_SHARE = 0.1
NOTES: dict[Medium, str] = {
    "audio": "the words lead, and not the voice; give audio a weight to group by sound",
    "image": "the words lead, and not the look; give image a weight to group by look",
    "text": "too little is said to group by; give text a weight to make it count",
}


@dataclass(frozen=True)
class DerivedWords:
    """A row for each object."""

    says_enough: Mask
    only_spoken: Mask  # whether it has transcripts and no other text
    pages: Mask  # whether it is a scan, whose look may give way as a voice does

    def giving_way(self, words_lead: bool, however_few: bool = False) -> dict[Medium, Mask]:
        leading = (self.says_enough | (self.only_spoken & however_few)) & words_lead
        return {"audio": leading, "text": self.only_spoken & ~leading, "image": self.pages}


def find_derived_words(
    collection: Collection, slots: Slots, features: Mapping[Medium, Features]
) -> DerivedWords:
    found, pages = np.zeros((len(slots), 2), bool), find_pages(collection, slots, features)
    if {"text", "audio"} <= features.keys():
        rows = np.flatnonzero(presence(features["text"]) & presence(features["audio"]))
        for row, member in zip(rows, collection.objects(slots[rows].tolist()), strict=True):
            texts = [item for item in member.items if item.medium == "text"]
            found[row] = _says_enough(member), all(item.is_transcript for item in texts)
    return DerivedWords(found[:, 0], found[:, 1], pages)


def choose_rule(
    derived: DerivedWords, features: Mapping[Medium, Features], asked: Mapping[Medium, float]
) -> LeadRule:
    """The user's weights override it."""
    if not (derived.says_enough | derived.only_spoken | derived.pages).any():
        return LeadRule()
    has = {medium: presence(values) for medium, values in features.items()}
    texts = has["text"] & ~derived.giving_way(words_lead=True)["text"]
    words_lead = "audio" in has and bool(texts.sum() >= LEAST_SHARE * has["audio"].sum())
    brief = derived.only_spoken & ~derived.says_enough
    however_few = bool(brief.sum() < LEAST_SHARE * derived.says_enough.sum())
    may_give_way = {
        "audio": "audio" not in asked and asked.get("text") != 0,
        "text": "text" not in asked and 0 not in (asked.get("audio"), asked.get("video")),
        "image": "image" not in asked
        and asked.get("text") != 0
        and look_gives_way(derived.pages, features),
    }
    hidden, notes = [], {}
    for medium, rows in derived.giving_way(words_lead, however_few).items():
        if not (may_give_way[medium] and rows.any()):
            continue
        if (has[medium] & ~rows).any():
            hidden.append(medium)
        else:  # It keeps its features at no weight, so that they can place later objects.
            notes[medium] = NOTES[medium]
    return LeadRule(words_lead, however_few, tuple(hidden), notes)


def apply_rule(
    rule: LeadRule, derived: DerivedWords, channels: Mapping[Medium, Channel]
) -> list[Channel]:
    given = dict(channels)
    for medium in rule.hidden:
        own = channels[medium].features
        features = disk_array(*own.shape)
        features[:] = own
        features[derived.giving_way(rule.words_lead, rule.however_few)[medium]] = np.nan
        given[medium] = replace(given[medium], features=features)
    return [replace(it, weight=0) if name in rule.notes else it for name, it in given.items()]


def _says_enough(member: MediaObject) -> bool:
    said = sum(len(item.text.encode()) for item in member.items if item.is_transcript)
    is_video = any(item.medium == "video" for item in member.items)
    return said >= (FEWEST_BYTES_IN_VIDEO if is_video else FEWEST_BYTES)
