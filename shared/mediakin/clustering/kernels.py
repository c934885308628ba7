"""Compiled loops. Importing this module costs half a second, so only large inputs do."""

import numpy as np
from numba import njit

from mediakin.clustering.blocks import Floats, Ints

STRIDE = 32


@njit(cache=True, nogil=True)
def largest_per_row(values: Floats, found: Ints, kept: Floats) -> None:
    """Fill `found` and `kept`, which starts at -inf, with each row's largest values, falling."""
    last = found.shape[1] - 1
    for row in range(values.shape[0]):
        floor = kept[row, last]
        for start in range(0, values.shape[1], STRIDE):
            stretch = values[row, start : start + STRIDE]
            # Most stretches hold nothing new, and this count compiles to vector instructions.
            above = np.int32(0)
            for offset in range(len(stretch)):
                above += np.int32(stretch[offset] > floor)
            if above == 0:
                continue
            for offset in range(len(stretch)):
                value = stretch[offset]
                if value > floor:
                    place = last
                    while place > 0 and kept[row, place - 1] < value:
                        kept[row, place] = kept[row, place - 1]
                        found[row, place] = found[row, place - 1]
                        place -= 1
                    kept[row, place] = value
                    found[row, place] = start + offset
                    floor = kept[row, last]
