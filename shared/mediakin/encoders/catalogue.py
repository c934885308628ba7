"""Encoders by name. A module is imported only when one of its encoders is asked for."""

import functools
import pkgutil
from pathlib import Path

from mediakin.encoders.base import Encoder
from mediakin.encoders.declaration import Declaration, EncoderInfo
from mediakin.errors import MediakinError
from mediakin.medium import Medium
from mediakin.options import Preset

DECLARATIONS = {
    "minilm": "mediakin.encoders.text:MINILM",
    "minilm-multilingual": "mediakin.encoders.text:MINILM_MULTILINGUAL",
    "mpnet": "mediakin.encoders.text:MPNET",
    "dinov2": "mediakin.encoders.image:DINOV2",
    "siglip": "mediakin.encoders.image:SIGLIP",
    "whisper": "mediakin.encoders.audio:WHISPER",
    "dinov2-video": "mediakin.encoders.video:DINOV2_VIDEO",
    "siglip-video": "mediakin.encoders.video:SIGLIP_VIDEO",
}
PRESETS: dict[Preset, dict[Medium, str]] = {
    "default": {"text": "minilm", "image": "dinov2", "audio": "whisper", "video": "dinov2-video"},
    "best": {"text": "minilm", "image": "siglip", "audio": "whisper", "video": "siglip-video"},
}


def encoder_name(medium: Medium, preset: Preset, english: bool) -> str:
    if medium == "text" and not english:
        return "minilm-multilingual"
    return PRESETS[preset][medium]


def describe(name: str) -> EncoderInfo:
    return _declaration(name).info


@functools.cache
def load(name: str) -> Encoder:
    """The encoder, ready to run. Its first use on a machine downloads and builds the model."""
    return _declaration(name).load()


@functools.cache
def _declaration(name: str) -> Declaration:
    if name in DECLARATIONS:
        declaration: Declaration = pkgutil.resolve_name(DECLARATIONS[name])
        return declaration
    if not Path(name).is_dir():
        raise MediakinError(
            f"No encoder is called {name!r}: name a folder, or one of {', '.join(DECLARATIONS)}"
        )
    from mediakin.encoders.exported import declare

    return declare(Path(name).resolve())
