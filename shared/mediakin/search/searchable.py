"""The calls for searching, which are the same on a result and on a gateway's job."""

from collections.abc import Sequence
from pathlib import Path
from typing import Protocol

from mediakin.medium import Medium
from mediakin.options import Location, several
from mediakin.search import query
from mediakin.search.messages import ImportedLists
from mediakin.search.query import Granularity, Hit, Locations, Query, Scope, Strings


class Engine(Protocol):
    def search(self, query: Query, scope: Scope) -> list[Hit]: ...
    def give_feedback(self, key: str, opened: Sequence[str], saved: Sequence[str]) -> None: ...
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
        only: Medium | None = None,
        n: int = query.DEFAULT_HITS,
        level: Granularity = query.DEFAULT_LEVEL,
        where: Strings = (),
    ) -> list[Hit]:
        """The best objects for any mix of texts, media files and ids of objects.

        With `where`, the best among those that meet its conditions, such as "price < 20".
        """
        scope = Scope(only=only, n=n, level=level, where=several(where))
        return self.searcher.search(Query.of(text, files, like), scope)

    def give_feedback(
        self,
        text: Strings = (),
        *,
        files: Locations = (),
        like: Strings = (),
        opened: Strings = (),
        saved: Strings = (),
    ) -> None:
        """Note the ids of the objects that were opened or saved for a query."""
        key = Query.of(text, files, like).key
        self.searcher.give_feedback(key, several(opened), several(saved))

    def import_lists(self, table: Location) -> ImportedLists:
        """Learn from another search engine's results: `query`, `id`, maybe `rank` and `label`."""
        return self.searcher.import_lists(Path(table).expanduser())
