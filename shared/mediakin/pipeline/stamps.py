"""Notes on the files that a job has read, which tell whether it is safe to resume."""

import os
from pathlib import Path

import msgspec

from mediakin.pipeline.job import Job
from mediakin.pipeline.units import Unit

Stamp = tuple[int, int] | None  # size and modification time; None for a file that is missing


def stamp(path: Path) -> Stamp:
    try:
        status = path.stat()
    except (OSError, ValueError):
        return None
    return status.st_size, status.st_mtime_ns


def write_stamps(job: Job, unit: Unit, stamps: dict[str, Stamp]) -> None:
    if stamps:
        # As bytes, since a file's name need not be UTF-8.
        by_bytes = {os.fsencode(path): noted for path, noted in stamps.items()}
        job.work.write(f"stamps/{unit}", msgspec.msgpack.encode(by_bytes))


def inputs_unchanged(job: Job) -> bool:
    store = job.work / "stamps"
    return all(
        stamp(Path(os.fsdecode(path))) == before
        for key in store.keys()  # noqa: SIM118
        for path, before in msgspec.msgpack.decode(store.read(key), type=dict[bytes, Stamp]).items()
    )
