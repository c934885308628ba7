import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from mediakin_services.combiner.lineage import Lineage, trace


def traced(table, added=0):
    """`table[i][j]` objects go from earlier cluster i to later cluster j."""
    table = np.array(table)
    before, after = (np.repeat(index.ravel(), table.ravel()) for index in np.indices(table.shape))
    return trace(before, after, len(table), table.sum(axis=0) + added)


@given(st.permutations(range(5)))
def test_renumbered_clusters_with_some_drift_all_persist(order):
    table = (20 * np.eye(5, dtype=int) + 1)[:, order]
    assert traced(table) == Lineage({i: order.index(i) for i in range(5)}, [], {}, {}, [])


def test_the_larger_part_of_a_split_keeps_the_id():
    assert traced([[4, 6, 0], [0, 0, 9]]) == Lineage({0: 1, 1: 2}, [], {0: [0, 1]}, {}, [])


def test_the_larger_part_of_a_merger_keeps_the_id():
    assert traced([[4, 0], [6, 0], [0, 9]]) == Lineage({1: 0, 2: 1}, [], {}, {0: [0, 1]}, [])


def test_a_cluster_of_added_objects_appeared_even_if_it_took_a_few_earlier_ones():
    assert traced([[18, 2]], added=[0, 30]) == Lineage({0: 0}, [1], {}, {}, [])


def test_a_scattered_cluster_dissolved():
    assert traced([[9, 0, 0], [0, 9, 0], [0, 0, 9], [2, 2, 2]]).dissolved == [3]
