"""The results that were asked for last. Each reads a file once, so later pages cost little."""

import threading
from functools import lru_cache

from mediakin.editing.edits import EDITS
from mediakin.explorer.exploration import Exploration
from mediakin.result.reader import Result
from mediakin_services.jobs.registry import Registry

_KEPT = 4
_REWRITTEN = (
    *("run.json", "clusters.json", "assignments.csv"),
    *("memberships.npy", "memberships.npz", EDITS),
)


class OpenResults:
    """A result is opened anew once its files change, whichever gateway or command changed them."""

    def __init__(self, registry: Registry) -> None:
        self._registry = registry
        self._open = lru_cache(_KEPT)(lambda job_id, _versions: Result(registry.job(job_id).result))
        self._explore = lru_cache(_KEPT)(Exploration)
        self._reading = threading.Lock()  # a page asks for several things at once

    def result(self, job_id: str) -> Result:
        store = self._registry.job(job_id).result
        return self._open(job_id, tuple(map(store.version, _REWRITTEN)))

    def exploration(self, result: Result) -> Exploration:
        with self._reading:
            return self._explore(result)
