"""`mediakin.run`, `mediakin.add` and `mediakin.load`."""

import atexit
import shutil
import tempfile
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import fields
from pathlib import Path
from typing import TYPE_CHECKING

from msgspec import UNSET, UnsetType
from msgspec.structs import replace

from mediakin.errors import MediakinError
from mediakin.medium import Medium
from mediakin.options import Location, MethodName, Options, Preset, checked_options, several
from mediakin.pipeline.addition import plan_addition, plan_sync
from mediakin.pipeline.executor import ProgressCallback
from mediakin.pipeline.local import local_spec, run_in
from mediakin.result.folder import OutputFolder
from mediakin.sources.frames import Given, Vectors, as_sources

if TYPE_CHECKING:
    from mediakin.api.result import Result
    from mediakin.tables.labels import GivenLabels

Categories = Sequence[str] | Mapping[str, str]


def run(
    sources: Given,
    out: Location | None = None,
    *,
    k: int | None = None,
    seed: int = 0,
    preset: Preset = "default",
    method: MethodName = "consensus",
    threshold: float | None = None,
    weights: Mapping[Medium, float] = {},
    categories: Categories = (),
    only_categories: bool = False,
    no_categories: bool = False,
    cache: bool = True,
    transcribe: bool = True,
    read_scans: bool = True,
    stop_words: Sequence[str] = (),
    report_columns: Sequence[str] = (),
    id_column: str | None = None,
    text_columns: Sequence[str] = (),
    image_columns: Sequence[str] = (),
    audio_columns: Sequence[str] = (),
    video_columns: Sequence[str] = (),
    embedding_columns: Sequence[str] = (),
    ignored_columns: Sequence[str] = (),
    label_column: str | None = None,
    subfolder_objects: bool = False,
    max_pages: int | None = None,
    depth: int | None = None,
    delay: float | None = None,
    same_host_only: bool = False,
    include: Sequence[str] = (),
    exclude: Sequence[str] = (),
    labels: "GivenLabels | None" = None,
    overwrite: bool = False,
    embeddings: Vectors = None,
    encoders: Iterable[Location] = (),
    device: str | None = None,
    workers: int | None = None,
    allow_hosts: Iterable[str] = (),
    on_progress: ProgressCallback = lambda _: None,
) -> "Result":
    """Cluster the objects of folders, manifests, sites, frames and lists into the folder `out`.

    With no `out`, the result lies in a temporary folder until Python ends; `Result.save` keeps it.
    The keywords up to `exclude` are the command line's options, the fields of `Options`.
    `categories` are names, `NAME: DESCRIPTION` or descriptions by name. `labels` are examples of
    categories: by id, or in a table with the columns `id` and `label`.
    `allow_hosts` are private hosts, beyond those in `sources`, that may be fetched from.
    `embeddings` are your own vectors: an array with a row for each row of the frame or list.
    `encoders` are models of your own, `hf:REPOSITORY` or folders, each used for its medium.
    With a `device`, such as "cuda", PyTorch runs the encoders there.
    `overwrite` allows replacing a result that holds added objects, edits or labels, or that
    is much fuller than the new one because sources failed.
    A call that was interrupted goes on where it stopped when it is repeated.
    """
    options = checked_options(_given_options(locals()))
    folder = OutputFolder(_temporary_folder() if out is None else Path(out).expanduser().absolute())
    with as_sources(sources, embeddings) as named, folder.claimed():
        spec = local_spec(named, options, several(allow_hosts))
        if not spec.sources:
            raise MediakinError("Name at least one folder, manifest or URL.")
        if not overwrite:
            folder.refuse_to_discard()
        run_in(
            folder,
            replace(
                spec,
                own_encoders=_located(several(encoders)),
                device=device,
                labels=_examples(labels),
            ),
            workers,
            on_progress,
            overwrite=overwrite,
        )
    return load(folder.path)


def add(
    result: Location,
    sources: Given = (),
    *,
    embeddings: Vectors = None,
    labels: "GivenLabels | None" = None,
    refit: bool = False,
    sync: bool = False,
    k: int | UnsetType | None = UNSET,
    seed: int | UnsetType = UNSET,
    preset: Preset | UnsetType = UNSET,
    method: MethodName | UnsetType = UNSET,
    threshold: float | UnsetType | None = UNSET,
    weights: Mapping[Medium, float] | UnsetType = UNSET,
    categories: Categories | UnsetType = UNSET,
    only_categories: bool | UnsetType = UNSET,
    no_categories: bool | UnsetType = UNSET,
    cache: bool = True,
    transcribe: bool | UnsetType = UNSET,
    read_scans: bool | UnsetType = UNSET,
    stop_words: Sequence[str] = (),
    report_columns: Sequence[str] | UnsetType = UNSET,
    id_column: str | UnsetType | None = UNSET,
    text_columns: Sequence[str] | UnsetType = UNSET,
    image_columns: Sequence[str] | UnsetType = UNSET,
    audio_columns: Sequence[str] | UnsetType = UNSET,
    video_columns: Sequence[str] | UnsetType = UNSET,
    embedding_columns: Sequence[str] | UnsetType = UNSET,
    ignored_columns: Sequence[str] | UnsetType = UNSET,
    label_column: str | UnsetType | None = UNSET,
    subfolder_objects: bool = False,
    max_pages: int | None = None,
    depth: int | None = None,
    delay: float | None = None,
    same_host_only: bool = False,
    include: Sequence[str] = (),
    exclude: Sequence[str] = (),
    device: str | None = None,
    workers: int | None = None,
    allow_hosts: Iterable[str] = (),
    on_progress: ProgressCallback = lambda _: None,
) -> "Result":
    """Add objects to the result in a folder. The same file or id again replaces its object.

    They are placed by the stored model. With `refit`, everything is clustered again, and clusters
    that persist keep their ids. `info.additions[-1]` tells what happened.
    With `sync`, unchanged objects stay as they are, and those that have left the sources go.
    An option that is left UNSET stays as the result has it. `stop_words` and `labels` join the
    result's. A refit follows the categories, the labels and the user's corrections.
    """
    given = _given_options(locals())
    base = load(result).store
    folder = OutputFolder(Path(result).expanduser().absolute())
    with as_sources(sources, embeddings) as named, folder.claimed():
        options, addition = plan_addition(base, given, refit, labels is not None)
        spec = local_spec(named, options, several(allow_hosts))
        spec = replace(spec, addition=addition, device=device, labels=_examples(labels))
        if sync:
            spec = plan_sync(base, spec)
        if not spec.sources and not refit:
            raise MediakinError("Name a source to add, or refit (--refit).")
        run_in(folder, spec, workers, on_progress)
    return load(result)


def load(folder: Location) -> "Result":
    # Imported late: NumPy would delay the start of the workers.
    from mediakin.api.result import Result

    return Result.open(Path(folder).expanduser())


def _temporary_folder() -> Path:
    folder = tempfile.mkdtemp(prefix="mediakin-")
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    return Path(folder)


def _given_options(arguments: Mapping[str, object]) -> dict[str, object]:
    names = (option.name for option in fields(Options))
    return {name: arguments[name] for name in names if arguments[name] is not UNSET}


def _examples(labels: "GivenLabels | None") -> dict[str, str]:
    if labels is None:
        return {}
    from mediakin.tables.labels import as_labels

    return as_labels(labels)


def _located(encoders: Sequence[str]) -> tuple[str, ...]:
    if not encoders:
        return ()
    from mediakin.encoders.catalogue import located

    return tuple(map(located, encoders))
