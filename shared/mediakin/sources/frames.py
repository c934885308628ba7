"""Whatever a caller in Python gives as its sources: paths and URLs, or data in memory."""

import os
import re
import tempfile
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from mediakin.errors import MediakinError
from mediakin.options import Location, several
from mediakin.tables.schema import ABOVE, Frame
from mediakin.tables.values import is_a, is_vector

# A path or URL; a frame; a list of texts, pictures or dicts; or a list of paths, URLs and frames.
Given = Location | Iterable[Any] | Any

# An array with a row for each object, several such by name, or None.
Vectors = Any

# The same each time, so that a gateway knows a repeated upload by its idempotency key.
_FOLDER = "mediakin-frames"
_FEW = 4  # so many single words are mistyped folders, sooner than texts to cluster
_ADDRESS = re.compile(r"[a-z][a-z0-9]+://\S+|server:.*", re.IGNORECASE)
_PATH = re.compile(
    r"(?:[/\\]\w|~/|\.\.?[/\\]|[A-Za-z]:[/\\]).*|.*\w/|[^\s,:]+( [^\s,:]+){0,3}\.[a-z]\w{1,6}"
)


@contextmanager
def as_sources(
    given: Given, embeddings: Vectors = None, *, to_upload: bool = False
) -> Iterator[tuple[str, ...]]:
    """Paths and URLs for a job. Every entry point that takes sources starts with this.

    Data in memory becomes a Parquet manifest, which lasts until the block ends. Its objects'
    sources are then such as `DataFrame, row 3`, and its relative paths start from the working
    folder.
    """
    parts = _parts(given) if embeddings is None else [_one_table(given)]
    if all(isinstance(part, str | os.PathLike) for part in parts):
        yield several(parts)
        return
    from mediakin.tables.frames import write_frame  # loads NumPy and Arrow

    with tempfile.TemporaryDirectory(prefix="mediakin-") as scratch:
        (folder := Path(scratch, _FOLDER)).mkdir()
        seen = Counter[str]()
        for at, part in enumerate(parts):
            if not isinstance(part, str | os.PathLike):
                seen[kind := type(part).__name__] += 1
                name = kind if seen[kind] == 1 else f"{kind} {seen[kind]}"
                parts[at] = folder / f"{name}.parquet"
                frame = Frame(name, ABOVE if to_upload else Path.cwd().as_posix())
                if embeddings is None and _is_array(part):
                    write_frame(None, frame, parts[at], part)
                else:
                    write_frame(_with_header(part), frame, parts[at], embeddings)
        yield several(parts)


def recorded(source: str) -> str:
    """A source as a result names it. A frame's file is gone by then."""
    path = Path(source)
    return path.stem if path.parent.name.endswith(_FOLDER) and path.suffix == ".parquet" else source


def _parts(given: Any) -> list[Any]:
    if is_a(given, "datasets", "DatasetDict", "IterableDatasetDict"):
        raise MediakinError(
            f"Choose one of the data set's splits, such as [{next(iter(given))!r}]."
        )
    if isinstance(given, str | os.PathLike | Mapping) or _is_frame(given) or _is_array(given):
        return [given]
    if isinstance(given, bytes) or is_a(given, "PIL.Image", "Image"):
        return [[given]]
    if not isinstance(given, Iterable):
        raise MediakinError(
            f"A source is a path, a URL, a frame or a list, and not {type(given).__name__}."
        )
    entries = list(given)
    return entries if any(map(_is_frame, entries)) or _are_locations(entries) else [entries]


def _one_table(given: Any) -> Any:
    """What vectors can stand beside, row by row."""
    if isinstance(given, str | os.PathLike) or not (
        _is_frame(given) or isinstance(given, Iterable)
    ):
        raise MediakinError(
            "embeddings go with a frame or a list that has an entry for each vector. "
            "In a file, name their column with embedding_columns."
        )
    return given if isinstance(given, Mapping) or _is_frame(given) else list(given)


def _is_array(value: Any) -> bool:
    """Of numbers: NumPy's, PyTorch's or SciPy's, or a list or series of vectors."""
    if (
        isinstance(value, list)
        or is_a(value, "pandas", "Series")
        or is_a(value, "polars", "Series")
    ):
        return is_vector(next(iter(value), None))
    kind = getattr(getattr(value, "dtype", None), "kind", "f")
    return not _is_frame(value) and getattr(value, "ndim", 0) > 0 and kind in "iuf"


def _with_header(data: Any) -> Any:
    """A list or a series is one column, unless it holds rows."""
    is_series = is_a(data, "pandas", "Series")
    if is_a(data, "polars", "Series"):
        data = data.to_list()
    elif is_a(data, "pyarrow", "Array", "ChunkedArray"):
        data = data.to_pylist()
    if not (is_series or isinstance(data, list)):
        return data
    values = list(data)
    if not is_series and all(isinstance(value, Mapping) for value in values):
        return data
    has_files = any(isinstance(it, bytes) or is_a(it, "PIL.Image", "Image") for it in values)
    named = [value for value in values if isinstance(value, str | os.PathLike)]
    header = "file" if has_files or (named and _are_locations(named, takes_words=False)) else "text"
    return data.to_frame(header) if is_series else {header: values}


def _are_locations(entries: list[Any], takes_words: bool = True) -> bool:
    """Half of them decide, so that a mistyped path is an error, and a text may be a URL."""
    if not all(isinstance(entry, str | os.PathLike) for entry in entries):
        return False
    sample = entries[:: len(entries) // 100 + 1]
    among_few = takes_words and len(entries) <= _FEW
    return 2 * sum(_is_location(entry, among_few) for entry in sample) >= len(sample)


def _is_location(entry: Location, among_few: bool) -> bool:
    if not isinstance(entry, str):
        return True
    if among_few and entry.isascii() and " " not in entry:
        return True
    # os.path never raises, whatever the text.
    return bool(_ADDRESS.fullmatch(entry) or _PATH.fullmatch(entry)) or os.path.lexists(entry)


def _is_frame(value: object) -> bool:
    if isinstance(value, str | dict) or is_a(value, "PIL.Image", "Image"):  # which has Arrow's hook
        return False
    return (
        hasattr(type(value), "__arrow_c_stream__")
        or hasattr(type(value), "__arrow_c_array__")
        or is_a(value, "pandas", "DataFrame", "Series")
        or is_a(value, "polars", "LazyFrame")
        or is_a(value, "datasets", "Dataset", "IterableDataset")
    )
