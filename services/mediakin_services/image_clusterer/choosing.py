"""Which pictures are mostly text, judged by the vectors that they have anyway.

The phrases' vectors ship with the package, so that no run loads a text tower for them.
`python -m mediakin_services.image_clusterer.choosing` writes them again.
"""

import io
from functools import cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from mediakin.encoders.base import Encoded
from mediakin.encoders.catalogue import text_tower
from mediakin.encoders.phrases import SIGLIP_TEXT

TOWER = SIGLIP_TEXT
VECTORS = Path(__file__).with_suffix(".npy")
TEXTS = (
    "a scanned document",
    "a page of printed text",
    "a typed letter",
    "a handwritten note",
    "a printed email",
    "a form with fields and tables",
    "a receipt or an invoice",
    "a newspaper article",
    "a page of a scientific paper",
    "a photo of a page of a book",
    "a scanned black and white advertisement with text",
    "a screenshot of a web page",
    "a screenshot of an app with text",
    "a screenshot of a chat conversation",
    "a screenshot of source code",
    "a presentation slide with bullet points",
    "a paragraph of text",
)
PICTURES = (
    "a photo",
    "a photo of people",
    "a photo of an animal",
    "a photo of a landscape",
    "a photo of a building",
    "a photo of a vehicle",
    "a photo of food",
    "a photo of a plant",
    "a photo of a room",
    "a photo of an object",
    "a product photo on a white background",
    "a black and white photo",
    "a painting",
    "a drawing",
    "a cartoon",
    "clip art",
    "an icon, a sign or a logo",
    "a pattern",
    "a movie poster",
)
# In cosine, over the nearest of the PICTURES. Pages lead by about 0.06, and photos by -0.06.
LEAST_LEAD = 0.01
# Half of a page is within this many grey levels of its paper, even in a thumbnail.
PAPER_SPREAD = 32


def may_be_text(encoder: str, picture: Encoded) -> bool:
    """With an encoder that knows no phrases, every picture with a plain background may be."""
    if text_tower(encoder) != TOWER:
        return _has_plain_background(picture.thumbnail)
    cosines = _phrase_vectors() @ picture.vectors[0]
    return bool(cosines[: len(TEXTS)].max() - cosines[len(TEXTS) :].max() >= LEAST_LEAD)


def _has_plain_background(thumbnail: bytes) -> bool:
    counts = Image.open(io.BytesIO(thumbnail)).convert("L").histogram()
    return bool(np.convolve(counts, np.ones(PAPER_SPREAD)).max() >= sum(counts) / 2)


@cache
def _phrase_vectors() -> NDArray[np.float32]:
    return np.asarray(np.load(VECTORS), np.float32)


def embed_phrases() -> NDArray[np.float16]:
    return TOWER.embed([f"{phrase}." for phrase in (*TEXTS, *PICTURES)]).astype(np.float16)


if __name__ == "__main__":
    np.save(VECTORS, embed_phrases())
