"""Jobs that add objects to an earlier result, their *base*.

Such a job starts from a copy of the base, appends shards to it, and runs the usual stages.
Unless it refits, those apply the base's model where they would fit one.
"""

import hashlib
from collections.abc import Mapping
from dataclasses import asdict, replace
from typing import Any

import msgspec

from mediakin.collection import Collection
from mediakin.errors import MediakinError
from mediakin.medium import EMBEDDINGS
from mediakin.options import (
    COLUMN_OPTIONS,
    LISTING_OPTIONS,
    MODEL_OPTIONS,
    PREDICTION_OPTIONS,
    READING_OPTIONS,
    SHOWING_OPTIONS,
    STAR_METHODS,
    STEERING_OPTIONS,
    Options,
    checked_options,
    count_options,
)
from mediakin.pipeline.job import AdditionSpec, Job, JobSpec
from mediakin.result.history import History
from mediakin.result.paths import DATA, HIERARCHY, RUN, USER
from mediakin.result.records import RunInfo
from mediakin.storage.store import Store
from mediakin.web.urls import is_url
from mediakin.words.locations import last_name

BASE_FILES = (RUN, HIERARCHY)
INHERITED_FOLDERS = (DATA, USER)


def plan_addition(
    base: Store, given: Mapping[str, object], refit: bool, has_labels: bool = False
) -> tuple[Options, AdditionSpec]:
    info = base.read_json(RUN, RunInfo)
    kept = {name: value for name, value in asdict(info.options).items() if name in MODEL_OPTIONS}
    method = checked_options({"method": given.get("method", info.options.method)}).method
    columns = inherited_columns(info, given)
    reading = {name: getattr(info.options, name) for name in READING_OPTIONS + SHOWING_OPTIONS}
    # What was last said of categories holds.
    implied: dict[str, object] = {count_options(method)[1]: None}
    if given.get("no_categories"):
        implied |= {"categories": (), "only_categories": False}
    elif refit and (has_labels or any(map(given.get, (*STEERING_OPTIONS, "label_column")))):
        implied["no_categories"] = False
    options = checked_options(kept | columns | reading | implied | dict(given))
    stop_words = dict.fromkeys((*info.options.stop_words, *options.stop_words))
    options = replace(options, stop_words=tuple(stop_words))
    if options.preset != info.options.preset:
        raise MediakinError(
            f"This result has the features of the preset {info.options.preset}. "
            f"Leave the preset out, or start a new run for {options.preset}."
        )
    changed = [name for name in kept if getattr(options, name) != kept[name]]
    if changed and not refit:
        raise MediakinError(f"To change {changed[0]}, refit as well (--refit).")
    if not refit and method in STAR_METHODS:
        raise MediakinError(f"{_cannot_place(method)} Refit as well (--refit).")
    own_files = [RUN, *(f"{USER}/{key}" for key in (base / USER).keys())]  # noqa: SIM118
    digest = hashlib.sha256(b"".join(map(base.read, own_files))).hexdigest()
    return options, AdditionSpec(
        History(base).addition_count + 1, refit, digest, inherited_columns=tuple(columns)
    )


def inherited_columns(info: RunInfo, given: Mapping[str, object]) -> dict[str, Any]:
    """The column options of the base that are not given anew."""
    columns = {name: getattr(info.options, name) for name in COLUMN_OPTIONS if name not in given}
    if "embedding_columns" in columns:  # also those that came as an array, and so were never named
        used = (it.encoder for medium, it in info.media.items() if medium in EMBEDDINGS)
        columns["embedding_columns"] = tuple(dict.fromkeys((*columns["embedding_columns"], *used)))
    return columns


def plan_prediction(base: Store, given: Mapping[str, object]) -> tuple[Options, AdditionSpec]:
    """Without the cache unless it is asked for, since writing to it takes longer than a text."""
    if others := sorted(given.keys() - PREDICTION_OPTIONS):
        raise MediakinError(
            f"A prediction takes no option {others[0]!r}, only {', '.join(PREDICTION_OPTIONS)}."
        )
    options, addition = plan_addition(base, {"cache": False, **given}, refit=True)
    if options.method in STAR_METHODS:
        raise MediakinError(f"{_cannot_place(options.method)} Add them, and refit (--refit).")
    return options, msgspec.structs.replace(addition, number=0, refit=False, predicts=True)


def plan_sync(base: Store, spec: JobSpec) -> JobSpec:
    """Sources are listed as they were the last time, or objects would seem to have left them."""
    assert spec.addition
    info = base.read_json(RUN, RunInfo)
    if not spec.sources:
        raise MediakinError(f"Name the sources to sync with, such as {info.sources[0]}.")
    first = info.listed_with if info.additions else listing_options(info.options)
    jobs = [(info.sources, first), *((it.sources, it.listed_with) for it in info.additions)]
    last = {source: used for sources, used in jobs for source in sources}
    given = listing_options(spec.options)
    by_name = {_last_name(source): used for source, used in last.items()}  # as it may have moved
    found = {source: last.get(source, by_name.get(_last_name(source))) for source in spec.sources}
    wanted = {source: used | given for source, used in found.items() if used is not None}
    first_source, common = next(iter(wanted.items()), ("", given))
    for source, used in wanted.items():
        if msgspec.json.encode(used, order="sorted") != msgspec.json.encode(common, order="sorted"):
            raise MediakinError(
                f"{first_source} and {source} were read with different options. "
                "Sync them one at a time."
            )
    options = checked_options(asdict(spec.options) | common)
    addition = msgspec.structs.replace(spec.addition, sync=True)
    return msgspec.structs.replace(spec, options=options, addition=addition)


def listing_options(options: Options) -> dict[str, Any]:
    """Those that differ from their defaults."""
    values = {name: getattr(options, name) for name in LISTING_OPTIONS}
    return {name: value for name, value in values.items() if value != getattr(Options(), name)}


def copy_base(base: Store, job: Job) -> None:
    """Before the job starts, so that it does not matter what becomes of the base afterwards."""
    for name in BASE_FILES:
        base.copy(name, job.base)
    _copy_folders(base, job.base)


def inherit(job: Job) -> int:
    """Begin the job's result with its base's, if it has one. Returns the number of shards there."""
    if job.spec.addition is None:
        return 0
    _copy_folders(job.base, job.result)
    return len(Collection(job.base).survey.shards)


def _copy_folders(source: Store, target: Store) -> None:
    for name in INHERITED_FOLDERS:
        for key in (source / name).keys():  # noqa: SIM118
            (source / name).copy(key, target / name)


def _last_name(source: str) -> str:
    return source if is_url(source) else last_name(source)


def _cannot_place(method: str) -> str:
    return (
        f"The method {method} cannot place new objects, since each one may change the "
        "clusters of the others."
    )
