from collections import Counter

from hypothesis import given
from hypothesis import strategies as st

from mediakin_services.runtime.capacity import Capacity
from mediakin_services.runtime.messages import Offer

some_service = st.sampled_from(["text", "image", "mapper"])
offers = st.builds(
    Offer, st.just("host"), st.sets(some_service, min_size=1).map(tuple), st.integers(1, 3)
)


def test_a_worker_shares_its_processes_among_its_services():
    capacity = Capacity([Offer("host", ("text", "image"), 2), Offer("host", ("crawler",), 1)])

    assert capacity.free_services({"image": 1, "crawler": 1}) == ["text", "image"]
    assert capacity.free_services({"image": 1, "text": 1}) == ["crawler"]


def test_units_whose_workers_are_gone_hold_up_no_others():
    assert Capacity([Offer("host", ("text",), 1)]).free_services({"image": 5}) == ["text"]


@given(st.lists(offers, max_size=4), st.data())
def test_no_process_is_left_idle_and_no_unserved_unit_is_sent(workers, data):
    running = [
        data.draw(st.lists(st.sampled_from(offer.services), max_size=offer.processes))
        for offer in workers
    ]
    free = set(
        Capacity(workers).free_services(Counter(unit for units in running for unit in units))
    )

    for offer, units in zip(workers, running, strict=True):
        assert len(units) == offer.processes or free >= set(offer.services)
    assert free <= {service for offer in workers for service in offer.services}
