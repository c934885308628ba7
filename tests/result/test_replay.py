import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from scipy.sparse import csr_array

from mediakin.result.edits import Division, Merging, Moving, Renaming, SplitPart
from mediakin.result.records import Cluster
from mediakin.result.replay import Replay

COUNT = 60
IDS = [str(row) for row in range(COUNT)]
seeds = st.integers(0, 1000)


def arrangement(seed, ids=(0, 1, 2, 3)):
    """Memberships so even that any careless sum or share would change some labels."""
    rng = np.random.default_rng(seed)
    memberships = rng.dirichlet([8] * len(ids), COUNT).astype(np.float32)
    clusters = [Cluster(each, f"Topic {each}", 0, (f"term{each}",)) for each in ids]
    points = rng.normal(size=(COUNT, 5)).astype("f4")
    return Replay(clusters, memberships, lambda: points, IDS)


def labels(arranged):
    np.testing.assert_allclose(arranged.memberships.sum(axis=1), 1, atol=1e-5)
    return np.array([cluster.id for cluster in arranged.clusters])[arranged.memberships.argmax(1)]


def part(part_id, rows):
    return SplitPart(part_id, f"Part {part_id}", (), tuple(map(str, rows)))


def test_sparse_memberships_can_be_edited():
    memberships = csr_array(np.eye(3, dtype=np.float32)[np.arange(COUNT) % 3])
    clusters = [Cluster(each, f"Topic {each}", 20, ()) for each in range(3)]
    arranged = Replay(clusters, memberships, lambda: memberships, IDS)
    for edit in (Renaming(0, "Mine"), Merging((0, 1)), Moving(("2",), 0, "Mine")):
        arranged.apply(edit)
    assert [(each.name, each.size) for each in arranged.clusters] == [("Mine", 41), ("Topic 2", 19)]


@given(seeds)
def test_a_merge_joins_the_members_and_captures_no_others(seed):
    arranged = arrangement(seed)
    before = labels(arranged)
    arranged.apply(Merging((2, 0)))
    np.testing.assert_array_equal(labels(arranged), np.where(before == 0, 2, before))
    assert [cluster.size for cluster in arranged.clusters] == [
        np.count_nonzero(labels(arranged) == each) for each in (1, 2, 3)
    ]


@given(seeds)
def test_a_split_shares_out_the_members_and_loses_none(seed):
    arranged = arrangement(seed)
    before = labels(arranged)
    first, second = np.flatnonzero(before == 1)[:2]
    arranged.apply(Division((part(1, [first]), part(9, [second]))))

    after = labels(arranged)
    np.testing.assert_array_equal(np.where(after == 9, 1, after), before)
    assert (after[first], after[second]) == (1, 9)


def test_a_split_that_a_refit_made_itself_names_the_new_cluster():
    arranged = arrangement(0, ids=(0, 1, 20))
    before = labels(arranged)
    parts = part(1, np.flatnonzero(before == 1)), part(9, np.flatnonzero(before == 20))
    arranged.apply(Division(parts))

    np.testing.assert_array_equal(labels(arranged), np.where(before == 20, 9, before))
    assert [cluster.name for cluster in arranged.clusters] == ["Topic 0", "Part 1", "Part 9"]


def test_moved_objects_keep_their_cluster_when_a_refit_has_dissolved_it():
    arranged = arrangement(0)
    before = labels(arranged)
    arranged.apply(Moving(("3", "5", "gone"), 7, "Mine"))

    before[[3, 5]] = 7
    np.testing.assert_array_equal(labels(arranged), before)
    assert (arranged.clusters[-1].name, arranged.clusters[-1].size) == ("Mine", 2)


def test_the_users_name_wins_over_a_later_one_of_the_model():
    arranged = arrangement(0)
    arranged.apply(Renaming(0, "Topic 3"))
    assert [cluster.name for cluster in arranged.clusters][::3] == ["Topic 3", "Topic 3 2"]


def members(arranged, cluster):
    return tuple(map(str, np.flatnonzero(labels(arranged) == cluster)))


def names(arranged):
    return {cluster.id: cluster.name for cluster in arranged.clusters}


def test_names_whose_clusters_are_gone_follow_their_objects_and_may_meet():
    arranged = arrangement(0)
    own = members(arranged, 2)
    arranged.apply(Renaming(50, "Cats", own[:5] + members(arranged, 1)[:2]))
    arranged.apply(Renaming(51, "Dogs", own[5:]))
    assert (names(arranged)[1], names(arranged)[2]) == ("Topic 1", "Cats + Dogs")
    arranged.apply(Renaming(2, "Pets", own, replaces=("Cats", "Dogs")))
    assert names(arranged)[2] == "Pets"


def test_a_typed_name_stays_through_a_split_and_wins_in_a_merge():
    arranged = arrangement(0)
    first, second = members(arranged, 1)[:2]
    arranged.apply(Renaming(1, "Part 9"))
    arranged.apply(Division((part(1, [first]), part(9, [second]))))
    assert (names(arranged)[1], names(arranged)[9]) == ("Part 9", "Part 9 2")
    arranged.apply(Merging((0, 1)))
    assert names(arranged)[0] == "Part 9"
