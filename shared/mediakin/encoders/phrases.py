"""Phrases in the space of an encoder's pictures, to name pictures and find them by words."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mediakin.encoders.onnx_model import TOKENIZER_FILE, OnnxModel, OnnxSession, unit_vector

# The tower reads its last position, and was trained on 64 tokens padded with the end mark.
TOKENS = 64
END_MARK = 1


@dataclass(frozen=True)
class TextTower:
    """The half of a picture model that reads text. It is loaded at the first phrase."""

    model: OnnxModel
    width: int

    @property
    def fingerprint(self) -> str:
        return self.model.fingerprint

    def embed(self, phrases: Sequence[str]) -> NDArray[np.float32]:
        """Unit vectors, (phrases, width), to compare with an encoder's `image_columns`."""
        from tokenizers import Padding, Truncation

        padding, truncation = Padding(pad_id=END_MARK, length=TOKENS), Truncation(TOKENS)
        vectors = np.empty((len(phrases), self.width), np.float32)
        for row, phrase in enumerate(phrases):
            session, tokenizer = _load(self.model)
            tokens = tokenizer.encode(phrase, padding=padding, truncation=truncation)
            vectors[row] = unit_vector(session(np.array([tokens.ids], np.int64)))
        return vectors


SIGLIP_TEXT = TextTower(
    OnnxModel(
        "google/siglip-base-patch16-224",
        "7fd15f0689c79d79e38b1c2e2e2370a7bf2761ed",
        "siglip:build_text",
        (TOKENIZER_FILE,),
    ),
    width=768,
)


def embed_phrases(phrases: Sequence[str]) -> NDArray[np.float32]:
    """Unit vectors, (phrases, width), to compare with those of "siglip-160" and "siglip"."""
    return SIGLIP_TEXT.embed(phrases)


@cache
def _load(model: OnnxModel) -> tuple[OnnxSession, Any]:
    from tokenizers import Tokenizer  # which a worker that only encodes pictures does without

    session = model.open()
    return session, Tokenizer.from_file(session.folder / TOKENIZER_FILE).compile()
