"""Vectors in cells and in NumPy's files."""

import io
import math
from collections.abc import Iterator, Mapping
from contextlib import suppress
from typing import Any, BinaryIO

import numpy as np
from numpy.lib import format as npy
from numpy.typing import NDArray

from mediakin.errors import BadItemError, MediakinError
from mediakin.tables.cells import Numbers
from mediakin.tables.rows import Row

HEADER = "embedding"  # of the column that an array becomes
LARGEST = 1e15  # the sum of such numbers' squares still fits float32
BATCH_BYTES = 1 << 22
_SEPARATORS = str.maketrans("[](){},;", " " * 8)


def read_vector(cell: str) -> NDArray[np.float32]:
    """From a list of numbers, or one spelt as JSON, NumPy or PostgreSQL spell it. May be empty."""
    if isinstance(cell, Numbers):
        return _checked(cell.array)
    if "..." in cell:
        raise BadItemError("was cut short with `...` when it was saved; save it as Parquet")
    try:
        return _checked(np.array(cell.translate(_SEPARATORS).split(), np.float64))
    except ValueError:
        raise BadItemError("is not a list of numbers") from None


def _checked(numbers: NDArray[Any]) -> NDArray[np.float32]:
    if not numbers.size:
        return np.empty(0, "<f4")
    largest = max(abs(float(numbers.min())), abs(float(numbers.max())))
    if not largest <= LARGEST:
        raise BadItemError("holds a number that is missing, infinite or huge")
    if not largest:
        raise BadItemError("is all zeros")
    return np.ascontiguousarray(numbers, "<f4")


def named_arrays(given: Any) -> dict[str, NDArray[Any]]:
    """From an array of vectors, several by name, or None. A single vector is one row."""
    named = given if isinstance(given, Mapping) else {} if given is None else {HEADER: given}
    return {str(header): as_array(vectors) for header, vectors in named.items()}


def as_array(vectors: Any) -> NDArray[Any]:
    if hasattr(vectors, "detach"):  # PyTorch's, wherever it lies
        vectors = vectors.detach().float().cpu()
    with suppress(ValueError, TypeError):
        array = np.asarray(vectors)
        if array.dtype == object:  # a series of vectors
            array = np.array(array.tolist(), np.float32)
        if array.dtype.kind in "iuf" and array.ndim in (1, 2):
            return np.atleast_2d(array)
    raise MediakinError("Vectors must be a dense array of numbers, with a row for each object.")


def npy_rows(file: BinaryIO) -> Iterator[Row]:
    """A vector a row. One vector alone is one row."""
    batches = (row for batch in _npy_batches(file) for row in batch)
    return (Row(number, {HEADER: Numbers(row)}) for number, row in enumerate(batches, 1))


def _npy_batches(file: BinaryIO) -> Iterator[NDArray[Any]]:
    size = file.seek(0, io.SEEK_END)
    file.seek(0)
    try:
        is_first = npy.read_magic(file) == (1, 0)
        read_header = npy.read_array_header_1_0 if is_first else npy.read_array_header_2_0
        shape, by_column, kind = read_header(file)
    # NumPy lets through the errors of Python's own tokenizer.
    except Exception as error:
        raise BadItemError("is a damaged NumPy file") from error
    if kind.kind not in "iuf" or len(shape) not in (1, 2) or min(shape) < 1:
        raise BadItemError(f"holds {kind} in the shape {shape}, and not a row of numbers an object")
    if math.prod(shape) * kind.itemsize != size - file.tell():
        raise BadItemError("is a damaged or incomplete NumPy file")
    width = shape[-1]
    if by_column:
        yield np.frombuffer(file.read(), kind).reshape(-1, width, order="F")
    row_bytes = width * kind.itemsize
    while content := file.read(row_bytes * max(1, BATCH_BYTES // row_bytes)):
        yield np.frombuffer(content, kind).reshape(-1, width)
