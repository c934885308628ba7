"""Whose turn it is, at a cost that does not grow with the number of jobs.

Jobs of like size form a class. Within a class the oldest goes first, so that jobs end one after
another and not all at the end. The classes share the processes evenly, so that a small job passes a
large one, and no stream of small jobs stops it.
"""

from bisect import bisect_left, insort
from collections import Counter
from collections.abc import Collection
from itertools import count
from typing import NamedTuple

# A small job with every medium has about 20 units, and takes under half a minute of work.
SMALL = 32
# So a job waits only for older ones that are at most this many times its size.
CLASS_RATIO = 4

_Lane = tuple[int, str]  # a class and a service


class JobStanding(NamedTuple):
    size_class: int
    waiting: Collection[str]  # the services for which the job has a unit ready
    out: Collection[str]  # the service of each unit that it has out


def size_class(units: int, seconds: float) -> int:
    """From the units known so far and the time that the finished ones took, so a job moves up."""
    return next(rank for rank in count() if max(units, seconds) <= SMALL * CLASS_RATIO**rank)


class Turns:
    """A job is known by its number. The lower it is, the older the job."""

    def __init__(self) -> None:
        self._standings: dict[int, JobStanding] = {}
        self._queues: dict[_Lane, list[int]] = {}  # sorted
        self._out: Counter[_Lane] = Counter()
        self._last_served: Counter[_Lane] = Counter()
        self._clock = count(1)

    def place(self, job: int, standing: JobStanding) -> None:
        self.remove(job)
        self._standings[job] = standing
        self._out.update((standing.size_class, service) for service in standing.out)
        for service in standing.waiting:
            insort(self._queues.setdefault((standing.size_class, service), []), job)

    def remove(self, job: int) -> None:
        if standing := self._standings.pop(job, None):
            self._out.subtract((standing.size_class, service) for service in standing.out)
            for service in standing.waiting:
                queue = self._queues[standing.size_class, service]
                del queue[bisect_left(queue, job)]

    def take(self, services: Collection[str]) -> tuple[int, str] | None:
        """The oldest job of the class that has the fewest out, or else has waited longest.

        Only these `services` count, since what a class has out on other workers is no use here.
        """
        heads = [
            (rank, queue[0])
            for (rank, service), queue in self._queues.items()
            if queue and service in services
        ]
        if not heads:
            return None
        shares = {rank: self._share(rank, services) for rank in dict(heads)}
        rank, job = min(heads, key=lambda head: (shares[head[0]], head))
        service = next(name for name in self._standings[job].waiting if name in services)
        self._last_served[rank, service] = next(self._clock)
        return job, service

    def _share(self, rank: int, services: Collection[str]) -> tuple[int, int]:
        lanes = [(rank, service) for service in services]
        return sum(self._out[lane] for lane in lanes), max(self._last_served[it] for it in lanes)
