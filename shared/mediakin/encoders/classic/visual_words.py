"""Local features of a picture: SIFT descriptors, reduced by PCA and counted by a codebook."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import cv2
import numpy as np
from PIL import Image

from mediakin.encoders.classic.columns import root_shares
from mediakin.numeric.blocks import Floats, exact_directions, serial_blas
from mediakin.numeric.components import principal_axes
from mediakin.numeric.kmeans import cluster_sums, kmeans

WORDS = 128
COMPONENTS = 32
DESCRIPTOR_WIDTH = 128
MOST_KEYPOINTS = 256
FITTED_DESCRIPTORS = 16_000
# A quarter of the usual threshold, which finds next to nothing in a small, soft picture.
_LEAST_CONTRAST = 0.01

cv2.setNumThreads(0)  # every core already has a worker


def sift_descriptors(square: Image.Image) -> Floats:
    """(keypoints, DESCRIPTOR_WIDTH) at length 1. A flat picture has none."""
    sift = cv2.SIFT.create(MOST_KEYPOINTS, contrastThreshold=_LEAST_CONTRAST)
    keypoints, found = sift.detectAndCompute(np.asarray(square.convert("L")), None)
    descriptors = found if keypoints else np.empty((0, DESCRIPTOR_WIDTH), np.float32)
    return exact_directions(np.sqrt(descriptors))


@dataclass(frozen=True)
class Codebook:
    mean: Floats  # (DESCRIPTOR_WIDTH,)
    axes: Floats  # (components, DESCRIPTOR_WIDTH)
    words: Floats  # (at most WORDS, components)

    @classmethod
    def fit(cls, pictures: Sequence[Floats]) -> Self:
        """From each picture's descriptors. Without any, there is one word for all."""
        found = [each for each in pictures if len(each)] or [np.zeros((1, DESCRIPTOR_WIDTH))]
        rng = np.random.default_rng(0)
        descriptors = rng.permutation(np.concatenate(found))[:FITTED_DESCRIPTORS]
        mean = descriptors.mean(axis=0)
        with serial_blas():
            axes = exact_directions(principal_axes(descriptors - mean, COMPONENTS)[0])
            points = _project(descriptors, mean, axes)
            count = min(WORDS, len(points))
            labels = kmeans(points, count, rng, 1)
            return cls(mean, axes, exact_directions(cluster_sums(points, labels, count)))

    def histogram(self, descriptors: Floats) -> Floats:
        similarity = _project(descriptors, self.mean, self.axes) @ self.words.T
        return root_shares(similarity.argmax(axis=1), WORDS)


def _project(descriptors: Floats, mean: Floats, axes: Floats) -> Floats:
    return exact_directions(exact_directions(descriptors - mean) @ axes.T)
