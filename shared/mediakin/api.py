"""`mediakin.run` and `mediakin.load`."""

import os
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING

from mediakin.options import checked_options
from mediakin.pipeline.embedded import local_spec, run_into
from mediakin.pipeline.local import ProgressCallback

if TYPE_CHECKING:
    from mediakin.result.reader import Result

Location = str | os.PathLike[str]


def run(
    sources: Location | Iterable[Location],
    out: Location,
    *,
    workers: int | None = None,
    allow_hosts: Iterable[str] = (),
    on_progress: ProgressCallback = lambda _: None,
    **options: object,
) -> "Result":
    """Cluster the objects of folders, manifests and sites into the folder `out`.

    `options` are the fields of `mediakin.options.Options`, such as `k`, `seed` and `weights`.
    `allow_hosts` are private hosts, beyond those in `sources`, that may be fetched from.
    A call that was interrupted goes on where it stopped when it is repeated.
    """
    spec = local_spec(_names(sources), checked_options(options), _names(allow_hosts))
    run_into(Path(out).expanduser(), spec, workers, on_progress)
    return load(out)


def load(folder: Location) -> "Result":
    # Imported late: NumPy would delay the start of the workers.
    from mediakin.result.reader import Result

    return Result.open(Path(folder).expanduser())


def _names(sources: Location | Iterable[Location]) -> list[str]:
    several = [sources] if isinstance(sources, str | os.PathLike) else sources
    return [os.fspath(source) for source in several]
