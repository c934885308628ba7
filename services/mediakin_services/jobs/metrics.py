"""What Prometheus is told about units and services."""

from collections.abc import Iterable
from typing import get_args

from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram, generate_latest

from mediakin.pipeline.plan import SERVICES
from mediakin.pipeline.scheduler import Ending, TaskEnd
from mediakin.pipeline.units import Unit
from mediakin_services.jobs.backend import ServiceLoad

_SECONDS = (0.01, 0.03, 0.1, 0.3, 1, 3, 10, 30, 100, 300, 1000, 3600)
_MEDIUM_STAGES = ("encode", "cluster")
# Listed here, since a gateway does not import the services.
STAGES = {
    "crawler": ("schedule", "fetch"),
    "separator": (
        *("list_sources", "gather_pages", "read_pages", "find_boilerplate"),
        *("separate", "compare", "survey", "attach_texts"),
    ),
    "text": (*_MEDIUM_STAGES, "fit_encoder"),
    "image": (*_MEDIUM_STAGES, "fit_encoder", "derive_text"),
    "audio": (*_MEDIUM_STAGES, "derive_text"),
    "video": (*_MEDIUM_STAGES, "fit_encoder"),
    "mapper": ("cluster", "map_media"),
    "combiner": ("combine", "report", "keep_for_undo"),
    "indexer": ("index", "index_words"),
    "classifier": ("prepare", "validate", "select", "predict", "vote"),
}


class Metrics:
    def __init__(self) -> None:
        self._registry = CollectorRegistry()
        self._units = Counter(
            "mediakin_units", "Units that ended.", ["service", "outcome"], registry=self._registry
        )
        self._seconds = Histogram(
            "mediakin_stage_seconds",
            "How long the finished units of a stage took.",
            ["service", "stage"],
            buckets=_SECONDS,
            registry=self._registry,
        )
        self._waiting = self._gauge("mediakin_queue_depth", "Units that wait for a worker.")
        self._running = self._gauge("mediakin_units_running", "Units that are running.")
        self._workers = self._gauge("mediakin_worker_processes", "Processes that can run units.")
        # Prometheus sees no increase in a series whose first sample is already above 0.
        for service in SERVICES:
            for ending in get_args(Ending):
                self._units.labels(service, ending)
            for stage in STAGES[service]:
                self._seconds.labels(service, stage)

    def task_ended(self, unit: Unit, end: TaskEnd) -> None:
        self._units.labels(unit.service, end.ending).inc()
        if end.receipt:
            self._seconds.labels(unit.service, unit.stage).observe(end.receipt.seconds)

    def render(self, loads: Iterable[ServiceLoad]) -> bytes:
        for load in loads:
            self._waiting.labels(load.service).set(load.waiting)
            self._running.labels(load.service).set(load.running)
            self._workers.labels(load.service).set(load.workers)
        return generate_latest(self._registry)

    def _gauge(self, name: str, meaning: str) -> Gauge:
        return Gauge(name, meaning, ["service"], registry=self._registry)
