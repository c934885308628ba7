"""The calls for searching, which are the same on a result and on a gateway's job."""

import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Protocol

from mediakin.errors import MediakinError
from mediakin.medium import Medium
from mediakin.options import Location, several
from mediakin.search import query
from mediakin.search.messages import ImportedLists, SavedHit
from mediakin.search.query import Granularity, Hit, Locations, Query, QueryFile, Scope, Strings


class Engine(Protocol):
    def search(self, query: Query, scope: Scope) -> list[Hit]: ...
    def give_feedback(
        self, key: str, opened: Sequence[str], saved: Sequence[str], words: str
    ) -> None: ...
    def saved_hits(self) -> list[SavedHit]: ...
    def import_lists(self, path: Path) -> ImportedLists: ...


class Searchable:
    @property
    def searcher(self) -> Engine:
        raise NotImplementedError

    def search(
        self,
        text: Strings = (),
        *,
        files: Locations = (),
        like: Strings = (),
        vectors: Any = None,
        only: Medium | None = None,
        n: int = query.DEFAULT_HITS,
        level: Granularity = query.DEFAULT_LEVEL,
        where: Strings = (),
    ) -> list[Hit]:
        """The best objects for any mix of texts, media files and ids of objects.

        `vectors` is one vector of your own model, or an array with a row for each example.
        With `where`, the best among those that meet its conditions, such as "price < 20".
        """
        scope = Scope(only=only, n=n, level=level, where=several(where))
        with _as_files(vectors) as saved_vectors:
            return self.searcher.search(Query.of(text, files, like, saved_vectors), scope)

    def give_feedback(
        self,
        text: Strings = (),
        *,
        files: Locations = (),
        like: Strings = (),
        vectors: Any = None,
        opened: Strings = (),
        saved: Strings = (),
    ) -> None:
        """Note the ids of the objects that were opened or saved for a query."""
        with _as_files(vectors) as saved_vectors:
            asked = Query.of(text, files, like, saved_vectors)
            key, words = asked.key, ", ".join(asked.texts)
        self.searcher.give_feedback(key, several(opened), several(saved), words)

    def saved_hits(self) -> list[SavedHit]:
        """Each with the words of its query, the newest first."""
        return self.searcher.saved_hits()

    def import_lists(self, table: Location) -> ImportedLists:
        """Learn from another search engine's results: `query`, `id`, maybe `rank` and `label`."""
        return self.searcher.import_lists(Path(table).expanduser())


@contextmanager
def _as_files(vectors: Any) -> Iterator[tuple[QueryFile, ...]]:
    """A .npy file for each, which is how the command line and a gateway take them."""
    if vectors is None:
        yield ()
        return
    import numpy as np

    from mediakin.tables.vectors import as_array

    if len(rows := as_array(vectors)) > query.MOST_EXAMPLES:
        raise MediakinError(f"A query may have {query.MOST_EXAMPLES} vectors, not {len(rows):,}.")
    with tempfile.TemporaryDirectory(prefix="mediakin-") as folder:
        files = []
        for number, row in enumerate(rows, 1):
            np.save(path := Path(folder, f"vector {number}.npy"), row)
            files.append(QueryFile(path.stem, path))
        yield tuple(files)
