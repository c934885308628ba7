import io
import random
from contextlib import closing

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image, ImageDraw, ImageEnhance

from mediakin.collection import Survey
from mediakin.collection.features import Encoded, write_batch
from mediakin.encoders.catalogue import PRESETS, describe
from mediakin.explorer.copies import SHOWN_TOGETHER, near_duplicates, partial_copies
from mediakin.media.previews import thumbnail
from mediakin.objects import Item, MediaObject
from mediakin.options import Options
from mediakin.pipeline.job import Access, Job, JobSpec
from mediakin.pipeline.task import Task
from mediakin.pipeline.units import Unit
from mediakin.result.model import ABSENT, MediumCopies
from mediakin.storage.store import Store
from mediakin_services.mapper.copies import candidates, find_copies
from mediakin_services.mapper.copies.contents import DistinctContents
from mediakin_services.mapper.copies.pictures import match_pictures
from mediakin_services.mapper.copies.signatures import read_signature, signature_similarity
from mediakin_services.mapper.copies.texts import match_texts, normalised
from mediakin_services.mapper.copies.vectors import VectorMatcher
from tests.support.media import moving_ball, scene, video_bytes
from tests.support.results import stored_shard


def originals(matcher, contents):
    with closing(DistinctContents()) as stored:
        for row, content in enumerate(contents):
            stored.add(row, str(row), content)
        return matcher(stored).originals.tolist()


def of_pictures(*pictures):
    return originals(match_pictures, map(thumbnail, pictures))


def of_texts(*texts):
    return originals(match_texts, map(normalised, texts))


def words(seed, count, letters="abcdefghijklmnopqrstuvwxyz"):
    rng = random.Random(seed)
    return " ".join("".join(rng.choices(letters, k=rng.randint(2, 8))) for _ in range(count))


@settings(max_examples=25)
@given(st.integers(0, 999), st.tuples(*[st.integers(0, 12)] * 4), st.floats(0.85, 1.2))
def test_a_picture_is_found_whatever_its_crop_and_brightness(seed, cuts, brightness):
    photo = scene(seed, (240, 240))
    cropped = photo.crop((*cuts[:2], 240 - cuts[2], 240 - cuts[3]))
    copy = ImageEnhance.Brightness(cropped).enhance(brightness)
    assert of_pictures(photo, scene(seed + 1), copy) == [0, 1, 0]


def test_one_product_in_another_colour_or_with_another_print_is_no_copy():
    def mug(colour, mark):
        picture = Image.new("RGB", (200, 200), "white")
        pen = ImageDraw.Draw(picture)
        pen.rounded_rectangle((30, 30, 150, 170), 20, colour)
        pen.text((65, 70), mark, "black", font_size=50)
        return picture

    assert of_pictures(mug("red", "A"), mug("green", "A"), mug("red", "O")) == [0, 1, 2]


def test_two_stretches_from_one_fixed_camera_are_no_copies():
    def signature(path, **options):
        frames = moving_ball(path, background=scene(2, (320, 240)), radius=6)
        return read_signature(io.BytesIO(video_bytes(frames, **options)), "video")

    down = signature(lambda time: (0.5, time))
    again = signature(lambda time: (0.5, time), encoder_options={"crf": "30"})
    assert signature_similarity(down, again) > 0.98
    assert signature_similarity(down, signature(lambda time: (time, 0.3))) == 0


def test_flat_pictures_are_no_copies():
    flat = [Image.new("RGB", (side, side), "white") for side in (50, 60)]
    assert of_pictures(*flat, Image.new("RGB", (1, 1), "grey")) == [0, 1, 2]


@pytest.mark.parametrize("letters", ["abcdefghijklmnopqrstuvwxyz", "कखगजटडतदनपबमयरलवसहािीुेो"])
@pytest.mark.parametrize("count", [10, 5000])
def test_a_text_is_found_with_a_few_words_changed(letters, count):
    text = words(0, count, letters)
    edited = " ".join("so" if at % 20 == 4 else it for at, it in enumerate(text.split()))
    assert of_texts(text, words(1, count, letters), edited) == [0, 1, 0]


def test_texts_that_share_only_boilerplate_are_no_copies():
    listings = [f"{words(seed, 10)} {words(-1, 45)}" for seed in range(2, 302)]
    assert of_texts(*listings, f"{listings[7]} sold") == [*range(300), 7]


def test_a_crowd_of_near_copies_all_point_to_the_first():
    assert set(of_texts(*(f"{words(0, 80)} {number}" for number in range(500)))) == {0}


def test_short_texts_and_bare_punctuation_are_told_apart():
    assert of_texts("Photo 1", "Photo 2", "?", "!", "🙂", "🙁") == list(range(6))


@pytest.mark.parametrize("leaf", [64, 1024])
def test_vectors_are_matched_with_and_without_trees(monkeypatch, leaf):
    monkeypatch.setattr(candidates, "LEAF", leaf)
    rng = np.random.default_rng(0)
    expected = np.concatenate([np.arange(2000), rng.integers(2000, size=200)])
    vectors = rng.normal(5, 1, (2000, 48))[expected] + rng.normal(0, 0.03, (2200, 48))
    matches = VectorMatcher(np.float32(vectors), standardise=False).matches()
    np.testing.assert_array_equal(matches.originals, expected)


def test_a_crowd_costs_a_few_comparisons_an_item():
    vectors = np.random.default_rng(0).normal(1, 0.01, (3000, 16))
    pairs = candidates.nearest_earlier(vectors, 0.9, np.ones(len(vectors), bool))
    assert np.bincount(pairs.later).max() == candidates.CANDIDATES
    assert set(pairs.later) == set(range(1, 3000))


def test_a_crowd_does_not_hide_the_other_groups_in_the_review():
    groups = np.array([0] * 100 + [100, 100, 102])
    expected = [*range(SHOWN_TOGETHER), 100, 101, *range(SHOWN_TOGETHER, 100)]
    assert near_duplicates(groups).rows == expected


def test_a_partial_copy_is_listed_beside_what_fewest_others_copy():
    def copying(*rows):
        return MediumCopies(np.array(rows), np.ones(len(rows)))

    no = ABSENT
    copies = {"text": copying(no, no, no, no, 1, no), "image": copying(no, no, 0, 0, 0, 0)}
    assert partial_copies(copies, np.array([0, 1, 2, 3, 4, 0])).rows == [0, 2, 3, 1, 4]


@pytest.mark.parametrize("medium", ["text", "image", "audio"])
def test_a_medium_that_has_only_vectors_is_compared_by_them(tmp_path, medium):
    encoder, sources = PRESETS["fast"][medium], [*range(20), 3, 7]
    rng, width = np.random.default_rng(0), describe(encoder).width
    vectors = rng.normal(size=(20, width))[sources] + rng.normal(0, 0.05, (22, width))
    job = Job.create(Store(tmp_path), JobSpec((), Options(), Access()))
    objects = [MediaObject(str(row), "", (Item(medium, "", str(row)),)) for row in range(22)]
    shard = stored_shard(job.collection, 0, objects)
    job.collection.write_survey(Survey((shard,), "en", {medium: encoder}))
    parts = {(row, 0): Encoded(it[None], np.zeros((1, 2))) for row, it in enumerate(vectors)}
    write_batch(job.collection, medium, "00000-000", parts)

    task = Task(job, Unit("mapper", "map_media"))
    found = find_copies(task, np.arange(22), {medium: np.ones(22, bool)})

    assert found.duplicate_of.tolist() == sources
    assert found.copies[medium].originals.tolist() == [ABSENT] * 20 + [3, 7]
