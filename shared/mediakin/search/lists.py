"""Ranked lists that another search engine gave: a table of `query`, `id`, `rank` and `label`."""

import io
import re
from collections.abc import Iterator, Mapping
from functools import cache
from pathlib import Path
from typing import NamedTuple

from mediakin.collection import Collection
from mediakin.encoders import catalogue
from mediakin.errors import MediakinError
from mediakin.numeric.blocks import Floats, normalise
from mediakin.options import Preset
from mediakin.search.feedback import Ranked
from mediakin.search.query import Query
from mediakin.tables import header_key, read_table

HEADERS = ("query", "id", "rank", "label")
_RANK = re.compile(r"(\d{1,9})(?:\.0*)?")  # pandas writes 1.0


class ListEntry(NamedTuple):
    query: str
    id: str
    rank: int | None  # None to follow the order of the rows
    label: str  # what the other engine showed for it


def read_entries(path: Path) -> Iterator[ListEntry]:
    with path.open("rb") as file:
        for row in read_table(file, path.name, lambda header: header_key(header) in HEADERS):
            where = f"{path.name}, row {row.number},"
            cells = {header_key(header): cell for header, cell in row.cells.items()}
            query, object_id, rank, label = (cells.get(header, "") for header in HEADERS)
            if row.problem or not (query.strip() and object_id):
                raise MediakinError(f"{where} {row.problem or 'needs a `query` and an `id`'}.")
            whole = _RANK.fullmatch(rank)
            if rank and not whole:
                raise MediakinError(f"{where} has the rank {rank!r}. Ranks are whole numbers.")
            yield ListEntry(query, object_id, int(whole[1]) if whole else None, label.strip())


def ranked_lists(
    entries: list[ListEntry], collection: Collection, preset: Preset
) -> Mapping[str, dict[str, Ranked]]:
    """By `Query.key`. An entry without a label counts as if its label were the query."""
    name = collection.survey.encoders.get("text") or catalogue.encoder_name("text", "default", True)
    # The classic preset downloads no model, and has no vocabulary unless it was given texts.
    reads_labels = preset != "classic" or "text" in collection.survey.encoders

    @cache
    def meaning(text: str) -> Floats:
        opening = catalogue.load(name, collection).encode(io.BytesIO(text.encode())).vectors[:1]
        return normalise(opening)

    shift = any(entry.rank == 0 for entry in entries)  # the table counts from 0
    lists: dict[str, dict[str, Ranked]] = {}
    for entry in entries:
        listed = lists.setdefault(Query.of(entry.query).key, {})
        compared = reads_labels and entry.label
        similarity = (meaning(entry.query) * meaning(entry.label)).sum() if compared else 1
        rank = len(listed) + 1 if entry.rank is None else entry.rank + shift
        listed.setdefault(entry.id, Ranked(rank, float(similarity)))
    return lists
