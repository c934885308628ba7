"""Encoders whose model is a step of its own, so that a GPU can run it on many items at once."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Any, BinaryIO

import numpy as np
from numpy.typing import NDArray

from mediakin.encoders.base import Encoded

Output = NDArray[np.float32]
# A model: an output for each input, in their order.
Runner = Callable[[Sequence[Any]], Iterable[Output]]


@dataclass(frozen=True)
class Prepared:
    """An item that is decoded, and waits for the model."""

    inputs: Sequence[Any]  # one for each part
    finish: Callable[[list[Output]], Encoded]


class ModelEncoder(ABC):
    def __init__(self, run: Runner) -> None:
        self.run = run

    @abstractmethod
    def prepare(self, content: BinaryIO) -> Prepared:
        """Or raise BadItemError."""

    def encode(self, content: BinaryIO) -> Encoded:
        return self.encode_prepared([self.prepare(content)])[0]

    def encode_prepared(self, items: Sequence[Prepared]) -> list[Encoded]:
        outputs = iter(self.run([part for item in items for part in item.inputs]))
        return [item.finish(list(islice(outputs, len(item.inputs)))) for item in items]


def unit_vectors(outputs: Iterable[Output]) -> Output:
    """(outputs, width), each of length 1."""
    return np.stack([output.ravel() / np.linalg.norm(output) for output in outputs])


def one_by_one(model: Callable[[Any], Output]) -> Runner:
    return lambda inputs: map(model, inputs)
