"""The files on this machine that a job would read, for a client that has to upload them."""

import os
import posixpath
from collections import defaultdict
from dataclasses import dataclass
from itertools import accumulate, chain
from pathlib import Path

from mediakin.collection import Collection, Survey
from mediakin.errors import MediakinError
from mediakin.options import Options
from mediakin.pipeline.job import AdditionSpec, Job, JobSpec
from mediakin.pipeline.plan import LIST
from mediakin.pipeline.task import Task
from mediakin.sources.dispatch import Sources
from mediakin.sources.files import extension, is_tar
from mediakin.sources.frames import recorded
from mediakin.sources.listing import Listing, Record
from mediakin.sources.trees import ANCHOR, DiskTree
from mediakin.storage.store import scratch_store
from mediakin.tables.extensions import WORKBOOKS
from mediakin.tables.schema import ABOVE

_SMALL_FRAME = 1 << 20  # is listed in memory, which saves a prediction a third of its time


@dataclass(frozen=True)
class Needed:
    top: Path  # the folder that the source and its relative paths stay within
    relative: list[Path]  # the files that are found from the source
    absolute: list[Path]  # those that a manifest names by their whole path
    place: Path | None = None  # where a frame counts as lying, if it names relative paths


class _PathListing(Listing):
    def __init__(self, task: Task) -> None:
        super().__init__(task)
        self.paths: list[str] = []

    def add(self, record: Record) -> None:
        self.paths.extend(attachment.file.path for attachment in record.attachments)


class _NotingTree(DiskTree):
    """Notes how a manifest names its files."""

    def __init__(self, task: Task) -> None:
        super().__init__(task)
        self._is_frame = any(map(_is_frame, task.job.spec.sources))
        self.absolute: set[str] = set()
        self.relative: defaultdict[str, set[str]] = defaultdict(set)  # with the folders on the way

    def joined(self, folder: str, name: str) -> str:
        if self._is_frame and name == ABOVE:
            return Path.cwd().as_posix()
        path = super().joined(folder, name)
        if ANCHOR.match(name):
            self.absolute.add(os.path.normpath(path))
        else:
            way = accumulate(name.split("/")[:-1], posixpath.join, initial=folder)
            self.relative[os.path.normpath(path)].update(way if ".." in name else ())
        return path


def files_needed(source: str, options: Options, inherited: tuple[str, ...] = ()) -> Needed:
    """Found by listing the source, so that nothing is sent that a local run would ignore.

    `inherited` are the column options that are an earlier result's, as in `AdditionSpec`.
    """
    # An archive needs nothing outside it, and listing it would unpack it.
    if (extension(source) == "zip" or is_tar(source)) and Path(source).is_file():
        return Needed(Path(source).parent, [Path(source)], [])
    is_small = _is_frame(source) and Path(source).stat().st_size <= _SMALL_FRAME
    with scratch_store(in_memory=is_small) as scratch:
        addition = AdditionSpec(0, False, "", inherited_columns=inherited) if inherited else None
        task = Task(Job.create(scratch, JobSpec((source,), options, addition=addition)), LIST)
        if addition:
            Collection(task.job.base).write_survey(Survey((), "en", {}))
        listing, disk = _PathListing(task), _NotingTree(task)
        try:
            Sources(listing).list_all(disk)
        except MediakinError:
            # Beside the other sources it may be a document. If not, the job says what is wrong.
            if extension(source) not in WORKBOOKS:
                raise
        listing.finish()
    found = chain(
        task.input_versions,  # manifests, lists, sitemaps and archives
        listing.paths,
        (file.path for page in listing.seeds.saved for file in (page.file, *page.files.values())),
        (row.source for row in task.skipped),  # so that the job reports them too
    )
    files = {os.path.normpath(path): Path(path) for path in found if os.path.isfile(path)}  # noqa: PTH113
    relative = [name for name in files if name in disk.relative or name not in disk.absolute]
    folders, place = {source if Path(source).is_dir() else str(Path(source).parent)}, None
    if _is_frame(source) and (relative := [name for name in relative if name != source]):
        folders, place = {str(Path.cwd())}, Path.cwd().joinpath(*Path(source).parts[-2:])
    elif _is_frame(source):
        relative = [source]
    for name in relative:
        folders |= {str(Path(name).parent), *map(os.path.normpath, disk.relative.get(name, ()))}
    return Needed(
        Path(os.path.commonpath(list(folders))),
        [files[name] for name in relative],
        [files[name] for name in files if name in disk.absolute],
        place,
    )


def _is_frame(source: str) -> bool:
    return recorded(source) != source
