"""Features as named blocks of columns, and the scaling that gives each block its say."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from mediakin.encoders.declaration import EncoderInfo, fingerprint
from mediakin.medium import Medium
from mediakin.numeric.blocks import Floats

# What hardly varies in the sample is noise, and is not magnified further than these allow.
LEAST_COLUMN_SPREAD = 0.05
LEAST_HISTOGRAM_SPREAD = 0.3


class ColumnBlock(NamedTuple):
    width: int
    say: float  # its share of the variance, once scaled
    histogram: bool = False  # if so its columns have one unit, and are scaled together


@dataclass(frozen=True)
class Balance:
    """A histogram keeps its zeros. Other columns, each in a unit of its own, are standardised."""

    origin: NDArray[np.float32]
    factor: NDArray[np.float32]

    @classmethod
    def fit(cls, rows: Sequence[Floats], blocks: Mapping[str, ColumnBlock]) -> Self:
        ends = np.cumsum([block.width for block in blocks.values()])
        sample = np.array(rows) if len(rows) else np.zeros((1, ends[-1]))
        origin, factor = sample.mean(axis=0), np.empty(ends[-1])
        for block, end in zip(blocks.values(), ends, strict=True):
            columns = slice(end - block.width, end)
            variances = sample[:, columns].var(axis=0)
            if block.histogram:
                origin[columns] = 0
                variance = max(variances.sum(), LEAST_HISTOGRAM_SPREAD**2)
            else:
                variance = np.maximum(variances, LEAST_COLUMN_SPREAD**2) * block.width
            factor[columns] = np.sqrt(block.say / variance)
        return cls(origin.astype(np.float32), factor.astype(np.float32))

    def __call__(self, rows: Floats) -> NDArray[np.float32]:
        return ((rows - self.origin) * self.factor).astype(np.float32)


def root_shares(bins: NDArray[np.integer], count: int) -> Floats:
    """A histogram at length 1: distances are Hellinger's, and no full bin drowns the rest."""
    shares: Floats = np.sqrt(np.bincount(bins.ravel(), minlength=count) / max(bins.size, 1))
    return shares


def widths(blocks: Mapping[str, ColumnBlock]) -> dict[str, int]:
    return {name: block.width for name, block in blocks.items()}


def classic_info(name: str, medium: Medium, version: int, blocks: Mapping[str, int]) -> EncoderInfo:
    digest = fingerprint(name, version, blocks)
    width = sum(blocks.values())
    runs = tuple(blocks.items())
    return EncoderInfo(
        name, medium, "classic", str(version), width, digest, sparse=True, blocks=runs
    )
