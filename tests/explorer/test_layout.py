import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.sparse import csr_array
from scipy.spatial import KDTree

from mediakin.explorer.discs import place_discs
from mediakin.explorer.layout import SIDE, lay_out


def nearest_others(positions):
    distances, rows = KDTree(positions).query(positions, 2)
    return distances[:, 1], rows[:, 1]


@settings(max_examples=25, deadline=None)
@given(st.lists(st.integers(1, 200), min_size=1, max_size=20), st.sampled_from([0, 1]))
def test_every_object_has_a_spot_of_its_own_even_among_copies(sizes, noise):
    labels = np.repeat(np.arange(len(sizes)), sizes)
    points = 1 + noise * np.random.default_rng(0).normal(size=(len(labels), 5))
    layout = lay_out(points, [labels], 0)
    assert layout.positions.max() == (SIDE if len(labels) > 1 else 0)
    assert nearest_others(layout.positions)[0].min() > layout.spacing / 3


def test_clusters_stay_in_one_piece_at_every_level_and_kin_are_neighbours():
    rng = np.random.default_rng(0)
    fine = rng.integers(36, size=3000)
    levels = [fine // 12, fine // 3, fine]
    points = sum(rng.normal(size=(36, 24))[level] for level in levels)
    layout = lay_out(points + rng.normal(size=points.shape) / 2, levels, 1)
    _, nearest = nearest_others(layout.positions)
    assert (levels[1][nearest] == levels[1]).all()
    assert (fine[nearest] == fine).mean() > 0.95
    _, discs = nearest_others(layout.centres[1])
    assert (discs // 4 == np.arange(12) // 4).mean() > 0.9


def test_similar_objects_lie_together_within_a_disc():
    flat = np.random.default_rng(0).uniform(-1, 1, (900, 2))
    layout = lay_out(np.column_stack([flat, np.full(900, 5)]), [np.zeros(900, int)], 0)
    _, nearest = nearest_others(layout.positions)
    assert np.linalg.norm(flat - flat[nearest], axis=1).mean() < 0.15  # about 1 for strangers


@pytest.mark.parametrize("count", [2, 40, 150, 1500])
def test_discs_do_not_overlap(count):
    rng = np.random.default_rng(0)
    radii = 1 + np.sqrt(rng.pareto(1, count))
    centres = place_discs(rng.normal(size=(count, 8)), radii)
    apart = np.linalg.norm(centres[:, None] - centres, axis=2) / (radii[:, None] + radii)
    assert apart[~np.eye(count, dtype=bool)].min() > 0.95


def test_wide_sparse_points_and_empty_clusters_are_laid_out():
    labels = np.arange(600) // 2 * 2
    layout = lay_out(csr_array((np.ones(600), (np.arange(600), labels))), [labels], 0)
    assert (labels[nearest_others(layout.positions)[1]] == labels).all()
