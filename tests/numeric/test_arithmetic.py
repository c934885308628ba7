"""The building blocks, each against an obvious NumPy version."""

import tracemalloc

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from mediakin.numeric.blocks import exact_directions, in_blocks, normalise
from mediakin.numeric.components import principal_axes
from mediakin.numeric.kmeans import cluster_sums, lloyd, tightness
from mediakin.numeric.neighbours import connected, largest
from mediakin.numeric.sampling import shuffled_rows
from mediakin.numeric.ward import ward

SEEDS = st.integers(0, 2**32 - 1)


@given(SEEDS, st.integers(1, 2000))
def test_products_of_directions_are_exact(seed, width):
    rng = np.random.default_rng(seed)
    rows = exact_directions(rng.normal(size=(30, width)) + rng.normal())
    assert rows.dtype == np.float32
    np.testing.assert_array_equal(rows @ rows.T, rows.astype(float) @ rows.astype(float).T)


@given(st.integers(0, 50), st.integers(1, 9))
def test_blocks_cover_every_row_once(count, size):
    values = np.arange(count)
    np.testing.assert_array_equal(in_blocks(lambda rows: values[rows], count, size), values)


@given(SEEDS, st.integers(4090, 4200), st.integers(1, 50))
def test_wide_rows_give_the_values_that_a_sort_does(seed, width, count):
    values = np.random.default_rng(seed).integers(-900, 900, (5, width)).astype(np.float32)
    values[0, -1] = 1000
    found = largest(values, count)
    assert all(len(set(row)) == count for row in found)
    np.testing.assert_array_equal(
        np.take_along_axis(values, found, 1), -np.sort(-values)[:, :count]
    )


@pytest.mark.parametrize("width", [3, 100, 5000])
def test_largest_values_come_first(width):
    values = np.random.default_rng(0).normal(size=(4, width)).astype(np.float32)
    np.testing.assert_array_equal(largest(values, 7), np.argsort(-values)[:, :7])


@given(SEEDS, st.integers(1, 60), st.integers(0, 80))
def test_connected_names_each_component_by_its_lowest_node(seed, count, links):
    left, right = np.random.default_rng(seed).integers(count, size=(2, links))
    graph = coo_array((np.ones(links), (left, right)), shape=(count, count))
    _, components = connected_components(graph, directed=False)
    lowest = np.unique(components, return_index=True)[1]
    np.testing.assert_array_equal(connected(count, left, right), lowest[components])


@pytest.mark.parametrize(("count", "k"), [(20, 5), (3000, 100)])
def test_cluster_sums_add_up_the_members(count, k):
    rng = np.random.default_rng(0)
    points, labels = rng.normal(size=(count, 4)), rng.integers(k - 1, size=count)
    expected = [points[labels == cluster].sum(axis=0) for cluster in range(k)]
    np.testing.assert_allclose(cluster_sums(points, labels, k), expected, atol=1e-9)


@pytest.mark.parametrize("shape", [(200, 30), (30, 200), (600, 700)])
def test_principal_axes_match_the_singular_vectors(shape):
    rows = np.random.default_rng(0).normal(size=shape) * 0.7 ** np.arange(shape[1])
    axes, squares = principal_axes(rows.astype(np.float32), 5)
    _, values, vectors = np.linalg.svd(rows, full_matrices=False)
    np.testing.assert_allclose(squares, values[:5] ** 2 / len(rows), rtol=1e-3)
    np.testing.assert_allclose(np.abs(np.sum(axes * vectors[:5], axis=1)), 1, atol=1e-3)


@given(SEEDS, st.integers(1, 12))
def test_settling_leaves_no_cluster_empty(seed, k):
    points = normalise(np.random.default_rng(seed).normal(size=(12, 3)))
    assert set(lloyd(points, np.tile(points[0], (k, 1)))) == set(range(k))


@given(SEEDS, st.integers(2, 9))
def test_each_cut_is_the_tightest_merge_of_the_one_before(seed, count):
    sums = np.random.default_rng(seed).normal(size=(count, 4))
    levels = {k: ward(sums).cut(k) for k in range(1, count + 1)}
    for k in range(1, count):
        finer = levels[k + 1]
        merged = [np.where(finer == a, b, finer) for a in range(k + 1) for b in range(a)]
        assert set(levels[k]) == set(range(k))
        best = max(tightness(sums, labels) for labels in merged)
        assert tightness(sums, levels[k]) == pytest.approx(best, abs=1e-4)


@given(SEEDS, st.integers(1, 12))
def test_a_tree_adds_up_what_its_nodes_and_cuts_hold(seed, count):
    rng = np.random.default_rng(seed)
    sums, table = rng.normal(size=(count, 4)), rng.integers(3, size=(count, count))
    tree = ward(sums)
    members = [tree.rows(node) for node in range(2 * count - 1)]
    np.testing.assert_allclose(
        tree.totals(sums), [sums[rows].sum(0) for rows in members], atol=1e-9
    )
    inner = tree.pairs_within(*np.divmod(np.arange(count**2).repeat(table.ravel()), count))
    np.testing.assert_allclose(inner, [table[np.ix_(rows, rows)].sum() for rows in members])
    cuts = [tree.cut(k) for k in range(1, count + 1)]
    np.testing.assert_allclose(tree.cut_totals(inner), [table[c[:, None] == c].sum() for c in cuts])


def test_a_large_tree_is_the_same_without_a_table_of_all_pairs(monkeypatch):
    sums = np.random.default_rng(0).normal(size=(600, 8))
    tabulated = ward(sums)
    monkeypatch.setattr("mediakin.numeric.ward.MOST_TABULATED", 500)
    tracemalloc.start()
    tree = ward(sums)
    tree.pairs_within(np.arange(599), np.arange(1, 600))
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    np.testing.assert_array_equal(tree.children, tabulated.children)
    assert peak < 2 * len(sums) ** 2


@given(SEEDS, st.integers(1, 30))
def test_groups_are_a_cut_of_their_tree(seed, count):
    rng = np.random.default_rng(seed)
    groups = rng.integers(4, size=count)
    cut = ward(rng.normal(size=(count, 4)), groups).cut(len(set(groups)))
    np.testing.assert_array_equal(cut[:, None] == cut, groups[:, None] == groups)


@given(SEEDS, st.integers(1, 40))
def test_rows_are_shuffled_by_their_content(seed, count):
    rng = np.random.default_rng(seed)
    features, moved = rng.normal(size=(count, 3)), rng.permutation(count)
    ours, theirs = (
        shuffled_rows([x], np.random.default_rng(1)) for x in (features, features[moved])
    )
    np.testing.assert_array_equal(ours, moved[theirs])
