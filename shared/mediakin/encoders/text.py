"""Text encoders: a unit vector for each passage."""

from typing import BinaryIO

import numpy as np
from numpy.typing import NDArray

from mediakin.encoders.base import Encoded
from mediakin.encoders.declaration import Declaration, EncoderInfo, fingerprint
from mediakin.encoders.model_encoder import ModelEncoder, Prepared, one_by_one, unit_vectors
from mediakin.encoders.onnx_model import TOKENIZER_FILE, OnnxModel
from mediakin.encoders.passages import read_passages
from mediakin.encoders.tokens import Tokenizer
from mediakin.errors import BadItemError

# Raise this with any change here or in passages.py that changes the features.
FEATURES_VERSION = 1
PASSAGE_TOKENS = 128
LEAST_VARIETY = 0.3  # checksums, boxes and camera settings have under 0.2, and real texts over 0.5


class TextEncoder(ModelEncoder):
    def prepare(self, content: BinaryIO) -> Prepared:
        passages = list(read_passages(content))
        if not passages:
            raise BadItemError("the text is blank")
        spans = np.array([(passage.start, passage.end) for passage in passages], np.float32)
        texts = [passage.text for passage in passages]
        return Prepared(texts, lambda outputs: Encoded(unit_vectors(outputs), spans))

    def embed(self, text: str) -> NDArray[np.float32]:
        return unit_vectors(self.run([text])).ravel()


def _declare(
    name: str, repository: str, revision: str, architecture: str, width: int
) -> Declaration:
    model = OnnxModel(repository, revision, architecture, (TOKENIZER_FILE,))
    digest = fingerprint(model.fingerprint, FEATURES_VERSION)
    info = EncoderInfo(
        name, "text", repository, revision, width, digest, least_variety=LEAST_VARIETY
    )

    def load() -> TextEncoder:
        session = model.open()
        tokenizer = Tokenizer(session.folder / TOKENIZER_FILE)
        return TextEncoder(one_by_one(lambda text: session(tokenizer.encode(text, PASSAGE_TOKENS))))

    def load_on(device: str) -> TextEncoder:
        from mediakin.encoders.pytorch import sentences

        folder = model.published("tokenizer_config.json")
        return TextEncoder(sentences(folder, device, PASSAGE_TOKENS))

    return Declaration(info, load, load_on=load_on)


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
