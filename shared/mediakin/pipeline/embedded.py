"""A job that runs on this machine, inside its output folder."""

import os
import re
from collections.abc import Iterable, Sequence
from pathlib import Path
from urllib.parse import urlsplit

import msgspec

from mediakin.errors import MediakinError
from mediakin.options import Options
from mediakin.pipeline.growth import copy_base
from mediakin.pipeline.job import Access, Job, JobSpec
from mediakin.pipeline.local import ProgressCallback, execute, worker_count
from mediakin.pipeline.stamps import inputs_unchanged
from mediakin.result.folder import OutputFolder
from mediakin.store import Store

Location = str | os.PathLike[str]

_LOGIN = re.compile(r"^(\w+://)[^/?#]*@")


def location_names(sources: Location | Iterable[Location]) -> list[str]:
    several = [sources] if isinstance(sources, str | os.PathLike) else sources
    return [os.fspath(source) for source in several]


def local_spec(sources: Sequence[str], options: Options, allow_hosts: Sequence[str]) -> JobSpec:
    """The user may read any of their own files, and fetch from the hosts that they typed."""
    located = tuple(
        dict.fromkeys(without_login(each) if is_url(each) else _path(each) for each in sources)
    )
    typed_hosts = tuple(_host(source) for source in located if is_url(source))
    allowed = tuple(_host(host) if is_url(host) else host for host in allow_hosts)
    return JobSpec(located, options, Access(private_hosts=typed_hosts + allowed))


def is_url(source: str) -> bool:
    return source[:8].lower().startswith(("http://", "https://"))


def run_in(
    folder: OutputFolder, spec: JobSpec, workers: int | None, on_progress: ProgressCallback
) -> None:
    """Run or resume the job in a folder that is claimed, and publish its result there."""
    processes = worker_count(workers)
    job = Job(Store(folder.workspace))
    if not _can_resume(job, spec):
        job.store.clear()
        if spec.growth:
            copy_base(Store(folder.path), job)
        job = Job.create(job.store, spec)
    try:
        execute(job, processes, on_progress)
    except MediakinError:
        # The user will mend something first, and this attempt's skips would then be stale.
        job.store.clear()
        raise
    folder.publish(folder.workspace / "result")


def _can_resume(job: Job, spec: JobSpec) -> bool:
    try:
        return job.spec == spec and inputs_unchanged(job)
    except (FileNotFoundError, msgspec.DecodeError):
        return False


def _path(source: str) -> str:
    path = Path(source).expanduser()
    if not source or not path.exists():
        raise MediakinError(
            f"There is no file or folder {source!r}. A URL starts with http:// or https://."
        )
    # Only the disk knows where `..` leads from a link.
    return str(path.resolve() if ".." in path.parts else path.absolute())


def without_login(source: str) -> str:
    """The crawler sends no login, and URLs are written into the result."""
    return _LOGIN.sub(r"\1", source)


def _host(url: str) -> str:
    try:
        return urlsplit(url).netloc.lower()
    except ValueError as error:
        raise MediakinError(f"{url} is not a valid URL: {error}.") from error
