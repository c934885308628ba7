"""Recognising one page under two URLs."""

import hashlib
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from mediakin_services.separator.pages.records import Reading

# Sites name the wrong canonical URL so often that the content must agree as well.
CANONICAL_OVERLAP = 0.8


@dataclass
class _Group:
    lengths: dict[int, int]  # of the first page's blocks, by their hash
    ids: list[str] = field(default_factory=list)  # the one to keep first


class Copies:
    def __init__(self) -> None:
        self._by_content: dict[bytes, _Group] = {}
        self._by_canonical: dict[tuple[str, str], _Group] = {}

    def distinct(self, readings: Iterable[Reading]) -> Iterator[Reading]:
        """Note every page, and yield those that are like none before them."""
        for reading in readings:
            if not reading.page.is_html:
                continue
            group, is_new = self._group_of(reading)
            if not reading.page.named:
                is_canonical = reading.page.id == reading.canonical
                group.ids.insert(0 if is_canonical else len(group.ids), reading.page.id)
            if is_new:
                yield reading

    def originals(self) -> dict[str, str]:
        """For each copy's id, that of the page to keep."""
        groups = self._by_content.values()
        return {copy: group.ids[0] for group in groups for copy in group.ids[1:]}

    def _group_of(self, reading: Reading) -> tuple[_Group, bool]:
        parts = [
            block.content.digest or block.content.file.source if block.content else block.text
            for block in reading.blocks
        ]
        digest = hashlib.sha256(repr((reading.title, parts)).encode()).digest()
        if group := self._by_content.get(digest):
            return group, False
        lengths = {hash(part): len(part) for part in parts} if reading.canonical else {}
        claim = reading.canonical, reading.title
        group = self._by_canonical.get(claim)
        if group and _overlap(group.lengths, lengths) >= CANONICAL_OVERLAP:
            return group, False
        group = self._by_content[digest] = _Group(lengths)
        if reading.canonical:
            self._by_canonical.setdefault(claim, group)
        return group, True


def _overlap(first: dict[int, int], second: dict[int, int]) -> float:
    shared = sum(first[key] for key in first.keys() & second.keys())
    return shared / max(1, sum((first | second).values()))
