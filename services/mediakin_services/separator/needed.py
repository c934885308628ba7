"""The files on this machine that a job would read, for a client that has to upload them."""

import os
import tempfile
from collections.abc import Sequence
from itertools import chain
from pathlib import Path

from mediakin.options import Options
from mediakin.pipeline.ingest import LIST
from mediakin.pipeline.job import Job, JobSpec
from mediakin.pipeline.task import Task
from mediakin.store import Store
from mediakin_services.separator.files import extension
from mediakin_services.separator.listing import Listing
from mediakin_services.separator.records import Record
from mediakin_services.separator.sources import Sources


class _PathListing(Listing):
    def __init__(self, task: Task) -> None:
        super().__init__(task)
        self.paths: list[str] = []

    def add(self, record: Record) -> None:
        self.paths.extend(attachment.file.path for attachment in record.attachments)


def files_needed(paths: Sequence[str], options: Options) -> list[Path]:
    """Found by listing the sources, so that nothing is sent that a local run would ignore."""
    # A zip needs nothing outside it, and listing it would unpack it.
    zips = [path for path in paths if extension(path) == "zip" and Path(path).is_file()]
    spec = JobSpec(tuple(path for path in paths if path not in zips), options)
    with tempfile.TemporaryDirectory() as scratch:
        task = Task(Job.create(Store(scratch), spec), LIST)
        listing = _PathListing(task)
        Sources(listing).list_all()
        listing.finish()
    pages = listing.seeds.saved
    found = chain(
        zips,
        task.stamps,  # manifests, lists, sitemaps and archives
        listing.paths,
        (file.path for page in pages for file in (page.file, *page.files.values())),
        (row.source for row in task.skipped),  # so that the job reports them too
    )
    return [Path(path) for path in dict.fromkeys(found) if os.path.isfile(path)]  # noqa: PTH113
