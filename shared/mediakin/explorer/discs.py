"""Placing discs in a plane so that similar ones are neighbours and none overlap."""

import numpy as np

from mediakin.numeric.blocks import TINY, Floats

# Between two edges, in typical radii: for discs that are alike, and what unlike ones add.
_LEAST_GAP, _FURTHER_GAP = 0.08, 0.6
_MOST_AT_ONCE = 160  # the work is quadratic, so more are placed in groups
_STEPS = 120
_WIDTH_OVER_HEIGHT = 1.5


def place_discs(likeness: Floats, radii: Floats) -> Floats:
    """(discs, 2): centres. `likeness` has a row per disc, and near rows become neighbours."""
    if len(radii) == 1:
        return np.zeros((1, 2))
    start = _principal_plane(likeness)
    if len(radii) <= _MOST_AT_ONCE:
        return _relaxed(start, likeness, radii)
    strips = np.array_split(np.argsort(start[:, 0]), 3)
    groups = [group for s in strips for group in np.array_split(s[np.argsort(start[s, 1])], 3)]
    centres, reaches = np.empty_like(start), []
    for group in groups:
        centres[group] = place_discs(likeness[group], radii[group])
        reaches.append((np.linalg.norm(centres[group], axis=1) + radii[group]).max())
    means = np.array([likeness[group].mean(axis=0) for group in groups])
    for group, offset in zip(groups, place_discs(means, np.array(reaches)), strict=True):
        centres[group] += offset
    return centres


def _principal_plane(rows: Floats) -> Floats:
    left, strengths, _ = np.linalg.svd(rows - rows.mean(axis=0), full_matrices=False)
    plane = np.zeros((len(rows), 2))
    plane[:, : len(strengths)] = (left * strengths)[:, :2]
    # Equal rows must not start at one spot, where nothing says which way they should part.
    plane += np.random.default_rng(0).normal(size=plane.shape) * (plane.std() / 100 + TINY)
    return np.asarray(plane / plane.std())


def _relaxed(start: Floats, likeness: Floats, radii: Floats) -> Floats:
    """Each disc is drawn to those most like it and to the middle, ever more weakly."""
    squares = (likeness**2).sum(axis=1)
    unlikeness = squares[:, None] + squares - 2 * likeness @ likeness.T
    strangeness = np.minimum(unlikeness / (np.median(unlikeness) + TINY), 1) ** 3
    np.fill_diagonal(unlikeness, np.inf)
    pull = 0.5 ** unlikeness.argsort(axis=1, kind="stable").argsort(axis=1)
    pull += pull.T
    pull /= pull.sum(axis=1, keepdims=True)

    extent = np.sqrt((radii**2).sum())
    touching = radii[:, None] + radii
    wanted = touching + (_LEAST_GAP + _FURTHER_GAP * strangeness) * np.median(radii)
    np.fill_diagonal(touching, 0)
    np.fill_diagonal(wanted, 0)
    yields = radii**2 / (radii[:, None] ** 2 + radii**2)  # the smaller of two gives way
    gravity = np.array([1 / _WIDTH_OVER_HEIGHT, _WIDTH_OVER_HEIGHT]) * 0.04
    centres = start * extent
    for step in range(3 * _STEPS):
        # The pull ends as a push, which spreads what is still jammed.
        strength = max(-0.2, 1 - step / _STEPS)
        centres += (
            max(strength, 0) * 0.1 * (pull @ centres - centres) - strength * gravity * centres
        )
        x, y = centres.T
        distances = np.hypot(x[:, None] - x, y[:, None] - y) + TINY
        if step >= _STEPS and (distances >= touching).all():
            break
        push = yields * np.maximum(wanted - distances, 0) / distances
        centres += push.sum(axis=1, keepdims=True) * centres - push @ centres
    return np.asarray(centres - centres.mean(axis=0))
