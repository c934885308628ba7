"""Notes on the files that a job has read, which tell whether it is safe to resume."""

from pathlib import Path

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
        job.work.write_json(f"stamps/{unit}", stamps)


def inputs_unchanged(job: Job) -> bool:
    store = job.work / "stamps"
    return all(
        stamp(Path(path)) == before
        for key in store.keys()  # noqa: SIM118
        for path, before in store.read_json(key, dict[str, Stamp]).items()
    )
