"""Notes on the files that a job has read, which tell whether it is safe to resume."""

import os
from pathlib import Path

import msgspec

from mediakin.pipeline.job import Job
from mediakin.pipeline.units import Unit

InputVersion = tuple[int, int] | None  # size and modification time; None for a file that is missing


def input_version(path: Path) -> InputVersion:
    try:
        status = path.stat()
    except (OSError, ValueError):
        return None
    return status.st_size, status.st_mtime_ns


def write_input_versions(job: Job, unit: Unit, input_versions: dict[str, InputVersion]) -> None:
    if input_versions:
        # As bytes, since a file's name need not be UTF-8.
        by_bytes = {os.fsencode(path): noted for path, noted in input_versions.items()}
        job.work.write(f"stamps/{unit}", msgspec.msgpack.encode(by_bytes))


def inputs_unchanged(job: Job) -> bool:
    store = job.work / "stamps"
    return all(
        input_version(Path(os.fsdecode(path))) == before
        for key in store.keys()  # noqa: SIM118
        for path, before in msgspec.msgpack.decode(
            store.read(key), type=dict[bytes, InputVersion]
        ).items()
    )
