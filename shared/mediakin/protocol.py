"""The JSON that the gateway and its clients exchange."""

import re
from dataclasses import dataclass
from datetime import datetime
from pathlib import PurePath
from typing import Generic, Literal, TypeVar

from mediakin.medium import Medium
from mediakin.options import Options
from mediakin.pipeline.job import upload_key
from mediakin.pipeline.plan import StageProgress
from mediakin.result.losses import Loss
from mediakin.result.records import Assignment

State = Literal["queued", "running", "succeeded", "failed", "cancelled"]
Entry = TypeVar("Entry")

MEGABYTE = 1_000_000
# A form's field for files whose names are percent-encoded. In `files`, `%22` stands for `"`.
ENCODED_FILES = "encoded_files"


@dataclass(frozen=True)
class ResultCounts:
    """The last three are what the job itself did to the result that it added to."""

    objects: int
    clusters: int
    added: int = 0
    replaced: int = 0
    removed: int = 0


@dataclass(frozen=True, kw_only=True)
class JobStatus:
    """A job, as it stands now."""

    id: str
    state: State
    attempt: int
    sources: tuple[str, ...]
    options: Options
    created: datetime
    ended: datetime | None = None
    error: str | None = None
    stages: tuple[StageProgress, ...] = ()
    # Services that the job needs now, and that have no worker.
    waiting_for: tuple[str, ...] = ()
    # For a training, the job whose result it learns from.
    classifies: str | None = None
    loss: Loss | None = None
    name: str = ""
    # For an addition, the job whose result it starts from, and what it was asked for.
    add_to: str | None = None
    refit: bool = False
    sync: bool = False
    rerun_of: str | None = None  # the job whose files it took
    counts: ResultCounts | None = None  # once it has succeeded

    @property
    def active(self) -> bool:
        return self.state in ("queued", "running")


@dataclass(frozen=True)
class Page(Generic[Entry]):
    """A stretch of a list that has `total` entries."""

    total: int
    offset: int
    items: list[Entry]


class ObjectSummary(Assignment, frozen=True, kw_only=True):
    """A row of assignments.csv, with what the object is."""

    source: str
    title: str
    excerpt: str
    media: dict[Medium, int]  # how many items of each
    fields: dict[str, str]


@dataclass(frozen=True)
class Problem:
    """Why a request was refused, and the way out."""

    detail: str


@dataclass(frozen=True)
class Uploaded:
    """Files that wait for a job, which gives this id as `files_of`."""

    id: str


@dataclass(frozen=True)
class Removal:
    """The objects to erase from a job's result."""

    ids: tuple[str, ...]


@dataclass(frozen=True)
class Limits:
    """What this gateway accepts."""

    max_upload_megabytes: int
    max_upload_files: int
    max_unpacked_megabytes: int
    max_active_jobs: int

    def upload_excess(self, size: int, file_count: int) -> str | None:
        if size > self.max_upload_megabytes * MEGABYTE:
            return (
                f"The upload is larger than {self.max_upload_megabytes:,} MB. Put the files under "
                "the gateway's MEDIAKIN_INPUT_ROOT, or raise its MEDIAKIN_MAX_UPLOAD_MEGABYTES."
            )
        if file_count > self.max_upload_files:
            return (
                f"The upload has more than {self.max_upload_files:,} files. Put them under "
                "the gateway's MEDIAKIN_INPUT_ROOT, or raise its MEDIAKIN_MAX_UPLOAD_FILES."
            )
        return None


def is_upload_name(name: str) -> bool:
    return "\0" not in name and is_plain_name(upload_key(name))


def is_plain_name(name: str) -> bool:
    """Whether this is a relative path, with `/` between its parts, that any store can hold."""
    parts = tuple(name.split("/"))
    return (
        # Control characters, bytes that are not text, and the ending of a store's own drafts.
        not re.search(r"[\x00-\x1f\x7f\ud800-\udfff]|#\d+$", name)
        and PurePath(name).parts == parts
        and not PurePath(name).anchor
        and ".." not in parts
        and len(name.encode()) <= 900
        and all(len(part.encode()) <= 253 for part in parts)
    )
