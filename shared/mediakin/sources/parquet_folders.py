"""A table that is saved as a folder of Parquet files, as by Spark, Dask or the Hugging Face Hub."""

import posixpath
from collections.abc import Iterator
from typing import BinaryIO
from urllib.parse import unquote

from mediakin.sources.files import extension, is_readme
from mediakin.sources.folders import files_under
from mediakin.sources.listing import Listing
from mediakin.sources.manifests import Manifest
from mediakin.sources.trees import Tree
from mediakin.tables import Row

_MARKERS = {"_SUCCESS", "_metadata", "_common_metadata"}
_NULL = "__HIVE_DEFAULT_PARTITION__"


def parquet_parts(tree: Tree, top: str) -> list[str]:
    """A folder's files if all that hold data are Parquet. Otherwise none."""
    names = []
    for folder, file in files_under(tree, top):
        if extension(file) == "parquet":
            names.append(posixpath.join(folder, file))
        elif not (is_readme(file) or file in _MARKERS):
            return []
    return names


class ParquetPart(Manifest):
    """Its rows also get the columns that its folders spell, such as `year=2024`."""

    def __init__(self, listing: Listing, tree: Tree, top: str, name: str) -> None:
        super().__init__(listing, tree, name)
        folders = (it.partition("=") for it in name.removeprefix(top).split("/")[:-1])
        self._partition = {
            unquote(header): "" if cell == _NULL else unquote(cell)
            for header, mark, cell in folders
            if header and mark
        }

    def _rows(self, content: BinaryIO) -> Iterator[Row]:
        return (row._replace(cells=self._partition | row.cells) for row in super()._rows(content))
