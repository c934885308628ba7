"""Whether labels can be learnt from, and what the user should know of them."""

from collections import Counter
from collections.abc import Mapping, Sequence
from unicodedata import normalize

from mediakin.classification.records import MOST_EXAMPLES, checked_settings
from mediakin.classification.stored import Classification
from mediakin.errors import MediakinError
from mediakin.options import MOST_CLASSES, TrainingOptions
from mediakin.tables.labels import GivenLabels, as_labels

_NAMED = 5


def check_classes(labels: Mapping[str, str], ids: Sequence[str]) -> list[str]:
    """Raise if the labels are of no use to anything. Otherwise return notes on the doubtful."""
    sizes, unknown = _sizes(labels, ids)
    if not sizes:
        raise MediakinError(
            f"No labelled id is in the result: the labels have ids such as {unknown[0]!r}, "
            f"the result such as {ids[0]!r}."
        )
    if len(sizes) > MOST_CLASSES:
        raise MediakinError(
            f"The labels have {len(sizes):,} classes, and the limit is {MOST_CLASSES}. "
            "Check that the column `label` holds classes, or merge some."
        )
    notes = []
    if unknown:
        notes.append(f"Labels are unused while their ids are not in the result: {listed(unknown)}.")
    spellings = Counter(map(_plain, sizes))
    if alike := sorted((label for label in sizes if spellings[_plain(label)] > 1), key=_plain):
        notes.append(f"Classes that are spelt almost alike are kept apart: {listed(alike)}.")
    return notes


def check_labels(labels: Mapping[str, str], ids: Sequence[str], how: TrainingOptions) -> list[str]:
    """The same for the classifier, which needs more."""
    if not labels:
        raise MediakinError("This result has no labels yet. Give some (--labels).")
    notes, (sizes, unknown) = check_classes(labels, ids), _sizes(labels, ids)
    single = sorted(label for label, size in sizes.items() if size == 1)
    if len(sizes) == 1:
        others = f" These ids are not in it: {listed(unknown)}." if unknown else ""
        raise MediakinError(
            f"Every labelled object of the result is {next(iter(sizes))!r}. "
            f"Label some of at least one other class.{others}"
        )
    if len(single) == len(sizes) and how.method != "blend":
        raise MediakinError(
            f"Every class has only one example, so {how.method} has nothing to select by. "
            "Label a second of each, or use the method blend."
        )
    if single:
        notes.append(
            f"A class with only one example is predicted, but cannot be cross-validated: "
            f"{listed(single)}. Label a few more."
        )
    if sizes.total() > MOST_EXAMPLES:
        notes.append(
            f"Each member learns from a sample of {MOST_EXAMPLES:,} labels. All are checked."
        )
    return notes


def _sizes(labels: Mapping[str, str], ids: Sequence[str]) -> tuple[Counter[str], list[str]]:
    """Of the classes in the result; and the labelled ids that it lacks."""
    known = set(ids)
    sizes = Counter(label for object_id, label in labels.items() if object_id in known)
    return sizes, [object_id for object_id in labels if object_id not in known]


def _plain(label: str) -> str:
    return "".join(filter(str.isprintable, normalize("NFKC", label))).casefold().rstrip(".")


def listed(names: Sequence[str]) -> str:
    more = f" and {len(names) - _NAMED:,} more" if len(names) > _NAMED else ""
    return ", ".join(map(repr, names[:_NAMED])) + more


def accept_training(
    stored: Classification,
    ids: Sequence[str],
    labels: GivenLabels | None,
    method: str | None,
    size: int | None,
) -> tuple[dict[str, str], TrainingOptions]:
    """Check what is asked, then store any new labels. Without them, the last training repeats."""
    settings = checked_settings(
        method, size, stored.settings if labels is None else TrainingOptions()
    )
    wanted = stored.labels if labels is None else as_labels(labels)
    check_labels(wanted, ids, settings)
    if labels is not None:
        stored.replace_labels(wanted)
    return wanted, settings
