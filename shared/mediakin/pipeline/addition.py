"""Jobs that add objects to an earlier result, their *base*.

Such a job starts from a copy of the base, appends shards to it, and runs the usual stages.
Unless it refits, those apply the base's model where they would fit one.
"""

import hashlib
from collections.abc import Mapping
from dataclasses import asdict, replace

from mediakin.collection import Collection
from mediakin.errors import MediakinError
from mediakin.options import STAR_METHODS, Options, checked_options, steering
from mediakin.pipeline.job import AdditionSpec, Job
from mediakin.result.history import History
from mediakin.result.paths import DATA, HIERARCHY, RUN, USER
from mediakin.result.records import RunInfo
from mediakin.storage.store import Store

# The base's values of these hold for its additions. The others describe the new sources.
MODEL_OPTIONS = ("method", "k", "threshold", "seed", "weights", "preset")
# These hold too, for the manifests that have such columns.
COLUMN_OPTIONS = ("id_column", "text_columns", "image_columns", "audio_columns", "video_columns")
# These hold unless they are given.
READING_OPTIONS = ("transcribe", "read_scans")
BASE_FILES = (RUN, HIERARCHY)
INHERITED_FOLDERS = (DATA, USER)


def plan_addition(
    base: Store, given: Mapping[str, object], refit: bool
) -> tuple[Options, AdditionSpec]:
    info = base.read_json(RUN, RunInfo)
    kept = {name: value for name, value in asdict(info.options).items() if name in MODEL_OPTIONS}
    method = checked_options({"method": given.get("method", info.options.method)}).method
    columns = {name: getattr(info.options, name) for name in COLUMN_OPTIONS if name not in given}
    reading = {name: getattr(info.options, name) for name in READING_OPTIONS}
    options = checked_options(kept | columns | reading | {steering(method)[1]: None} | dict(given))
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
        raise MediakinError(
            f"The method {method} cannot place new objects, since each one may change the "
            "clusters of the others. Refit as well (--refit)."
        )
    own_files = [RUN, *(f"{USER}/{key}" for key in (base / USER).keys())]  # noqa: SIM118
    digest = hashlib.sha256(b"".join(map(base.read, own_files))).hexdigest()
    return options, AdditionSpec(
        History(base).addition_count + 1, refit, digest, inherited_columns=tuple(columns)
    )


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
