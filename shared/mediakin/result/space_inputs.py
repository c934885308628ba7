"""What the shared space is given of some objects, whether it is being fitted or applied."""

from dataclasses import dataclass
from typing import Any

from mediakin.collection import Collection
from mediakin.collection.features import Slots
from mediakin.errors import MediakinError
from mediakin.medium import Medium
from mediakin.methods.base import Channel
from mediakin.numeric.blocks import Ints
from mediakin.options import Options
from mediakin.result.leading import apply_rule, choose_rule, find_derived_words
from mediakin.result.model import LeadRule, Mapping, channels
from mediakin.result.placeholders import find_placeholders, hide_placeholders


@dataclass(frozen=True)
class SpaceInputs:
    channels: list[Channel]
    placeholders: Ints
    lead: LeadRule


def space_inputs(
    collection: Collection,
    media: tuple[Medium, ...],
    slots: Slots,
    options: Options,
    kept: Mapping[Any] | None,
) -> SpaceInputs:
    """By the rules of `kept`, or else by those that these objects suggest."""
    inputs = channels(collection, media, slots, options)
    if all(channel.weight == 0 for channel in inputs):
        raise MediakinError(f"Every medium here ({', '.join(media)}) has weight 0. Let one count.")
    features = [channel.features for channel in inputs]
    by_medium = dict(zip(media, features, strict=True))
    placeholders = kept.placeholders if kept else find_placeholders(by_medium)
    hide_placeholders(by_medium, placeholders)
    derived = find_derived_words(collection, slots, by_medium)
    lead = kept.lead if kept else choose_rule(derived, by_medium, options.weights)
    inputs = apply_rule(lead, derived, dict(zip(media, inputs, strict=True)))
    return SpaceInputs(inputs, placeholders, lead)
