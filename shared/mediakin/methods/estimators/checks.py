"""Parameters and errors as scikit-learn's users expect them."""

from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from numbers import Integral, Real
from typing import Any

import numpy as np
from sklearn.utils import check_random_state

from mediakin.errors import MediakinError
from mediakin.options import check_seed

RandomState = int | np.random.RandomState | None


class InvalidInputError(MediakinError, ValueError):
    """Bad arrays or parameters, as the ValueError that scikit-learn's users expect."""


def seed_of(random_state: RandomState) -> int:
    if isinstance(random_state, int | np.integer):
        with as_value_errors():
            return check_seed(int(random_state))
    return int(check_random_state(random_state).randint(2**31 - 1))


def cluster_count(n_clusters: object) -> int | None:
    if n_clusters is None:
        return None
    if isinstance(n_clusters, Integral) and int(n_clusters) >= 1:
        return int(n_clusters)
    raise InvalidInputError(
        f"n_clusters must be None or a whole number from 1, not {n_clusters!r}."
    )


def per_medium(name: str, values: Sequence[Any] | None, media: int) -> list[Any]:
    if values is None:
        return [None] * media
    if np.shape(np.array(values, object)) != (media,):
        raise InvalidInputError(f"{name} needs one value for each of the {media} media.")
    return list(values)


def check_above(name: str, value: object, bound: float) -> None:
    if value is not None and not (isinstance(value, Real) and bound < float(value) < np.inf):
        raise InvalidInputError(f"{name} must be None or a number above {bound}, not {value!r}.")


def check_choice(name: str, value: object, choices: Collection[str]) -> None:
    if not isinstance(value, str) or value not in choices:
        raise InvalidInputError(f"{name} must be one of {', '.join(choices)}, not {value!r}.")


@contextmanager
def as_value_errors() -> Iterator[None]:
    try:
        yield
    except MediakinError as error:
        raise InvalidInputError(*error.args) from None
