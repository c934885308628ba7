"""Which job is asking which host. Jobs take turns at one, so that its limits hold across them."""

from collections.abc import Container

from mediakin.pipeline.units import Unit


class HostHolders:
    """A job is known by its number.

    A unit with several hosts might never find them all free at once. So when it is refused, it
    reserves them: all or none, so that no two units wait for each other.
    """

    def __init__(self) -> None:
        self._holders: dict[str, int] = {}
        self._held: dict[int, set[str]] = {}
        self._reservers: dict[str, int] = {}
        self._reserved: dict[int, tuple[Unit, tuple[str, ...]]] = {}
        self._waiting: dict[str, set[int]] = {}

    def admits(self, job: int, unit: Unit, hosts: tuple[str, ...]) -> bool:
        """If not, the job is noted as waiting."""
        for host in hosts:
            if self._holders.get(host, job) != job or self._reservers.get(host, job) != job:
                self._waiting.setdefault(host, set()).add(job)
                self._reserve(job, unit, hosts)
                return False
        return True

    def hold(self, job: int, hosts: set[str], unstarted: Container[Unit]) -> set[int]:
        """These and no others from now on. Returns the jobs that waited for one that it had."""
        freed = self._held.pop(job, set()) - hosts
        for host in freed:
            del self._holders[host]
        if job in self._reserved and self._reserved[job][0] not in unstarted:
            for host in self._reserved.pop(job)[1]:
                del self._reservers[host]
                freed.add(host)
        if hosts:
            self._held[job] = hosts
            self._holders.update(dict.fromkeys(hosts, job))
        return {waiter for host in freed - hosts for waiter in self._waiting.pop(host, ())}

    def _reserve(self, job: int, unit: Unit, hosts: tuple[str, ...]) -> None:
        if (
            len(hosts) > 1
            and job not in self._reserved
            and self._reservers.keys().isdisjoint(hosts)
        ):
            self._reserved[job] = unit, hosts
            self._reservers.update(dict.fromkeys(hosts, job))
