"""How cookies pass from round to round. Their own files are removed when the crawl ends."""

from typing import TypeVar

from mediakin.storage.store import Store
from mediakin_services.crawler.cookies import CookieChange, Jar

WHOLE = "jar"

T = TypeVar("T")


class CookieFiles:
    """One round's. A file that would be empty is not written."""

    def __init__(self, round_store: Store) -> None:
        self._store = round_store / "cookies"

    def write_jar(self, name: str, jar: Jar) -> None:
        if jar.sites:
            self._store.write_json(name, jar)

    def read_jar(self, name: str) -> Jar:
        return self._read(name, Jar, Jar())

    def write_changes(self, share: str, changes: list[CookieChange]) -> None:
        if changes:
            self._store.write_json(f"changes/{share}", changes)

    def jar_after(self, shares: list[str]) -> Jar:
        """With the round's changes, in the order of their requests."""
        jar = self.read_jar(WHOLE)
        for share in shares:
            for change in self._read(f"changes/{share}", list[CookieChange], []):
                jar.apply(change)
        return jar

    def clear(self) -> None:
        self._store.clear()

    def _read(self, key: str, kind: type[T], empty: T) -> T:
        try:
            return self._store.read_json(key, kind)
        except FileNotFoundError:
            return empty
