import math

import msgspec
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from mediakin.numeric.blocks import normalise
from mediakin.objects import Item, MediaObject
from mediakin.search.feedback import FeedbackLog, Ranked, Records
from mediakin_services.indexer.edges import DOWN, UP, find_edges
from mediakin_services.indexer.fitting import fit_search_space
from mediakin_services.indexer.sample import Node, NodeSample

NOTHING = FeedbackLog([])


def weights(nodes, feedback=NOTHING):
    edges = find_edges(nodes, feedback)
    matrix = np.zeros((len(nodes), len(nodes)))
    matrix[edges.left, edges.right] = edges.weights
    assert (matrix == matrix.T).all()
    return matrix


def nodes_of(member):
    return [Node(item.medium, member, n, 0, 0) for n, item in enumerate(member.items)]


def bare(name, links=()):
    return nodes_of(MediaObject(name, "", (Item("image", "", name),), links=links))[0]


def test_items_are_closer_the_nearer_they_lie_in_their_page():
    places = ["body/div[1]/p[1]", "body/div[1]/img[1]", "body/div[2]/figure[1]/img[1]", ""]
    items = tuple(Item("image", "", place, place=place) for place in places)
    assert weights(nodes_of(MediaObject("page", "", items)))[0] == pytest.approx(
        [0, UP * DOWN, UP**2 * DOWN**3, 1]
    )


def test_a_shot_is_tied_fully_to_its_own_sound_and_less_to_later_ones():
    film = MediaObject("film", "", (Item("video", "", "same"), Item("audio", "", "same")))
    nodes = [
        Node("video", film, 0, 0, 10),
        Node("audio", film, 1, 5, 15),
        Node("audio", film, 1, 40, 50),
    ]
    assert weights(nodes)[0] == pytest.approx([0, 1, math.exp(-1)])


def test_links_feedback_and_lists_tie_objects_together():
    nodes = [bare("a", links=("b", "elsewhere")), *map(bare, "bcde")]
    records = Records(
        chosen={"one": {"a": 1, "c": 1}, "two": {"a": 1, "c": 0.5}},
        lists={"three": {"a": Ranked(1, 0.9), "d": Ranked(6, 0.4)}},
    )
    found = weights(nodes, FeedbackLog([msgspec.json.encode(records)]))
    assert found[0] == pytest.approx([0, 0.25, 1, 0.5 / math.e, 0])


def fitted(features, feedback=NOTHING):
    """A search space of objects that each have every medium in `features`."""
    count = len(next(iter(features.values())))
    items = tuple(Item(medium, "", medium) for medium in features)
    members = [MediaObject(str(number), "", items) for number in range(count)]
    nodes = [nodes_of(member)[n] for n in range(len(items)) for member in members]
    sample = NodeSample(nodes, features, dict.fromkeys(features, 0), dict.fromkeys(features, 1))
    return fit_search_space(
        sample, find_edges(nodes, feedback), dict.fromkeys(features, False), count
    )


def blobs(labels, seed, spread=0.3):
    rng = np.random.default_rng(seed)
    centres = rng.standard_normal((labels.max() + 1, 24))
    return normalise(centres[labels] + spread * rng.standard_normal((len(labels), 24))).astype(
        np.float32
    )


@given(st.integers(1, 60), st.integers(1, 5), st.sampled_from([0, 0.3, 3]))
def test_categories_are_fuzzy_and_nested_for_any_collection(count, kinds, spread):
    labels = np.arange(count) % kinds
    features = {"text": blobs(labels, 0, spread), "image": blobs(labels, 1, spread)}
    space = fitted(features)
    for medium, projection in space.projections.items():
        assert np.isfinite(projection.vectors(features[medium])).all()
        own = projection.own(features[medium])
        assert np.linalg.norm(own, axis=1) == pytest.approx(1, abs=1e-4)
        assert projection.categories(own).sum(axis=1) == pytest.approx(1, abs=1e-4)
    fine, middle, coarse = (level.of_finest for level in space.levels.values())
    for lower, upper in ((fine, middle), (middle, coarse)):
        assert len(set(zip(lower, upper, strict=True))) == len(set(lower))


def test_examples_intersect_only_where_they_share_a_category():
    labels = np.arange(200) % 4
    features = {"text": blobs(labels, 0), "image": blobs(labels, 1)}
    space = fitted(features)
    text, image = (c.categories(c.own(features[m])) for m, c in space.projections.items())
    coarse, fine = space.levels["coarse"], space.levels["fine"]
    assert len(fine.centres) > len(coarse.centres) >= 4

    def shared(level, other):
        return np.mean(
            [np.linalg.norm(level.intersection([text[n], image[n + other]])) for n in range(50)]
        )

    assert shared(coarse, 4) > max(shared(fine, 4), 0.8)
    assert shared(coarse, 1) < 0.05


def test_feedback_draws_unlike_kinds_together_in_the_shared_space():
    labels = np.arange(80) % 4
    features = {"image": blobs(labels, 0)}
    chosen = {str(n): {str(n): 1.0, str(n + 1): 1.0} for n in range(0, 80, 4)}

    def similarity(feedback):
        projection = fitted(features, feedback).projections["image"]
        places = projection.shared(projection.own(features["image"]))
        return (places[labels == 0] @ places[labels == 1].T).mean()

    assert (
        similarity(FeedbackLog([msgspec.json.encode(Records(chosen))])) > similarity(NOTHING) + 0.3
    )
