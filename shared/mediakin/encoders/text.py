"""Text encoders: a unit vector for each passage."""

from pathlib import Path
from typing import BinaryIO

import numpy as np
from numpy.typing import NDArray
from tokenizers import Tokenizer, Truncation

from mediakin.encoders.base import Encoded
from mediakin.encoders.declaration import Declaration, EncoderInfo, fingerprint
from mediakin.encoders.onnx_model import TOKENIZER_FILE, OnnxModel, Runner, unit_vector
from mediakin.encoders.passages import read_passages
from mediakin.errors import BadItemError

# Raise this with any change here or in passages.py that changes the features.
FEATURES_VERSION = 1
PASSAGE_TOKENS = 128


class TextEncoder:
    def __init__(self, run: Runner, tokenizer: Path) -> None:
        self._run = run
        self._tokenizer = Tokenizer.from_file(tokenizer).compile()

    def encode(self, content: BinaryIO) -> Encoded:
        passages = list(read_passages(content))
        if not passages:
            raise BadItemError("the text is blank")
        return Encoded(
            vectors=np.stack([self.embed(passage.text) for passage in passages]),
            spans=np.array([(passage.start, passage.end) for passage in passages], np.float32),
        )

    def embed(self, text: str) -> NDArray[np.float32]:
        tokens = self._tokenizer.encode(text, padding=None, truncation=Truncation(PASSAGE_TOKENS))
        return unit_vector(self._run(np.array([tokens.ids], np.int64)))


def _declare(
    name: str, repository: str, revision: str, architecture: str, width: int
) -> Declaration:
    model = OnnxModel(repository, revision, architecture, (TOKENIZER_FILE,))
    digest = fingerprint(model.fingerprint, FEATURES_VERSION)
    info = EncoderInfo(name, "text", repository, revision, width, digest)

    def load() -> TextEncoder:
        session = model.open()
        return TextEncoder(session, session.folder / TOKENIZER_FILE)

    return Declaration(info, load)


MINILM = _declare(
    "minilm",
    "sentence-transformers/all-MiniLM-L6-v2",
    "1110a243fdf4706b3f48f1d95db1a4f5529b4d41",
    "bert:build",
    width=384,
)
MINILM_MULTILINGUAL = _declare(
    "minilm-multilingual",
    "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2",
    "e8f8c211226b894fcb81acc59f3b34ba3efd5f42",
    "bert:build",
    width=384,
)
MPNET = _declare(
    "mpnet",
    "sentence-transformers/all-mpnet-base-v2",
    "e8c3b32edf5434bc2275fc9bab85f82640a19130",
    "mpnet:build",
    width=768,
)
