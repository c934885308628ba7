"""The classic text encoder: TF-IDF."""

from dataclasses import dataclass
from typing import BinaryIO

import numpy as np

from mediakin.encoders.base import Encoded, Sample
from mediakin.encoders.classic.columns import classic_info
from mediakin.encoders.classic.terms import Vocabulary
from mediakin.encoders.declaration import FittedDeclaration
from mediakin.errors import BadItemError

# Raise this with any change here, in terms.py or in the words package that changes the features.
FEATURES_VERSION = 1
TERMS = 2048


@dataclass(frozen=True)
class ClassicTextEncoder:
    vocabulary: Vocabulary

    def encode(self, content: BinaryIO) -> Encoded:
        text = _read_text(content)
        spans = np.array([(0, len(text))], np.float32)
        return Encoded(self.vocabulary.weigh(text)[np.newaxis], spans)


def _read_text(content: BinaryIO) -> str:
    text = content.read().decode(errors="replace")
    if not text.strip():
        raise BadItemError("the text is blank")
    return text


def _fit(sample: Sample) -> ClassicTextEncoder:
    return ClassicTextEncoder(Vocabulary.fit(sample.read(_read_text), sample.language, TERMS))


TFIDF = FittedDeclaration(
    classic_info("tfidf", "text", FEATURES_VERSION, {"terms": TERMS}), ClassicTextEncoder, _fit
)
