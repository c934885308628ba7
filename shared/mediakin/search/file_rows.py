"""Vectors in a file, on their way into an index."""

import io
from typing import IO

import numpy as np

from mediakin.numeric.blocks import Floats, Mask


class FileRows:
    """Each read maps the file anew, since a lasting map would end up resident beside the index."""

    def __init__(self, file: IO[bytes], width: int) -> None:
        self._file = file
        self.shape = file.seek(0, io.SEEK_END) // (4 * width), width

    def __len__(self) -> int:
        return self.shape[0]

    def __getitem__(self, rows: slice | Mask) -> Floats:
        return np.array(np.memmap(self._file, np.float32, "r", shape=self.shape)[rows])
