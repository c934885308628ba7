"""A job that runs on this machine, inside its output folder."""

from collections.abc import Sequence
from pathlib import Path
from urllib.parse import urlsplit

import msgspec

from mediakin.cores import worker_count
from mediakin.encoders.devices import workers_on
from mediakin.errors import MediakinError
from mediakin.options import Options
from mediakin.pipeline.addition import copy_base
from mediakin.pipeline.executor import ProgressCallback, execute
from mediakin.pipeline.input_versions import inputs_unchanged
from mediakin.pipeline.job import Access, Job, JobSpec
from mediakin.pipeline.resuming import crawled_in_vain, reopen_crawl
from mediakin.pipeline.scheduler import UnitStoppedError
from mediakin.result.folder import OutputFolder
from mediakin.storage.buckets import checked_location
from mediakin.storage.store import S3, Store
from mediakin.web.urls import is_url, scheme_advice, without_login


def local_spec(sources: Sequence[str], options: Options, allow_hosts: Sequence[str]) -> JobSpec:
    """The user may read any of their own files, and fetch from the hosts that they typed."""
    located = tuple(
        dict.fromkeys(without_login(each) if is_url(each) else _path(each) for each in sources)
    )
    typed_hosts = tuple(_host(source) for source in located if is_url(source))
    allowed = tuple(_host(host) if is_url(host) else host for host in allow_hosts)
    return JobSpec(located, options, Access(private_hosts=typed_hosts + allowed))


def run_in(
    folder: OutputFolder,
    spec: JobSpec,
    workers: int | None,
    on_progress: ProgressCallback,
    *,
    overwrite: bool = False,
) -> None:
    """Run or resume the job in a folder that is claimed, and publish its result there."""
    processes = worker_count(workers_on(spec.device, workers))
    job = Job(Store(folder.workspace))
    if _can_resume(job, spec):
        reopen_crawl(job)
    else:
        job.store.clear()
        if spec.addition:
            copy_base(Store(folder.path), job)
        job = Job.create(job.store, spec)
    try:
        execute(job, processes, on_progress)
        if not overwrite and not spec.addition:
            # Imported late: NumPy would delay the start of the workers.
            from mediakin.result.replacing import refuse_poorer

            refuse_poorer(folder.path, folder.workspace / "result")
    except MediakinError as error:
        # The user will mend something first, and this attempt's skips would then be stale.
        if not isinstance(error, UnitStoppedError):
            job.store.clear()
        raise
    folder.publish(folder.workspace / "result")


def _can_resume(job: Job, spec: JobSpec) -> bool:
    try:
        is_same = job.spec == spec.as_of(job.spec.version)
        return is_same and inputs_unchanged(job) and not crawled_in_vain(job)
    except (FileNotFoundError, msgspec.DecodeError):
        return False


def _path(source: str) -> str:
    if source.startswith(S3):
        return checked_location(source)
    path = Path(source).expanduser()
    if not source or not path.exists():
        raise MediakinError(
            scheme_advice(source)
            or f"There is no file or folder {source!r}. A URL starts with http:// or https://."
        )
    # Only the disk knows where `..` leads from a link.
    return str(path.resolve() if ".." in path.parts else path.absolute())


def _host(url: str) -> str:
    try:
        return urlsplit(url).netloc.lower()
    except ValueError as error:
        raise MediakinError(f"{url} is not a valid URL: {error}.") from error
