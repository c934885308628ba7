"""Which job is asking which host. Jobs take turns at one, so that its limits hold across them."""

from collections.abc import Iterable


class HostHolders:
    """A job is known by its number."""

    def __init__(self) -> None:
        self._holders: dict[str, int] = {}
        self._held: dict[int, set[str]] = {}
        self._waiting: dict[str, set[int]] = {}

    def admits(self, job: int, hosts: Iterable[str]) -> bool:
        """If not, the job is noted as waiting."""
        for host in hosts:
            if self._holders.get(host, job) != job:
                self._waiting.setdefault(host, set()).add(job)
                return False
        return True

    def hold(self, job: int, hosts: set[str]) -> set[int]:
        """These and no others from now on. Returns the jobs that waited for one that it had."""
        woken: set[int] = set()
        for host in self._held.pop(job, set()) - hosts:
            del self._holders[host]
            woken |= self._waiting.pop(host, set())
        if hosts:
            self._held[job] = hosts
            self._holders.update(dict.fromkeys(hosts, job))
        return woken
