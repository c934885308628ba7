"""A user's own text or image model: `hf:REPOSITORY` on the Hub, or a folder.

A result keeps its *pinned* name, which tells all but the weights. So only the stages that encode
need the model, and a model that has changed is noticed.
"""

import re
from dataclasses import dataclass
from functools import cache, partial
from typing import Literal, cast

from mediakin.encoders.declaration import Declaration, EncoderInfo, fingerprint
from mediakin.encoders.model_encoder import Runner, unit_vectors
from mediakin.encoders.phrases import SIGLIP_TEXT, TextTower

Kind = Literal["text", "image", "clip"]
# Raise this with any change in this package or in pytorch.py that changes the features.
FEATURES_VERSION = 1
_PINNED = re.compile(r"(.+)@([0-9a-f]+)/(text|image|clip)/(\d+)", re.DOTALL)


@dataclass(frozen=True)
class PinnedModel:
    source: str  # hf:REPOSITORY, or an absolute path
    revision: str  # a commit, or a digest of the folder's files
    kind: Kind
    width: int

    def __str__(self) -> str:
        return f"{self.source}@{self.revision}/{self.kind}/{self.width}"


def is_pinned(name: str) -> bool:
    return bool(_PINNED.fullmatch(name))


def pin(name: str) -> PinnedModel:
    """Unless it is pinned already, the model is fetched and run once, which proves it usable."""
    if found := _PINNED.fullmatch(name):
        return PinnedModel(found[1], found[2], cast(Kind, found[3]), int(found[4]))
    from mediakin.encoders.custom.files import find_model
    from mediakin.encoders.custom.loading import measure_width

    files = find_model(name)
    return PinnedModel(files.source, files.revision, files.kind, measure_width(files))


def declare(model: PinnedModel) -> Declaration:
    from mediakin.encoders import image, text
    from mediakin.encoders.custom.files import HUB, find_model
    from mediakin.encoders.custom.loading import load_encoder, load_phrases

    is_text = model.kind == "text"
    version = (text if is_text else image).FEATURES_VERSION
    digest = fingerprint(model.revision, version, FEATURES_VERSION)
    repository = model.source.removeprefix(HUB)
    info = EncoderInfo(
        model.source,
        "text" if is_text else "image",
        repository,
        model.revision,
        model.width,
        digest,
        image_columns=0 if is_text else model.width,
    )
    files = partial(find_model, model.source, model.revision)

    @cache
    def phrases() -> Runner:
        return load_phrases(files())

    tower = None
    if (repository, model.revision) == (SIGLIP_TEXT.repository, SIGLIP_TEXT.revision):
        tower = SIGLIP_TEXT  # whose vectors of everyday subjects ship with the package
    elif model.kind == "clip":
        tower = TextTower(
            repository, model.revision, model.width, digest, lambda it: unit_vectors(phrases()(it))
        )
    return Declaration(
        info, lambda: load_encoder(files()), tower, lambda device: load_encoder(files(), device)
    )
