"""What is asked of the classifier, and what it answers: the same in Python, files and HTTP."""

from typing import get_args

import msgspec

from mediakin.errors import MediakinError
from mediakin.medium import Medium
from mediakin.options import TrainingMethod, TrainingOptions

TRAINING_METHODS: tuple[TrainingMethod, ...] = get_args(TrainingMethod)
SIZES = range(3, 20)
MOST_EXAMPLES = 5000  # that one member learns from
MAX_LABELS_MEGABYTES = 50
TOO_MANY_LABELS = (
    f"A request may hold {MAX_LABELS_MEGABYTES} MB of labels. Send them in several updates."
)


def checked_settings(
    method: str | None, size: int | None, earlier: TrainingOptions
) -> TrainingOptions:
    """What is not given stays as in `earlier`."""
    if method is not None and method not in TRAINING_METHODS:
        raise MediakinError(
            f"There is no method {method!r}. Choose from {', '.join(TRAINING_METHODS)}."
        )
    chosen = earlier.method if method is None else TRAINING_METHODS[TRAINING_METHODS.index(method)]
    if size is None:
        return TrainingOptions(chosen, earlier.size)
    if chosen == "blend":
        raise MediakinError("The method blend takes no size. Leave it out, or choose r0, r1 or r2.")
    if size not in SIZES:
        raise MediakinError(f"The size must be from {SIZES[0]} to {SIZES[-1]}, not {size}.")
    return TrainingOptions(chosen, int(size))


class Prediction(msgspec.Struct, frozen=True):
    """A row of predictions.csv."""

    id: str
    label: str | None  # None if it shares no medium with any labelled object
    confidence: float
    votes: dict[Medium, str]  # the label that each of its media would choose alone


class Suspect(msgspec.Struct, frozen=True):
    """A label that the other labels speak against."""

    id: str
    label: str
    suggested: str
    confidence: float  # in the suggestion


class Member(msgspec.Struct, frozen=True):
    name: str  # what it sees, and its kind
    accuracy: float  # alone, out of fold; an abstention is a miss
    weight: float  # its share of the vote; 0 if it was not selected


class Report(msgspec.Struct, frozen=True, kw_only=True):
    """How well the labels were learnt, and where more of them would help."""

    settings: TrainingOptions
    labelled: int
    predicted: int
    classes: tuple[str, ...]
    accuracy: float | None  # cross-validated; None if no class has two examples
    confusion: list[list[int]]  # [given][predicted], in the order of `classes`
    suspects: list[Suspect]  # the most doubtful first
    label_next: list[str]  # ids
    members: list[Member]
    notes: list[str]
    basis: str  # a digest of the labels and objects that it was trained on
    current: bool = True  # whether those are still the result's


class TrainingRequest(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """`labels`, by id, replace the stored ones. Without them the last settings are the default."""

    labels: dict[str, str] | None = None
    method: TrainingMethod | None = None
    size: int | None = None
    label_column: str | None = None  # the result's column that holds the labels
