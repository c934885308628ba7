"""What all video encoders do with their shots' vectors."""

import numpy as np
from numpy.typing import NDArray

from mediakin.encoders.base import Encoded
from mediakin.media.previews import thumbnail
from mediakin.media.shots import Shot


def encoded_shots(shots: list[Shot], vectors: NDArray[np.float32]) -> Encoded:
    spans = np.array([(shot.start, shot.end) for shot in shots], np.float32)
    most_typical = shots[np.argmax(vectors @ vectors.mean(axis=0))]
    return Encoded(vectors, spans, thumbnail(most_typical.key_frame))
