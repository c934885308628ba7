"""Text to token ids and back, with `tokenizers` 1 or with 0.23, which `transformers` requires."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray


class Tokenizer:
    def __init__(self, file: Path) -> None:
        import tokenizers  # which a worker that only encodes pictures does without

        self._truncation: Any = getattr(tokenizers, "Truncation", None)
        read: Any = tokenizers.Tokenizer.from_file
        self._tokenizer = read(str(file))
        if self._truncation:
            self._tokenizer = self._tokenizer.compile()
        else:
            self._tokenizer.no_padding()

    def encode(self, text: str, most_tokens: int, pad_id: int | None = None) -> NDArray[np.int64]:
        """(1, tokens). With a `pad_id`, they are exactly `most_tokens`."""
        settings = {}
        if self._truncation:
            settings = {"padding": None, "truncation": self._truncation(most_tokens)}
        elif (self._tokenizer.truncation or {}).get("max_length") != most_tokens:
            self._tokenizer.enable_truncation(most_tokens)
        ids = list(self._tokenizer.encode(text, **settings).ids)
        if pad_id is not None:
            ids += [pad_id] * (most_tokens - len(ids))
        return np.array([ids], np.int64)

    def decode(self, ids: Sequence[int]) -> str:
        return str(self._tokenizer.decode(ids))
