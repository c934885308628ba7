"""The choices that a user makes for a run: one definition for the CLI, Python and HTTP."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from typing import Literal

import msgspec

from mediakin.errors import MediakinError
from mediakin.medium import Medium
from mediakin.methods.catalogue import METHODS, MethodName

Preset = Literal["default", "best", "classic"]
MAX_SEED = 2**32 - 1


@dataclass(frozen=True, kw_only=True)
class Options:
    k: int | None = None
    seed: int = 0
    preset: Preset = "default"
    method: MethodName = "consensus"
    threshold: float | None = None  # of similarity, for the star methods
    weights: dict[Medium, float] = field(default_factory=dict)
    cache: bool = True

    # Manifest columns, for headers that are not recognised by name.
    id_column: str | None = None
    text_columns: tuple[str, ...] = ()
    image_columns: tuple[str, ...] = ()
    audio_columns: tuple[str, ...] = ()
    video_columns: tuple[str, ...] = ()
    # Each subfolder of a source is one object, with every file beneath it.
    subfolder_objects: bool = False

    # Crawling. None is the crawler's default.
    max_pages: int | None = None
    depth: int | None = None
    delay: float | None = None
    same_host_only: bool = False
    include: tuple[str, ...] = ()
    exclude: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        for name, least in {"k": 1, "max_pages": 1, "depth": 0, "delay": 0}.items():
            value = getattr(self, name)
            if value is not None and not least <= value < math.inf:
                raise MediakinError(f"{name} must be at least {least}, not {value}.")
        if not 0 <= self.seed <= MAX_SEED:
            raise MediakinError(f"The seed must be between 0 and {MAX_SEED}, not {self.seed}.")
        for medium, weight in self.weights.items():
            if not 0 <= weight < math.inf:
                raise MediakinError(f"The weight of {medium} must be 0 or more, not {weight}.")
        if self.threshold is not None and not 0 <= self.threshold <= 1:
            raise MediakinError(f"The threshold must be from 0 to 1, not {self.threshold}.")
        method = METHODS[self.method]
        if getattr(self, method.refuses) is not None:
            raise MediakinError(
                f"The method {self.method} takes no {method.refuses}, only a {method.steered_by}. "
                f"Leave {method.refuses} out, or choose another method."
            )


def checked_options(given: Mapping[str, object]) -> Options:
    """Options from keywords that no type checker has seen."""
    known = [option.name for option in fields(Options)]
    if unknown := sorted(given.keys() - known):
        raise MediakinError(f"There is no option {unknown[0]!r}. Choose from {', '.join(known)}.")
    # NumPy's scalars are what a loop over k in a notebook passes.
    plain = msgspec.to_builtins(dict(given), enc_hook=_plain_value)
    try:
        return msgspec.convert(plain, Options)
    except msgspec.ValidationError as error:
        raise MediakinError(f"An option is wrong: {str(error).replace('$.', '')}") from error


def _plain_value(value: object) -> object:
    return value.tolist() if hasattr(value, "tolist") else str(value)
