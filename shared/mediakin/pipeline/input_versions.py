"""Notes on the files that a job has read, which tell whether it is safe to resume."""

import os
import zlib
from collections.abc import Mapping
from pathlib import Path

import msgspec

from mediakin.errors import BadItemError
from mediakin.pipeline.job import Job
from mediakin.pipeline.units import Unit
from mediakin.storage.buckets import versions
from mediakin.storage.store import S3

InputVersion = tuple[int, int] | None  # size and modification time; None for a file that is missing


def input_version(path: Path) -> InputVersion:
    try:
        status = path.stat()
    except (OSError, ValueError):
        return None
    return status.st_size, status.st_mtime_ns


def listing_version(tags: Mapping[str, str]) -> InputVersion:
    """In place of those, for keys in a bucket: their number, and a checksum with their ETags."""
    return len(tags), zlib.crc32(msgspec.json.encode(tags, order="sorted"))


def _present_version(name: str) -> InputVersion:
    if not name.startswith(S3):
        return input_version(Path(name))
    try:
        return listing_version(versions(name))
    except BadItemError:
        return None


def write_input_versions(job: Job, unit: Unit, input_versions: dict[str, InputVersion]) -> None:
    if input_versions:
        # As bytes, since a file's name need not be UTF-8.
        by_bytes = {os.fsencode(path): noted for path, noted in input_versions.items()}
        job.work.write(f"stamps/{unit}", msgspec.msgpack.encode(by_bytes))


def inputs_unchanged(job: Job) -> bool:
    store = job.work / "stamps"
    return all(
        _present_version(os.fsdecode(path)) == before
        for key in store.keys()  # noqa: SIM118
        for path, before in msgspec.msgpack.decode(
            store.read(key), type=dict[bytes, InputVersion]
        ).items()
    )
