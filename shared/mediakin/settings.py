"""Settings, read from MEDIAKIN_* environment variables at the moment they are needed."""

import os
from pathlib import Path
from typing import Annotated, TypeVar

import msgspec
import platformdirs

from mediakin.errors import MediakinError

PREFIX = "MEDIAKIN_"
SettingsT = TypeVar("SettingsT", bound=msgspec.Struct)


class CacheSettings(msgspec.Struct, frozen=True):
    cache: Path = msgspec.field(default_factory=lambda: platformdirs.user_cache_path("mediakin"))
    cache_megabytes: int = 4096
    # A folder of models for machines that cannot reach Hugging Face.
    models: Path | None = None


class UnitSettings(msgspec.Struct, frozen=True):
    unit_timeout_seconds: Annotated[float, msgspec.Meta(gt=0)] = 3600
    device: str | None = None  # on which PyTorch runs the encoders


class ProxySettings(msgspec.Struct, frozen=True):
    trust_proxy: bool = False  # to refuse private addresses itself, so that it may be given names


def from_environment(kind: type[SettingsT]) -> SettingsT:
    """Fill each field of `kind` from the variable of its name: `cache` from MEDIAKIN_CACHE."""
    given = {
        name.removeprefix(PREFIX).lower(): value
        for name, value in os.environ.items()
        if name.startswith(PREFIX) and value
    }
    try:
        return msgspec.convert(
            given, kind, strict=False, dec_hook=lambda _, text: Path(text).expanduser()
        )
    except msgspec.ValidationError as error:
        problem, _, field = str(error).partition(" - at `$.")
        raise MediakinError(f"{PREFIX}{field.rstrip('`').upper()} is wrong: {problem}") from error
