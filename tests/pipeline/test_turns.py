from collections import Counter

from hypothesis import given
from hypothesis import strategies as st

from mediakin.pipeline.turns import JobStanding, Turns

SERVICES = st.lists(st.sampled_from(["text", "image", "video"]), unique=True)
STANDINGS = st.builds(JobStanding, st.integers(0, 2), SERVICES, SERVICES)


@given(st.lists(st.tuples(st.integers(0, 9), st.none() | STANDINGS)), SERVICES)
def test_the_turn_goes_to_the_oldest_of_a_class_with_the_fewest_out(changes, free):
    turns, standings = Turns(), {}
    for job, standing in changes:
        standings[job] = standing
        if standing:
            turns.place(job, standing)
        else:
            turns.remove(job)
    present = {job: it for job, it in standings.items() if it}
    out = Counter(it.size_class for it in present.values() for name in it.out if name in free)
    choices = [
        (out[it.size_class], it.size_class, job, position, service)
        for job, it in present.items()
        for position, service in enumerate(it.waiting)
        if service in free
    ]
    assert turns.take(free) == (min(choices)[2::2] if choices else None)


def test_no_stream_of_small_jobs_stops_a_large_one():
    turns = Turns()
    turns.place(0, JobStanding(3, ["text"], []))
    for job in range(1, 1000):
        turns.place(job, JobStanding(0, ["text"], []))
    assert [turns.take(["text"])[0] for _ in range(6)] == [1, 0] * 3
