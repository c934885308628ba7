"""A folder per cluster, with each object's files. The originals are only ever read."""

import io
import re
import shutil
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import chain, count
from pathlib import Path, PurePosixPath
from typing import BinaryIO

import numpy as np
from pathvalidate import sanitize_filename

from mediakin.collection.originals import Originals
from mediakin.collection.thumbnails import Thumbnails, objects_with_thumbnails
from mediakin.errors import MediakinError
from mediakin.media.formats import IMAGE_SIGNATURES, identify
from mediakin.medium import EMBEDDINGS, MEDIUM_BY_EXTENSION
from mediakin.numeric.blocks import Mask
from mediakin.objects import Item, MediaObject
from mediakin.result.files import ResultFiles
from mediakin.storage.drafts import whole_folder
from mediakin.storage.store import S3
from mediakin.storage.windows import is_device

NAME_BYTES = 100
_ENDINGS = {"JPEG": ".jpg", "JPEG2000": ".jp2"}
_MEDIA_SUFFIX = re.compile(r"\.(?!pdf|html?|php|aspx?|jsp|cgi)[a-z0-9]{2,4}", re.IGNORECASE)


@dataclass(frozen=True)
class ClusterFile:
    name: str  # the cluster's folder and the file, with a slash between them
    content: BinaryIO  # open until the next file is asked for
    path: str = ""  # the original, if that is a file of its own on this machine


@dataclass(frozen=True)
class Exported:
    files: int
    objects: int
    previews: int = 0  # of those, thumbnails that stand in for an original that cannot be had
    missing: int = 0  # originals that cannot be had, and have no thumbnail


def cluster_files(
    result: ResultFiles,
    originals: Originals,
    passing: Mask,
    on_missing: Callable[[Item], None] = lambda _: None,
) -> Iterator[ClusterFile]:
    """The files of one object share a stem."""
    folders = {cluster.id: safe_name(f"{cluster.id} {cluster.name}") for cluster in result.clusters}
    members = objects_with_thumbnails(result.collection, result.slots[passing].tolist(), most=1000)
    taken: set[str] = set()
    for label, (member, thumbnails) in zip(result.labels[passing].tolist(), members, strict=True):
        stem = _unused(f"{folders[label]}/{safe_name(member.id)}", "", taken)
        for file in _files(member, thumbnails, originals, on_missing):
            with file.content:
                yield ClusterFile(_unused(stem, file.name, taken), file.content, file.path)


def write_folders(
    result: ResultFiles, out: Path, *, links: bool = False, passing: Mask | None = None
) -> Exported:
    passing = np.ones(len(result.slots), bool) if passing is None else passing
    files = previews = 0
    missing: list[Item] = []
    with whole_folder(out) as draft:
        for file in cluster_files(result, Originals(result.collection), passing, missing.append):
            target = draft / file.name
            target.parent.mkdir(exist_ok=True)
            if links and file.path and not file.path.startswith(S3):
                _link(target, file.path)
            else:
                with target.open("xb") as copy:
                    shutil.copyfileobj(file.content, copy)
            files += 1
            previews += file.name.endswith(".preview.jpg")
    return Exported(files, int(passing.sum()), previews, len(missing))


def _link(target: Path, original: str) -> None:
    try:
        target.symlink_to(original)
    except OSError:  # Windows allows them only to administrators, and in Developer Mode
        try:
            target.hardlink_to(original)
        except OSError as error:
            raise MediakinError(
                f"Cannot link to {original}: {error.strerror}. Export to the same disk, or without "
                "--links, or turn on Windows' Developer Mode."
            ) from error


def _files(
    member: MediaObject,
    thumbnails: Thumbnails,
    originals: Originals,
    on_missing: Callable[[Item], None],
) -> Iterator[ClusterFile]:
    """Named by their endings alone."""
    if member.text:
        yield ClusterFile(".txt", io.BytesIO(member.text.encode()))
    seen = set()
    for position, item in enumerate(member.items):
        if item.medium in ("text", *EMBEDDINGS) or item.digest in seen:
            continue
        seen.add(item.digest)  # a video and its sound are one file
        if original := originals.open(item):
            yield ClusterFile(file_ending(item, original), original, item.path)
        elif position in thumbnails:
            yield ClusterFile(".preview.jpg", io.BytesIO(thumbnails[position]))
        else:
            on_missing(item)


def file_ending(item: Item, file: BinaryIO) -> str:
    """The source's, unless the item came out of a document or from a URL such as `photo.php`."""
    suffix = PurePosixPath(item.source.partition("?")[0]).suffix
    kind = identify(file)
    if kind in IMAGE_SIGNATURES:
        is_named = MEDIUM_BY_EXTENSION.get(suffix[1:].lower()) == "image"
        is_page = item.place.startswith("page ")  # drawn from a TIFF
        if is_page or not is_named:
            return _ENDINGS.get(kind, f".{kind.lower()}")
    return suffix if _MEDIA_SUFFIX.fullmatch(suffix) else ".bin"


def safe_name(name: str) -> str:
    safe = str(sanitize_filename(name, "_", max_len=NAME_BYTES)).strip(". ")
    return f"_{safe}" if not safe or is_device(safe) else safe


def _unused(stem: str, ending: str, taken: set[str]) -> str:
    """Also on disks that ignore case."""
    names = (f"{stem}{number}{ending}" for number in chain([""], (f" ({n})" for n in count(2))))
    name = next(name for name in names if name.casefold() not in taken)
    taken.add(name.casefold())
    return name
