"""`mediakin.run`, `mediakin.add` and `mediakin.load`."""

from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING

from msgspec.structs import replace

from mediakin.errors import MediakinError
from mediakin.medium import Medium
from mediakin.options import checked_options
from mediakin.pipeline.embedded import Location, local_spec, location_names, run_in
from mediakin.pipeline.growth import plan_growth
from mediakin.pipeline.local import ProgressCallback
from mediakin.result.folder import OutputFolder

if TYPE_CHECKING:
    from mediakin.result.reader import Result


def run(
    sources: Location | Iterable[Location],
    out: Location,
    *,
    overwrite: bool = False,
    encoders: Iterable[Location] = (),
    workers: int | None = None,
    allow_hosts: Iterable[str] = (),
    on_progress: ProgressCallback = lambda _: None,
    **options: object,
) -> "Result":
    """Cluster the objects of folders, manifests and sites into the folder `out`.

    `options` are the fields of `mediakin.options.Options`, such as `k`, `seed` and `weights`.
    `allow_hosts` are private hosts, beyond those in `sources`, that may be fetched from.
    `encoders` are folders with ONNX encoders of your own, each used for its medium.
    `overwrite` allows replacing a result that holds added objects, edits or labels.
    A call that was interrupted goes on where it stopped when it is repeated.
    """
    spec = local_spec(
        location_names(sources), checked_options(options), location_names(allow_hosts)
    )
    if not spec.sources:
        raise MediakinError("Name at least one folder, manifest or URL.")
    folder = OutputFolder(Path(out).expanduser().absolute())
    with folder.claimed():
        if not overwrite:
            folder.refuse_to_discard()
        run_in(
            folder,
            replace(spec, encoders=_by_medium(location_names(encoders))),
            workers,
            on_progress,
        )
    return load(out)


def add(
    result: Location,
    sources: Location | Iterable[Location] = (),
    *,
    refit: bool = False,
    workers: int | None = None,
    allow_hosts: Iterable[str] = (),
    on_progress: ProgressCallback = lambda _: None,
    **options: object,
) -> "Result":
    """Add objects to the result in a folder. One with a known id replaces the earlier one.

    They are placed by the stored model. With `refit`, everything is clustered again, and clusters
    that persist keep their ids and names. `info.additions[-1]` tells what happened.
    """
    base = load(result).store
    folder = OutputFolder(Path(result).expanduser().absolute())
    with folder.claimed():
        grown_options, growth = plan_growth(base, options, refit)
        spec = local_spec(location_names(sources), grown_options, location_names(allow_hosts))
        if not spec.sources and not refit:
            raise MediakinError("Name a source to add, or refit (--refit).")
        run_in(folder, replace(spec, growth=growth), workers, on_progress)
    return load(result)


def load(folder: Location) -> "Result":
    # Imported late: NumPy would delay the start of the workers.
    from mediakin.result.reader import Result

    return Result.open(Path(folder).expanduser())


def _by_medium(encoders: list[str]) -> dict[Medium, str]:
    if not encoders:
        return {}
    from mediakin.encoders.catalogue import describe

    return {info.medium: info.name for info in map(describe, encoders)}
