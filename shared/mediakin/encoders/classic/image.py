"""The classic image encoder: global features, visual words, and TF-IDF of the attached text."""

from dataclasses import dataclass, replace
from typing import BinaryIO

import numpy as np
from PIL import Image

from mediakin.encoders.base import Encoded, Sample
from mediakin.encoders.classic import appearance
from mediakin.encoders.classic.columns import Balance, ColumnBlock, classic_info, widths
from mediakin.encoders.classic.terms import Vocabulary
from mediakin.encoders.classic.visual_words import WORDS, Codebook, sift_descriptors
from mediakin.encoders.declaration import FittedDeclaration
from mediakin.media.images import read_image
from mediakin.media.previews import thumbnail
from mediakin.numeric.blocks import Floats

# Raise this with any change here, or in what is imported here, that changes the features.
FEATURES_VERSION = 1
FITTED_PICTURES = 200
BLOCKS = {
    "rgb": ColumnBlock(appearance.RGB_WIDTH, 0.1, histogram=True),
    "hsv": ColumnBlock(appearance.HSV_WIDTH, 0.25, histogram=True),
    "wavelet": ColumnBlock(appearance.WAVELET_WIDTH, 0.4),
    "moments": ColumnBlock(appearance.MOMENTS_WIDTH, 0.02),
    "words": ColumnBlock(WORDS, 0.23, histogram=True),
}
CAPTION_TERMS = 512
CAPTION_LENGTH = 0.7  # beside pixels whose blocks have a variance of 1 together


@dataclass(frozen=True)
class ClassicImageEncoder:
    codebook: Codebook
    balance: Balance
    captions: Vocabulary

    def encode(self, content: BinaryIO) -> Encoded:
        picture = read_image(content, appearance.SIDE)
        seen = self.balance(_joined(*_measure(picture), self.codebook))
        vectors = np.pad(seen, (0, CAPTION_TERMS))[np.newaxis]
        return Encoded(vectors, np.zeros((1, 2), np.float32), thumbnail(picture))

    def attach(self, encoded: Encoded, caption: str) -> Encoded:
        vectors = encoded.vectors.copy()
        vectors[:, -CAPTION_TERMS:] = CAPTION_LENGTH * self.captions.weigh(caption)
        return replace(encoded, vectors=vectors)


def _measure(picture: Image.Image) -> tuple[Floats, Floats]:
    """The global features, and the local descriptors."""
    square = appearance.squared(picture)
    blocks = [
        appearance.rgb_histogram(square),
        appearance.hsv_histogram(square),
        appearance.wavelet_summary(square),
        appearance.hu_moments(square),
    ]
    return np.concatenate(blocks), sift_descriptors(square)


def _joined(global_features: Floats, descriptors: Floats, codebook: Codebook) -> Floats:
    return np.concatenate([global_features, codebook.histogram(descriptors)])


def _read_measures(content: BinaryIO) -> tuple[Floats, Floats]:
    return _measure(read_image(content, appearance.SIDE))


def _fit(sample: Sample) -> ClassicImageEncoder:
    measured = list(sample.read(_read_measures, FITTED_PICTURES))
    codebook = Codebook.fit([descriptors for _, descriptors in measured])
    balance = Balance.fit([_joined(*measures, codebook) for measures in measured], BLOCKS)
    captions = Vocabulary.fit(sample.captions, sample.language, CAPTION_TERMS)
    return ClassicImageEncoder(codebook, balance, captions)


_COLUMNS = widths(BLOCKS) | {"caption": CAPTION_TERMS}
CLASSIC_IMAGE = FittedDeclaration(
    classic_info("classic-image", "image", FEATURES_VERSION, _COLUMNS), ClassicImageEncoder, _fit
)
