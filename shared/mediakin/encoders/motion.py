"""How a shot moves, whatever it shows: histograms of the flow found by block matching."""

import numpy as np
from numpy.typing import NDArray

from mediakin.numeric.blocks import Floats

REACH = 5  # the largest shift between two stills, in pixels
_BLOCK = 8
_STEP = 4
_DIRECTIONS = 8
_SPEEDS = np.log2([0.05, 0.2, 0.8])  # frame widths a second: a drift, a walk, a dash
_NOISE = 4.0  # mean squared change of a block that only compression touches
_GRID = 3
_CLEAR_CHANGE = 10.0  # in grey levels: a block that changes so much counts fully as moving
_SHIFT_COST = 0.03  # for each pixel of shift, as a share of the block's change
_FULL_ACTIVITY = 0.5  # moving blocks per still at which the description has half its energy

WIDTH = _DIRECTIONS + len(_SPEEDS) + 4 + 2 + _GRID**2


def describe_motion(greys: NDArray[np.float32], times: Floats) -> NDArray[np.float32]:
    """A vector of WIDTH numbers whose length is 0 for a still scene and nearly 1 for a lively one.

    `greys` is (stills, side, side) with levels from 0 to 255, and `times` is in seconds.
    """
    if len(greys) < 2:
        return np.zeros(WIDTH, np.float32)
    shifts, change, residue = match_blocks(greys)
    changing = np.sqrt(np.maximum(change - _NOISE, 0))
    if not changing.any():
        return np.zeros(WIDTH, np.float32)
    # What a shift explains is movement. The rest is flicker, appearance and deformation.
    moving = changing * (1 - residue / np.maximum(change, _NOISE))
    velocity = shifts / greys.shape[1] / np.maximum(np.diff(times), 1e-3)[:, None, None]
    angles = np.angle(velocity) / (2 * np.pi) * _DIRECTIONS
    speeds = np.interp(np.log2(np.abs(velocity) + 1e-6), _SPEEDS, range(len(_SPEEDS)))
    unexplained = (changing - moving).sum()
    extent = changing.sum() * (changing > 0).mean()  # a moving camera changes every block
    # The factors are each part's say beside direction. What happens says more than where it does.
    shares = np.concatenate(
        [
            _histogram(angles, moving, _DIRECTIONS),
            0.25 * _histogram(speeds, moving, len(_SPEEDS)),
            2.0 * _spin_and_zoom(velocity, moving),
            [0.5 * unexplained, 0.25 * extent],
            0.16 * _places(changing),
        ]
    )
    activity = np.minimum(changing / _CLEAR_CHANGE, 1).sum() / len(changing)
    # Square roots of shares are compared by Hellinger's distance, which suits histograms.
    energy = activity / (activity + _FULL_ACTIVITY)
    vector: NDArray[np.float32] = np.sqrt(shares / shares.sum() * energy).astype(np.float32)
    return vector


def match_blocks(greys: NDArray[np.float32]) -> tuple[NDArray[np.complex128], Floats, Floats]:
    """Each block's shift (x + iy) from one still to the next, and its mean squared change
    before and after that shift. All are (stills - 1, blocks down, blocks across)."""
    costs, span = _shift_costs(greys), 2 * REACH + 1
    # Along an edge or on a flat area many shifts fit. The shortest of them wins.
    dy, dx = np.ogrid[-REACH : REACH + 1, -REACH : REACH + 1]
    change = costs[:, REACH, REACH]
    lengths = np.hypot(dx, dy, dtype=np.float32)[:, :, None, None]
    penalty = _SHIFT_COST * lengths * change[:, None, None]
    best = (costs + penalty).reshape(len(costs), span**2, *change.shape[1:]).argmin(axis=1)
    y, x = np.divmod(best, span)
    pair, down, across = np.indices(change.shape)
    mirrored = np.pad(np.arange(span), 1, "reflect")  # so that a shift at the limit stays there

    def cost(y: NDArray[np.intp], x: NDArray[np.intp]) -> Floats:
        found: Floats = costs[pair, mirrored[y + 1], mirrored[x + 1], down, across]
        return found

    least = cost(y, x)
    fine_x, gain_x = _parabola(cost(y, x - 1), least, cost(y, x + 1))
    fine_y, gain_y = _parabola(cost(y - 1, x), least, cost(y + 1, x))
    shifts = (x - REACH + fine_x) + 1j * (y - REACH + fine_y)
    return shifts, change, np.maximum(least - gain_x - gain_y, 0)


def _shift_costs(greys: NDArray[np.float32]) -> NDArray[np.float32]:
    """Each block's mean squared error under each shift: (pairs, dy, dx, down, across)."""
    pairs, side, span = len(greys) - 1, greys.shape[1], 2 * REACH + 1
    offsets = np.arange(side)[:, None] - np.arange(0, side - _BLOCK + 1, _STEP)
    pool = ((offsets >= 0) & (offsets < _BLOCK)).astype(np.float32) / _BLOCK
    padded = np.pad(greys[1:], ((0, 0), (REACH, REACH), (REACH, REACH)), mode="edge")
    costs = np.empty((pairs, span, span, pool.shape[1], pool.shape[1]), np.float32)
    for dx in range(span):
        # Once the columns are copied, each shift down is one run of memory, which is much faster.
        columns = padded[:, :, dx : dx + side].copy()
        for dy in range(span):
            errors = columns[:, dy : dy + side] - greys[:-1]
            costs[:, dy, dx] = pool.T @ np.square(errors, out=errors) @ pool
    return costs


def _parabola(left: Floats, middle: Floats, right: Floats) -> tuple[Floats, Floats]:
    """Where between whole pixels the cost is least, and by how much it falls there."""
    slope, bend = (right - left) / 2, np.maximum(left + right - 2 * middle, 1e-3)
    offset = np.clip(-slope / bend, -0.5, 0.5)
    return offset, -slope * offset - bend * offset**2 / 2


def _histogram(positions: Floats, weights: Floats, bins: int) -> Floats:
    """Each weight is shared between the two nearest bins, which wrap around."""
    lower = np.floor(positions).astype(int).ravel()
    upper_share = positions.ravel() - lower
    return np.add(
        np.bincount(lower % bins, weights.ravel() * (1 - upper_share), bins),
        np.bincount((lower + 1) % bins, weights.ravel() * upper_share, bins),
    )


def _spin_and_zoom(velocity: NDArray[np.complex128], weights: Floats) -> Floats:
    """The weight of flow outward, clockwise, inward and anticlockwise about the action's centre."""
    down, across = np.indices(weights.shape[1:])
    place = across + 1j * down
    centre = (weights * place).sum((1, 2), keepdims=True) / (
        weights.sum((1, 2), keepdims=True) + 1e-9
    )
    turned = weights * np.sign(velocity) * np.sign(place - centre).conj()
    net = turned.sum((1, 2))  # a body that only travels cancels out
    totals: Floats = np.maximum([net.real, net.imag, -net.real, -net.imag], 0).sum(axis=1)
    return totals


def _places(weights: Floats) -> Floats:
    """The weight in each cell of a coarse grid over the frame."""
    position = np.linspace(0, _GRID - 1, weights.shape[1])
    share = np.maximum(1 - np.abs(position[:, None] - np.arange(_GRID)), 0)
    cells: Floats = share.T @ weights.sum(axis=0) @ share
    return cells.ravel()
