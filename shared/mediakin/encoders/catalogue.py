"""Encoders by name. A module is imported only when one of its encoders is asked for."""

import functools
import pkgutil
from collections.abc import Iterable, Mapping
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING

from mediakin.collection import Collection
from mediakin.encoders import embeddings
from mediakin.encoders.base import Encoder, Sample
from mediakin.encoders.declaration import Declaration, EncoderInfo, FittedDeclaration, fingerprint
from mediakin.encoders.devices import check_device
from mediakin.errors import MediakinError
from mediakin.medium import Medium
from mediakin.options import Preset
from mediakin.storage.arrayfile import read_model

if TYPE_CHECKING:
    from mediakin.encoders.phrases import TextTower

DECLARATIONS = {
    "minilm": "mediakin.encoders.text:MINILM",
    "minilm-multilingual": "mediakin.encoders.text:MINILM_MULTILINGUAL",
    "mpnet": "mediakin.encoders.text:MPNET",
    "dinov2": "mediakin.encoders.image:DINOV2",
    "siglip-160": "mediakin.encoders.image:SIGLIP_160",
    "siglip": "mediakin.encoders.image:SIGLIP",
    "whisper": "mediakin.encoders.audio:WHISPER",
    "dinov2-video": "mediakin.encoders.video:DINOV2_VIDEO",
    "siglip-160-video": "mediakin.encoders.video:SIGLIP_160_VIDEO",
    "siglip-video": "mediakin.encoders.video:SIGLIP_VIDEO",
    "classic-audio": "mediakin.encoders.classic.audio:CLASSIC_AUDIO",
}
FITTED_DECLARATIONS = {
    "tfidf": "mediakin.encoders.classic.text:TFIDF",
    "classic-image": "mediakin.encoders.classic.image:CLASSIC_IMAGE",
    "classic-video": "mediakin.encoders.classic.video:CLASSIC_VIDEO",
}
PRESETS: dict[Preset, dict[Medium, str]] = {
    "default": {
        "text": "minilm",
        "image": "siglip-160",
        "audio": "whisper",
        "video": "siglip-160-video",
    },
    "fast": {"text": "minilm", "image": "dinov2", "audio": "whisper", "video": "dinov2-video"},
    "best": {"text": "mpnet", "image": "siglip", "audio": "whisper", "video": "siglip-video"},
    "classic": {
        "text": "tfidf",
        "image": "classic-image",
        "audio": "classic-audio",
        "video": "classic-video",
    },
}
# Before the name of a user's CLIP-like model, for the video encoder that is built on it.
VIDEO_BY = "video:"


def check_installed(preset: Preset) -> None:
    if preset == "classic" and not find_spec("pywt"):
        raise MediakinError("The classic preset needs one more library: pip install pywavelets")


def encoder_name(
    medium: Medium, preset: Preset, english: bool, own: Mapping[Medium, str] = {}
) -> str:
    """One of those that are chosen already, or else the preset's.

    A user's CLIP-like model sees both pictures and video, so that one phrase finds both.
    """
    if medium in own:
        return own[medium]
    image, video = own.get("image", ""), own.get("video", "")
    if medium == "video" and image and image not in DECLARATIONS and text_tower(image):
        return VIDEO_BY + image
    if medium == "image" and video.startswith(VIDEO_BY):
        return video.removeprefix(VIDEO_BY)
    if medium == "text" and not english and preset != "classic":
        return "minilm-multilingual"
    return PRESETS[preset][medium]


def located(name: str) -> str:
    """A name that the user gave, so that it means the same in any working folder."""
    if name in DECLARATIONS or name in FITTED_DECLARATIONS or name.startswith("hf:"):
        return name
    if not name or not Path(name).expanduser().is_dir():
        raise MediakinError(
            f"No encoder is called {name!r}: name a folder, hf:REPOSITORY, "
            f"or one of {', '.join(DECLARATIONS)}"
        )
    return str(Path(name).expanduser().resolve())


def pinned(names: Iterable[str]) -> dict[Medium, str]:
    """The user's encoders by their media, each at the revision that it has now."""
    chosen: dict[Medium, str] = {}
    for given in map(located, names):
        name = given
        if name not in DECLARATIONS and name not in FITTED_DECLARATIONS:
            from mediakin.encoders.custom import pin

            name = str(pin(given))
        medium = describe(name).medium
        if chosen.setdefault(medium, name) != name:
            first = describe(chosen[medium]).name
            raise MediakinError(f"Both {first} and {given} encode {medium}. Leave one out.")
    return chosen


def describe(name: str) -> EncoderInfo:
    return (_fitted_declaration(name) if name in FITTED_DECLARATIONS else _declaration(name)).info


def text_tower(name: str) -> "TextTower | None":
    """What puts words into the space of an encoder's pictures, if it has that. Loads no model."""
    from mediakin.encoders.custom import is_pinned

    # A stored result may name a folder with no revision. That has no text tower, and may be gone.
    return _declaration(name).text_tower if name in DECLARATIONS or is_pinned(name) else None


def see_alike(image_encoder: str, video_encoder: str) -> bool:
    """Whether a video's first columns are what the image encoder makes of its frames."""
    image, video = describe(image_encoder), describe(video_encoder)
    return video.image_columns == image.width and video.model == image.model


def load(name: str, collection: Collection | None = None, device: str | None = None) -> Encoder:
    """The encoder, ready to run. Its first use on a machine downloads and builds the model.

    One of FITTED_DECLARATIONS is read from the collection that it was fitted on.
    """
    if name not in FITTED_DECLARATIONS:
        return _load_pretrained(name, device)
    if collection is None:
        raise MediakinError(f"The encoder {name} is fitted on a collection: pass one.")
    return _load_fitted(name, collection)


def usable_device(name: str, device: str | None) -> str | None:
    """The device, if the encoder has a model to run there."""
    return None if name in FITTED_DECLARATIONS or not _declaration(name).load_on else device


def fit(name: str, sample: Sample) -> Encoder:
    return _fitted_declaration(name).fit(sample)


def fitted_key(name: str) -> str:
    """Where a fitted encoder lies in its collection's store."""
    return f"encoders/{name}.npz"


def features_fingerprint(name: str, collection: Collection, device: str | None = None) -> str:
    """Equal for two collections only if the encoder gives them the same features."""
    own = describe(name).fingerprint
    if name not in FITTED_DECLARATIONS:
        return fingerprint(own, "float32", device.partition(":")[0]) if device else own
    return fingerprint(own, collection.store.read(fitted_key(name)))


@functools.cache
def _load_pretrained(name: str, device: str | None) -> Encoder:
    declaration = _declaration(name)
    if not (device and declaration.load_on):
        return declaration.load()
    check_device(device)
    return declaration.load_on(device)


@functools.lru_cache(maxsize=len(FITTED_DECLARATIONS))
def _load_fitted(name: str, collection: Collection) -> Encoder:
    return read_model(collection.store, fitted_key(name), _fitted_declaration(name).kind)


def _fitted_declaration(name: str) -> FittedDeclaration:
    check_installed("classic")
    declaration: FittedDeclaration = pkgutil.resolve_name(FITTED_DECLARATIONS[name])
    return declaration


@functools.cache
def _declaration(name: str) -> Declaration:
    if name in DECLARATIONS:
        declaration: Declaration = pkgutil.resolve_name(DECLARATIONS[name])
        return declaration
    if name.startswith(embeddings.PREFIX):
        return embeddings.declare(embeddings.EmbeddingColumn.parse(name))
    if name.startswith(VIDEO_BY):
        from mediakin.encoders.video import with_motion

        return with_motion(_declaration(name.removeprefix(VIDEO_BY)))
    from mediakin.encoders.custom import declare, is_pinned, pin

    return declare(pin(name if is_pinned(name) else located(name)))
