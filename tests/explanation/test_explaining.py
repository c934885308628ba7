from functools import partial

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import hypergeom

from mediakin.explanation.explaining import explain_clusters
from mediakin.explanation.observations import Observations, copy_groups, tarone_level
from mediakin.numeric.blocks import normalise
from mediakin.result.misfiled import find_misfiled
from mediakin.result.model import ABSENT, Findings, MediumCopies
from mediakin.result.records import Cluster
from mediakin.tables.column import coded, column_named, make_column
from mediakin.tables.conditions import parse_condition

LABELS = np.repeat(np.arange(4), 100)


def columns_of(**typed):
    return {
        name: make_column(name, kind, *coded(map(str, cells)))
        for name, (kind, cells) in typed.items()
    }


def explained(columns, labels=LABELS, groups=None):
    clusters = [Cluster(at, "", size, ()) for at, size in enumerate(np.bincount(labels))]
    groups = np.arange(len(labels)) if groups is None else groups
    return explain_clusters(clusters, Observations(labels, len(clusters), groups), columns)


def findings(explanation):
    return [it for cluster in explanation.clusters for it in (*cluster.traits, *cluster.trends)]


def days(numbers):
    return "date", np.datetime64("2024-01-01") + np.asarray(numbers)


def test_planted_traits_are_found_and_their_conditions_give_their_objects():
    rng = np.random.default_rng(0)
    columns = columns_of(
        brand=("string", np.where(np.arange(400) < 30, 'A, "B"', rng.choice(list("CDE"), 400))),
        price=(
            "int64",
            np.where(LABELS == 1, rng.integers(480, 520, 400), rng.permutation(400) * 3),
        ),
        tags=("list", ["sale\nred" if 200 <= row < 250 else "red" for row in range(400)]),
        refund=("float64", np.where(np.arange(400) >= 385, 9.5, 0)),
        note=("string", np.where(LABELS == 3, "", "seen")),
    )
    clusters = explained(columns).clusters

    leading = [cluster.traits[0] for cluster in clusters]
    assert (leading[0].value, leading[0].share, leading[0].share_elsewhere) == ('A, "B"', 0.3, 0)
    assert 480 <= int(leading[1].low) < int(leading[1].median) < int(leading[1].high) < 520
    assert (leading[2].value, leading[2].count) == ("sale", 50)
    assert [str(trait) for trait in clusters[3].traits] == [
        "note is missing: 100%, and 0% elsewhere",
        "refund is 9.5: 15%, and 0% elsewhere (median 0, and 0 elsewhere)",
    ]
    named = partial(column_named, columns | columns_of(cluster=("int64", LABELS)))
    for trait in (it for cluster in clusters for it in cluster.traits):
        passing = np.all([parse_condition(it, named).passing() for it in trait.where], axis=0)
        assert passing.sum() == trait.count


@pytest.mark.parametrize("copies", [1, 20])
def test_chance_explains_nothing_over_many_columns_clusters_and_copies(copies):
    rng, count = np.random.default_rng(1), 600
    labels = np.repeat(rng.zipf(1.3, count) % 30, copies)
    groups = np.repeat(np.arange(count), copies)
    alarms = naive_alarms = 0
    for _ in range(10):
        columns = {}
        for n in range(4):
            drawn = {
                f"brand {n}": ("string", [f"b{it}" for it in rng.zipf(1.5, count)]),
                f"price {n}": ("float64", rng.lognormal(size=count).round(2)),
                f"rare {n}": ("int64", (rng.random(count) < 0.02).astype(int)),
                f"gaps {n}": ("string", rng.choice(["", "a", "b"], count)),
                f"day {n}": days(rng.integers(700, size=count)),
            }
            columns |= {name: it.take(groups) for name, it in columns_of(**drawn).items()}
        alarms += bool(findings(explained(columns, labels, groups)))
        naive_alarms += (
            copies > 1 and not naive_alarms and bool(findings(explained(columns, labels)))
        )
    assert (alarms, naive_alarms) == (0, copies > 1)


def test_a_sure_but_tiny_difference_is_left_out():
    rng, labels = np.random.default_rng(0), np.arange(40_000) % 2
    columns = columns_of(sold=("string", rng.random(len(labels)) < 0.5 + 0.05 * labels))
    assert findings(explained(columns, labels)) == []


@pytest.mark.parametrize("kind", ["string", "int64", "date"])
@pytest.mark.parametrize("cells", [[""] * 4, ["", "", "", 0], [0] * 4, [0, 1, 2, 3]])
@pytest.mark.parametrize("labels", [[0, 0, 0, 0], [0, 2, 2, 3]])
def test_too_little_explains_nothing(kind, cells, labels):
    cells = [days(it)[1] if kind == "date" and it != "" else it for it in cells]
    assert findings(explained(columns_of(x=(kind, cells)), np.array(labels))) == []


@given(st.lists(st.tuples(st.integers(0, 4), st.integers(0, 9)), min_size=1, max_size=80))
def test_the_pairs_that_can_pass_share_the_level(pairs):
    sizes, totals = map(np.bincount, np.transpose(pairs))
    level = tarone_level(sizes, totals, 0.05)
    least = hypergeom.sf(np.minimum.outer(sizes, totals) - 1, len(pairs), totals, sizes[:, None])
    assert np.count_nonzero(least <= level) * level <= 0.05 + 1e-12
    assert level >= 0.05 / least.size


def test_copies_in_any_medium_are_one_group_unless_they_share_a_placeholder():
    def copying(*originals):
        return MediumCopies(np.array(originals), np.ones(5))

    found = Findings(
        {"text": np.zeros(5, int), "image": np.array([0, 0, 0, ABSENT, ABSENT])},
        np.zeros(5),
        np.arange(5),
        {"text": copying(-1, 0, -1, -1, -1), "image": copying(-1, -1, 1, -1, 3)},
    )
    assert copy_groups(found).tolist() == [0, 0, 0, 3, 4]


def test_timelines_tell_the_new_and_the_rising_from_the_steady_and_the_past():
    rng = np.random.default_rng(0)
    steady, rising = rng.integers(720, size=400), (720 * rng.random(200) ** 0.25).astype(int)
    new, past = rng.integers(640, 720, 50), rng.integers(500, 560, 100)
    numbers = np.concatenate([steady, rising, new, past])
    numbers[0] = -19723  # a clock that was never set
    labels = np.repeat(np.arange(4), [400, 200, 50, 100])
    explanation = explained(columns_of(day=days(numbers)), labels)

    kinds = [[it.kind for it in cluster.trends] for cluster in explanation.clusters]
    assert kinds == [[], ["rising"], ["new"], []]
    assert explanation.clusters[2].trends[0].since == "2025-10"
    [timeline] = explanation.timelines
    assert (timeline.period, timeline.starts[:2]) == ("month", ["1970-01", "2024-01"])
    assert [sum(sizes) for sizes in timeline.sizes.values()] == [400, 200, 50, 100]


def test_a_cluster_does_not_rise_because_another_has_ended():
    rng = np.random.default_rng(0)
    numbers = np.concatenate([np.arange(600), rng.integers(300, size=600)])
    clusters = explained(columns_of(day=days(numbers)), np.repeat([0, 1], 600)).clusters
    assert [cluster.trends for cluster in clusters] == [[], []]


def test_periods_follow_the_columns_zone():
    cells = ["2024-03-01T00:30:00+09:00", "2024-02-29T23:30:00+09:00", "2024-03-09T12:00:00+09:00"]
    columns = columns_of(sent=("timestamp[us,Asia/Tokyo]", cells))
    [timeline] = explained(columns, np.array([0, 1, 1])).timelines
    assert (timeline.starts[:2], timeline.sizes[0][:2]) == (["2024-02-29", "2024-03-01"], [0, 1])


def test_the_misfiled_are_found_with_their_copies_and_arbitrary_values_are_not_doubted():
    rng = np.random.default_rng(0)
    points = normalise(np.eye(16)[LABELS] + rng.normal(size=(400, 16)) / 8).astype(np.float32)
    codes, duplicate_of = LABELS.copy(), np.arange(400)
    points[:20], duplicate_of[:20], codes[:20] = points[0], 0, 2
    codes[150], codes[250] = 3, -1

    rows, suggested, _ = find_misfiled(points, codes, duplicate_of)
    assert dict(zip(rows, suggested, strict=True)) == {**dict.fromkeys(range(20), 0), 150: 1}
    for shares in ([0.5, 0.5], [0.9, 0.1]):
        assert not len(find_misfiled(points, rng.choice(2, 400, p=shares), duplicate_of)[0])
    assert not len(find_misfiled(points, np.full(400, -1), duplicate_of)[0])
