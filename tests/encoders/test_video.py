import io

import numpy as np
from PIL import Image
from sklearn.cluster import KMeans
from sklearn.metrics import adjusted_rand_score

from mediakin.encoders import catalogue
from tests.support.media import (
    image_bytes,
    moving_ball,
    quadrants,
    scene,
    shows_quadrants,
    video_bytes,
)

# Each maps a time and the clip's own place in the scene to where the ball is.
ACTIONS = [
    lambda time, place: (0.2 + 0.6 * time, place),
    lambda time, place: (0.8 - 0.6 * time, place),
    lambda time, place: (place, 0.5 + 0.2 * np.sin(4 * np.pi * time + 9 * place)),
    lambda time, place: (place, place),
]


def encode(pictures):
    return catalogue.load("dinov2-video").encode(io.BytesIO(video_bytes(pictures)))


def clip(action, place, background=None):
    return encode(
        moving_ball(lambda time: action(time, place), 15, background, radius=8)
    ).vectors.mean(0)


def test_a_row_for_each_shot_and_a_poster_of_the_typical_one():
    encoded = encode([scene()] * 10 + [quadrants(160, 120)] * 20)
    assert encoded.vectors.shape == (3, catalogue.describe("dinov2-video").width)
    assert encoded.vectors.dtype == encoded.spans.dtype == np.float32
    np.testing.assert_allclose(encoded.spans, [[0, 1], [1, 2], [2, 3]], atol=0.1)
    assert shows_quadrants(Image.open(io.BytesIO(encoded.thumbnail)))


def test_the_first_columns_are_those_of_a_photo_of_the_scene():
    pictures = [scene(seed, (320, 240)) for seed in range(3)]
    photos = [
        catalogue.load("dinov2").encode(io.BytesIO(image_bytes(p))).vectors[0] for p in pictures
    ]
    columns = catalogue.describe("dinov2-video").image_columns
    videos = np.array([encode([picture]).vectors[0, :columns] for picture in pictures])
    assert (videos @ np.transpose(photos)).argmax(axis=1).tolist() == [0, 1, 2]


def test_clips_of_one_scene_are_told_apart_by_their_action():
    vectors = [clip(action, place) for action in ACTIONS for place in (0.3, 0.45, 0.55, 0.7)]
    clusters = KMeans(4, n_init=5, random_state=0).fit_predict(vectors)
    assert adjusted_rand_score(np.repeat(range(4), 4), clusters) == 1


def test_the_scene_counts_for_more_than_the_action():
    stripes = Image.fromarray(np.uint8(np.indices((120, 160))[1] // 8 % 2 * 255)).convert("RGB")
    rightwards = clip(ACTIONS[0], 0.5)
    another_action, another_scene = clip(ACTIONS[1], 0.5), clip(ACTIONS[0], 0.5, stripes)
    assert np.linalg.norm(rightwards - another_action) < np.linalg.norm(rightwards - another_scene)
