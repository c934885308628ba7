"""How many cores this process may use."""

import math
import os
from contextlib import suppress
from functools import cache
from pathlib import Path

from mediakin.errors import MediakinError


@cache
def core_count(root: Path = Path("/")) -> int:
    """Within its affinity and, in a container, its CPU quota."""
    affinity = os.sched_getaffinity(0) if hasattr(os, "sched_getaffinity") else None
    limits = [len(affinity) if affinity else os.cpu_count() or 1]
    groups = root / "sys/fs/cgroup"
    with suppress(OSError, ValueError):  # cgroup v1, in which -1 is no quota
        quota, period = ((groups / f"cpu/cpu.cfs_{n}_us").read_text() for n in ("quota", "period"))
        limits.append(math.ceil(int(quota) / int(period)))
    with suppress(OSError):  # cgroup v2, in which every group above the process counts too
        own = Path((root / "proc/self/cgroup").read_text().rpartition("::/")[2].strip())
        for group in (own, *own.parents):
            with suppress(OSError, ValueError):  # "max" is no quota
                quota, period = (groups / group / "cpu.max").read_text().split()
                limits.append(math.ceil(int(quota) / int(period)))
    return min(limit for limit in limits if limit > 0)


def worker_count(asked: int | None) -> int:
    if asked is not None and asked < 1:
        raise MediakinError(f"workers must be at least 1, not {asked}.")
    return asked or core_count()
