"""Which services have a process free, when a worker may share its processes among several."""

from collections import Counter
from collections.abc import Mapping, Sequence

from mediakin.pipeline.plan import SERVICES
from mediakin_services.runtime.messages import Offer


class Capacity:
    def __init__(self, offers: Sequence[Offer] = ()) -> None:
        workers = {
            service: {number for number, offer in enumerate(offers) if service in offer.services}
            for service in SERVICES
        }
        self.processes = Counter(
            {
                service: sum(offers[number].processes for number in numbers)
                for service, numbers in workers.items()
            }
        )
        # A service's rivals are those whose units can only be on workers of its own. Others are
        # not counted, since a unit too many only waits, while one too few leaves a process idle.
        self._rivals = {
            service: [rival for rival in SERVICES if workers[rival] and workers[rival] <= numbers]
            for service, numbers in workers.items()
        }

    def free_services(self, sent: Mapping[str, int]) -> list[str]:
        """`sent` counts each service's units that are queued or running."""
        return [
            service
            for service, rivals in self._rivals.items()
            if sum(sent.get(rival, 0) for rival in rivals) < self.processes[service]
        ]
