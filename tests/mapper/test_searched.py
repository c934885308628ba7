"""A search for copies that goes on from an earlier one finds what a new search would."""

import hashlib
import random
from contextlib import closing

import numpy as np
import pytest

from mediakin.media.previews import thumbnail
from mediakin.storage.arrayfile import read_model, write_model
from mediakin.storage.store import Store
from mediakin_services.mapper.copies import candidates
from mediakin_services.mapper.copies.contents import DistinctContents
from mediakin_services.mapper.copies.pictures import match_pictures
from mediakin_services.mapper.copies.searched import Searched
from mediakin_services.mapper.copies.texts import match_texts
from tests.support.media import scene

ORIGINALS, VERSIONS = 12, 3


def text(original, version):
    rng = random.Random(original)
    words = ["".join(rng.choices("abcdefghijklmnopqrstuvwxyz", k=6)) for _ in range(40)]
    return " ".join(words[: 40 - version]).encode()


def picture(original, version):
    return thumbnail(scene(original, (160, 120)).resize((160 - 20 * version, 120 - 15 * version)))


def search(matcher, objects, earlier, read):
    """`objects` are lists of contents by slot. The slots that are read are noted in `read`."""

    def gather(slots, add):
        for slot in slots.tolist():
            read.append(slot)
            for position, content in enumerate(objects[slot]):
                add(slot, hashlib.sha256(content).hexdigest(), content, position)
        return True

    slots = np.array(list(objects))
    with closing(DistinctContents(earlier.among(slots), gather)) as contents:
        gather(slots[slots > earlier.last_slot], contents.add)
        return contents.searched(int(slots.max()), matcher(contents))


@pytest.mark.parametrize(("matcher", "make"), [(match_texts, text), (match_pictures, picture)])
def test_objects_may_come_and_go_in_any_order(tmp_path, matcher, make):
    rng, store = random.Random(0), Store(tmp_path)
    pool = [make(original, version) for original in range(ORIGINALS) for version in range(VERSIONS)]
    objects, found, slots, copies = {}, Searched.nothing(), iter(range(1000)), 0
    for _ in range(12):
        for slot in rng.sample(list(objects), min(len(objects), rng.randrange(4))):
            del objects[slot]
        objects |= {next(slots): rng.sample(pool, rng.randint(1, 2)) for _ in range(4)}
        write_model(store, "found", search(matcher, objects, found, []))
        found = read_model(store, "found", Searched)

        afresh = search(matcher, objects, Searched.nothing(), [])
        for name in ("slots", "positions", "used", "digests", "sketches"):
            np.testing.assert_array_equal(getattr(found, name), getattr(afresh, name))
        np.testing.assert_allclose(found.matches, afresh.matches, atol=1e-5)
        copies = np.count_nonzero(found.matches.groups != np.arange(len(found.digests)))
    assert copies > ORIGINALS


def test_a_new_picture_is_compared_without_reading_the_unrelated_ones():
    objects, read = {slot: [picture(slot, 0)] for slot in range(ORIGINALS)}, []
    earlier = search(match_pictures, objects, Searched.nothing(), [])
    found = search(match_pictures, objects | {20: [picture(7, 1)]}, earlier, read)
    assert found.matches.originals.tolist() == [*range(ORIGINALS), 7]
    assert len(read) <= 1 + candidates.CANDIDATES


def test_an_earlier_text_is_read_again_though_it_is_normalised_differently_now():
    earlier = search(match_texts, {0: [text(0, 0)]}, Searched.nothing(), [])
    found = search(match_texts, {0: [text(0, 0) + b"s"], 1: [text(0, 1)]}, earlier, [])
    assert found.matches.originals.tolist() == [0, 0]


@pytest.mark.parametrize(("leaf", "share"), [(1024, 0.1), (32, 0.5)])
def test_pending_vectors_get_the_candidates_of_a_whole_search(monkeypatch, leaf, share):
    monkeypatch.setattr(candidates, "LEAF", leaf)
    rng = np.random.default_rng(0)
    vectors, pending = rng.normal(size=(1000, 8)), rng.random(1000) < share
    whole = candidates.nearest_earlier(vectors, 0.5, np.ones_like(pending))
    found = candidates.nearest_earlier(vectors, 0.5, pending)
    np.testing.assert_array_equal(found, whole.where(pending[whole.later]))
