"""The choices that a user makes for a run: one definition for the CLI, Python and HTTP."""

import math
import os
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, fields, replace
from typing import Literal, get_args

import msgspec

from mediakin.errors import MediakinError
from mediakin.medium import Medium

Preset = Literal["default", "fast", "best", "classic"]
# A threshold steers these in place of k, and their fit cannot place objects that come later.
StarMethod = Literal["stars", "cliques", "best-star", "full-stars"]
Vote = Literal["vote", "vote-optimal", "vote-inverse", "vote-printed", "vote-average", "vote-joint"]
MethodName = Literal["consensus", Vote, "two-stage", StarMethod]
METHODS: tuple[MethodName, ...] = get_args(MethodName)
STAR_METHODS: tuple[MethodName, ...] = get_args(StarMethod)
TrainingMethod = Literal["blend", "r0", "r1", "r2"]
DERIVING: tuple[Preset, ...] = ("default", "best")
MAX_SEED = 2**32 - 1
Location = str | os.PathLike[str]


# A result's values of these hold for its additions. The others describe the new sources.
MODEL_OPTIONS = ("method", "k", "threshold", "seed", "weights", "preset")
# These hold too, for the manifests that have such columns.
COLUMN_OPTIONS = (
    "id_column",
    "text_columns",
    "image_columns",
    "audio_columns",
    "video_columns",
    "embedding_columns",
)
# These hold unless they are given.
READING_OPTIONS = ("transcribe", "read_scans")
SHOWING_OPTIONS = ("report_columns",)
# These say which objects a source has. They hold for a sync of that source.
LISTING_OPTIONS = (
    "subfolder_objects",
    "max_pages",
    "depth",
    "delay",
    "same_host_only",
    "include",
    "exclude",
)
PREDICTION_OPTIONS = (*COLUMN_OPTIONS, *READING_OPTIONS, *LISTING_OPTIONS, "cache")


@dataclass(frozen=True, kw_only=True)
class Options:
    k: int | None = None
    seed: int = 0
    preset: Preset = "default"
    method: MethodName = "consensus"
    threshold: float | None = None  # of similarity, for the star methods
    weights: dict[Medium, float] = field(default_factory=dict)
    cache: bool = True
    # Words from other media, under the presets in DERIVING.
    transcribe: bool = True
    read_scans: bool = True
    stop_words: tuple[str, ...] = ()  # kept out of names, in all of their forms
    report_columns: tuple[str, ...] = ()  # the only ones whose values report.html holds

    # Manifest columns, for headers that are not recognised by name.
    id_column: str | None = None
    text_columns: tuple[str, ...] = ()
    image_columns: tuple[str, ...] = ()
    audio_columns: tuple[str, ...] = ()
    video_columns: tuple[str, ...] = ()
    embedding_columns: tuple[str, ...] = ()  # the user's own vectors
    # Each subfolder of a source is one object, with every file beneath it.
    subfolder_objects: bool = False

    # Crawling. None is the crawler's default.
    max_pages: int | None = None
    depth: int | None = None
    delay: float | None = None
    same_host_only: bool = False
    include: tuple[str, ...] = ()
    exclude: tuple[str, ...] = ()

    def derives_text_from(self, medium: Medium) -> bool:
        wanted = {"audio": self.transcribe, "image": self.read_scans}
        return self.preset in DERIVING and wanted.get(medium, False)

    def __post_init__(self) -> None:
        for name, least in {"k": 1, "max_pages": 1, "depth": 0, "delay": 0}.items():
            value = getattr(self, name)
            if value is not None and not least <= value < math.inf:
                raise MediakinError(f"{name} must be at least {least}, not {value}.")
        check_seed(self.seed)
        for medium, weight in self.weights.items():
            if not 0 <= weight < math.inf:
                raise MediakinError(f"The weight of {medium} must be 0 or more, not {weight}.")
        if self.threshold is not None and not 0 <= self.threshold <= 1:
            raise MediakinError(f"The threshold must be from 0 to 1, not {self.threshold}.")
        taken, refused = steering(self.method)
        if getattr(self, refused) is not None:
            raise MediakinError(
                f"The method {self.method} takes no {refused}, only a {taken}. "
                f"Leave {refused} out, or choose another method."
            )


def from_format_1(options: Options) -> Options:
    """Those that now ask for what these did then: the default was `fast`, and no text derived."""
    if options.preset == "best":
        return replace(options, transcribe=False, read_scans=False)
    return replace(options, preset="fast") if options.preset == "default" else options


class TrainingOptions(msgspec.Struct, frozen=True):
    method: TrainingMethod = "blend"
    size: int = 7  # how many members r0, r1 or r2 chooses


def steering(method: MethodName) -> tuple[str, str]:
    """The option that decides how many clusters the method makes, and the one that it refuses."""
    return ("threshold", "k") if method in STAR_METHODS else ("k", "threshold")


def check_seed(seed: int) -> int:
    if not 0 <= seed <= MAX_SEED:
        raise MediakinError(f"The seed must be between 0 and {MAX_SEED}, not {seed}.")
    return seed


def checked_options(given: Mapping[str, object]) -> Options:
    """Options from keywords that no type checker has seen."""
    known = [option.name for option in fields(Options)]
    if unknown := sorted(given.keys() - known):
        raise MediakinError(f"There is no option {unknown[0]!r}. Choose from {', '.join(known)}.")
    # NumPy's scalars are what a loop over k in a notebook passes.
    plain = msgspec.to_builtins(dict(given), enc_hook=_plain_value)
    for name, value in plain.items():
        if name.endswith("_columns") and isinstance(value, str):
            plain[name] = [value]
    try:
        return msgspec.convert(plain, Options)
    except msgspec.ValidationError as error:
        raise MediakinError(f"An option is wrong: {str(error).replace('$.', '')}") from error


def _plain_value(value: object) -> object:
    return value.tolist() if hasattr(value, "tolist") else str(value)


def several(given: Location | Iterable[Location]) -> tuple[str, ...]:
    """One text or path, or any number of them, without repeats. A frame's id may be a number."""
    listed = given if isinstance(given, Iterable) and not isinstance(given, str) else [given]
    names = (os.fspath(it) if isinstance(it, os.PathLike) else str(it) for it in listed)
    return tuple(dict.fromkeys(names))
