"""How much of a long document is clustered."""

from collections.abc import Sequence
from typing import TypeVar

MOST_PICTURES = 12
MOST_SEARCHED_PAGES = 5000  # some ten seconds of reading

T = TypeVar("T")


def spread(values: Sequence[T], most: int) -> list[T]:
    """At equal steps, from the first to the last."""
    count = min(most, len(values))
    return [values[index * (len(values) - 1) // max(1, count - 1)] for index in range(count)]
