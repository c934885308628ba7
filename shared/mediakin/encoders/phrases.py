"""Phrases in the space of an encoder's pictures, to name pictures and find them by words."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cache

import numpy as np
from numpy.typing import NDArray

from mediakin.encoders.model_encoder import unit_vectors
from mediakin.encoders.onnx_model import TOKENIZER_FILE, OnnxModel, OnnxSession
from mediakin.encoders.tokens import Tokenizer

# The tower reads its last position, and was trained on 64 tokens padded with the end mark.
TOKENS = 64
END_MARK = 1


@dataclass(frozen=True)
class TextTower:
    """The half of a picture model that reads text. It is loaded at the first phrase."""

    repository: str
    revision: str
    width: int
    fingerprint: str
    run: Callable[[Sequence[str]], NDArray[np.float32]] = field(compare=False)

    def embed(self, phrases: Sequence[str]) -> NDArray[np.float32]:
        """Unit vectors, (phrases, width), to compare with an encoder's `image_columns`."""
        return self.run(phrases) if phrases else np.empty((0, self.width), np.float32)


SIGLIP_MODEL = OnnxModel(
    "google/siglip-base-patch16-224",
    "7fd15f0689c79d79e38b1c2e2e2370a7bf2761ed",
    "siglip:build_text",
    (TOKENIZER_FILE,),
)


def _run_siglip(phrases: Sequence[str]) -> NDArray[np.float32]:
    session, tokenizer = _load_siglip()
    return unit_vectors(session(tokenizer.encode(phrase, TOKENS, END_MARK)) for phrase in phrases)


@cache
def _load_siglip() -> tuple[OnnxSession, Tokenizer]:
    session = SIGLIP_MODEL.open()
    return session, Tokenizer(session.folder / TOKENIZER_FILE)


SIGLIP_TEXT = TextTower(
    SIGLIP_MODEL.repository, SIGLIP_MODEL.revision, 768, SIGLIP_MODEL.fingerprint, _run_siglip
)


def embed_phrases(phrases: Sequence[str]) -> NDArray[np.float32]:
    """Unit vectors, (phrases, width), to compare with those of "siglip-160" and "siglip"."""
    return SIGLIP_TEXT.embed(phrases)
