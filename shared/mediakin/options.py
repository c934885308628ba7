"""The choices that a user makes for a run: one definition for the CLI, Python and HTTP."""

import math
import os
import unicodedata
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, fields, replace
from itertools import chain
from typing import Literal, get_args

import msgspec

from mediakin.errors import MediakinError
from mediakin.medium import Medium

Preset = Literal["default", "fast", "best", "classic"]
# These take a threshold in place of k, and their fit cannot place objects that come later.
StarMethod = Literal["stars", "cliques", "best-star", "full-stars"]
Vote = Literal["vote", "vote-optimal", "vote-inverse", "vote-printed", "vote-average", "vote-joint"]
MethodName = Literal["consensus", Vote, "two-stage", StarMethod]
METHODS: tuple[MethodName, ...] = get_args(MethodName)
STAR_METHODS: tuple[MethodName, ...] = get_args(StarMethod)
TrainingMethod = Literal["blend", "r0", "r1", "r2"]
DERIVING: tuple[Preset, ...] = ("default", "best")
MAX_SEED = 2**32 - 1
MOST_CLASSES = 500
NAME_CHARACTERS = 200
DESCRIPTION_CHARACTERS = 2000
Location = str | os.PathLike[str]


STEERING_OPTIONS = ("categories", "only_categories", "no_categories")
# A result's values of these hold for its additions. The others describe the new sources.
MODEL_OPTIONS = ("method", "k", "threshold", "seed", "weights", "preset", *STEERING_OPTIONS)
# These hold too, for the manifests that have such columns.
COLUMN_OPTIONS = (
    "id_column",
    "text_columns",
    "image_columns",
    "audio_columns",
    "video_columns",
    "embedding_columns",
    "ignored_columns",
    "label_column",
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


@dataclass(frozen=True)
class Category:
    name: str
    description: str = ""

    @classmethod
    def parse(cls, line: str) -> "Category":
        """`NAME` or `NAME: DESCRIPTION`. A colon within a word belongs to the name."""
        name, _, description = f"{plain_label(line)} ".partition(": ")
        if not (name := name.strip()):
            raise MediakinError(f"A category needs a name, and {line[:60]!r} has none.")
        if line != line.encode(errors="replace").decode():
            raise MediakinError(f"The category {line[:60]!a} is not UTF-8 text. Type it again.")
        if len(name) > NAME_CHARACTERS or len(description.strip()) > DESCRIPTION_CHARACTERS:
            raise MediakinError(
                f"The category {name[:60]!r} is too long. Write it as NAME: DESCRIPTION, with at "
                f"most {NAME_CHARACTERS} and {DESCRIPTION_CHARACTERS:,} characters."
            )
        return cls(name, description.strip())

    def __str__(self) -> str:
        return f"{self.name}: {self.description}" if self.description else self.name


def category_line(name: str, description: str) -> str:
    """The line that `Category.parse` reads as these two."""
    if ": " in f"{plain_label(name)} ":
        raise MediakinError(
            f"The name {name[:60]!r} has a colon before a space, where a category's description "
            "starts. Write it with a dash or a slash."
        )
    return f"{name}: {description}"


@dataclass(frozen=True, kw_only=True)
class Options:
    k: int | None = None
    seed: int = 0
    preset: Preset = "default"
    method: MethodName = "consensus"
    threshold: float | None = None  # of similarity, for the star methods
    weights: dict[Medium, float] = field(default_factory=dict)
    categories: tuple[str, ...] = ()  # each NAME, or NAME: DESCRIPTION
    only_categories: bool = False  # make no other cluster
    no_categories: bool = False  # cluster freely, and keep any labels for the classifier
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
    ignored_columns: tuple[str, ...] = ()  # only carried along, whatever their headers say
    label_column: str | None = None  # examples of categories, and never a feature
    # Each subfolder of a source is one object, with every file beneath it.
    subfolder_objects: bool = False

    # Crawling. None is the crawler's default.
    max_pages: int | None = None
    depth: int | None = None
    delay: float | None = None
    same_host_only: bool = False
    include: tuple[str, ...] = ()
    exclude: tuple[str, ...] = ()

    @property
    def named_categories(self) -> list[Category]:
        return list(map(Category.parse, self.categories))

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
        taken, refused = count_options(self.method)
        if getattr(self, refused) is not None:
            raise MediakinError(
                f"The method {self.method} takes no {refused}, only a {taken}. "
                f"Leave {refused} out, or choose another method."
            )
        self._check_categories()

    def _check_categories(self) -> None:
        if len(self.categories) > MOST_CLASSES:
            count = len(self.categories)
            raise MediakinError(f"There are {count:,} categories; the limit is {MOST_CLASSES}.")
        for name, count in Counter(it.name.casefold() for it in self.named_categories).items():
            if count > 1:
                raise MediakinError(
                    f"The category {name!r} is given twice. Leave one out. A name ends at its "
                    "first colon before a space, and the rest is its description."
                )
        if self.no_categories and (self.categories or self.only_categories):
            raise MediakinError("Give either categories or --no-categories, not both.")
        contents = (self.text_columns, self.image_columns, self.audio_columns, self.video_columns)
        if self.label_column and self.label_column in chain(*contents, self.embedding_columns):
            raise MediakinError(
                f"The column {self.label_column!r} cannot be both labels and content. "
                "Name the column that holds the classes with --label-column."
            )
        if self.method != "consensus" and (self.categories or self.only_categories):
            raise cannot_steer(self.method)


def cannot_steer(method: MethodName) -> MediakinError:
    return MediakinError(
        f"The method {method} takes no categories or examples. "
        "Leave them out, or choose the method consensus."
    )


def plain_label(text: str) -> str:
    """Names and labels that look the same are the same."""
    return " ".join(unicodedata.normalize("NFC", text).split())


def from_format_1(options: Options) -> Options:
    """In format 1, `default` names the preset `fast`, and no preset derives text."""
    if options.preset == "best":
        return replace(options, transcribe=False, read_scans=False)
    return replace(options, preset="fast") if options.preset == "default" else options


class TrainingOptions(msgspec.Struct, frozen=True):
    method: TrainingMethod = "blend"
    size: int = 7  # how many members r0, r1 or r2 chooses


def count_options(method: MethodName) -> tuple[str, str]:
    """The option that decides how many clusters the method makes, and the one that it refuses."""
    return ("threshold", "k") if method in STAR_METHODS else ("k", "threshold")


def check_seed(seed: int) -> int:
    if not 0 <= seed <= MAX_SEED:
        raise MediakinError(f"The seed must be between 0 and {MAX_SEED}, not {seed}.")
    return seed


def checked_options(given: Mapping[str, object]) -> Options:
    """Options from keywords that no type checker has seen."""
    try:
        return msgspec.convert(plain_options(given), Options)
    except msgspec.ValidationError as error:
        raise MediakinError(f"An option is wrong: {str(error).replace('$.', '')}") from error


def plain_options(given: Mapping[str, object]) -> dict[str, object]:
    """As JSON has them."""
    known = [option.name for option in fields(Options)]
    if unknown := sorted(given.keys() - known):
        raise MediakinError(f"There is no option {unknown[0]!r}. Choose from {', '.join(known)}.")
    if isinstance(given.get("categories"), os.PathLike):
        raise MediakinError(
            "`categories` takes the names, not a file of them. For a file that has one a line, "
            "pass path.read_text().splitlines()."
        )
    # NumPy's scalars are what a loop over k in a notebook passes.
    plain = msgspec.to_builtins(dict(given), enc_hook=_plain_value)
    for name, value in plain.items():
        if name.endswith(("_columns", "categories")) and isinstance(value, str):
            plain[name] = [value]
        elif name == "categories" and isinstance(value, dict):
            plain[name] = [category_line(str(key), str(it or "")) for key, it in value.items()]
    return dict(plain)


def _plain_value(value: object) -> object:
    if hasattr(value, "tolist"):
        return value.tolist()
    if isinstance(value, Mapping):
        return dict(value)
    return list(value) if isinstance(value, Iterable) and not isinstance(value, str) else str(value)


def several(given: Location | Iterable[Location]) -> tuple[str, ...]:
    """One text or path, or any number of them, without repeats. A frame's id may be a number."""
    listed = given if isinstance(given, Iterable) and not isinstance(given, str) else [given]
    names = (os.fspath(it) if isinstance(it, os.PathLike) else str(it) for it in listed)
    return tuple(dict.fromkeys(names))
