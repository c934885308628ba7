"""Phrases in the space of SigLIP's pictures, to name pictures that have no text."""

from collections.abc import Sequence
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray
from tokenizers import Padding, Tokenizer, Truncation

from mediakin.encoders.image import SIGLIP
from mediakin.encoders.network import TOKENIZER_FILE, Network, Session, unit_vector

TEXT_TOWER = Network(
    SIGLIP.info.model, SIGLIP.info.revision, "siglip:build_text", (TOKENIZER_FILE,)
)
# The tower reads its last position, and was trained on 64 tokens padded with the end mark.
TOKENS = 64
END_MARK = 1


def embed_phrases(phrases: Sequence[str]) -> NDArray[np.float32]:
    """Unit vectors, (phrases, width), to compare with the vectors of the "siglip" encoder."""
    session, tokenizer = _load()
    padding, truncation = Padding(pad_id=END_MARK, length=TOKENS), Truncation(TOKENS)
    vectors = np.empty((len(phrases), SIGLIP.info.width), np.float32)
    for row, phrase in enumerate(phrases):
        tokens = tokenizer.encode(phrase, padding=padding, truncation=truncation)
        vectors[row] = unit_vector(session(np.array([tokens.ids], np.int64)))
    return vectors


@cache
def _load() -> tuple[Session, Any]:
    return TEXT_TOWER.open(), Tokenizer.from_file(TEXT_TOWER.folder() / TOKENIZER_FILE).compile()
