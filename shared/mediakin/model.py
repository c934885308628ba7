"""What a run fits, stored with its result so that later objects can be placed the same way."""

from dataclasses import dataclass

import numpy as np

from mediakin.arrayfile import read_model, write_model
from mediakin.clustering.blocks import Floats, Ints
from mediakin.clustering.partition import Partition
from mediakin.clustering.space import SharedSpace
from mediakin.clustering.votes import MediumClustering
from mediakin.collection import Collection
from mediakin.encoders.catalogue import describe
from mediakin.features import Features, Slots, pooled
from mediakin.medium import Medium

ABSENT = -1


@dataclass(frozen=True)
class Mapping:
    """The mapper's part. `media` orders the space's weights, notes and agreement."""

    media: tuple[Medium, ...]
    space: SharedSpace


@dataclass(frozen=True)
class Findings:
    """What the mapper learnt from the features. Each array has a row per object of the result."""

    own_clusters: dict[Medium, Ints]  # in each medium's own clustering, or ABSENT
    disagreement: Floats  # between its media; NaN if it has only one
    originals: Ints  # the first row among its near-duplicates


class Model:
    def __init__(self, collection: Collection) -> None:
        self._store = collection.store / "model"

    def write(self, name: str, part: MediumClustering | Mapping | Findings | Partition) -> None:
        write_model(self._store, f"{name}.npz", part)

    def has(self, name: str) -> bool:
        return self._store.exists(f"{name}.npz")

    def voter(self, medium: Medium) -> MediumClustering:
        return read_model(self._store, f"{medium}.npz", MediumClustering)

    def mapping(self) -> Mapping:
        return read_model(self._store, "mapping.npz", Mapping)

    def findings(self) -> Findings:
        return read_model(self._store, "findings.npz", Findings)

    def partition(self) -> Partition:
        return read_model(self._store, "partition.npz", Partition)


def medium_features(collection: Collection, medium: Medium, slots: Slots) -> Features:
    """(len(slots), width), with NaN rows where the medium is absent."""
    return pooled(collection, medium, slots, describe(collection.survey.encoders[medium]).width)


def space_features(
    collection: Collection, media: tuple[Medium, ...], slots: Slots
) -> list[Features]:
    """The shared space's input. A video's frames stand in for pictures that its object lacks.

    Photos and videos seldom meet on one object, but they share an encoder and so can be compared.
    """
    features = {medium: medium_features(collection, medium, slots) for medium in media}
    if "image" in features and "video" in features:
        images, videos = features["image"], features["video"]
        if describe(collection.survey.encoders["video"]).image_columns == images.shape[1]:
            np.copyto(images, videos[:, : images.shape[1]], where=np.isnan(images[:, :1]))
    return list(features.values())
