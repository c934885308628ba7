"""anydoc's blocks as plain text, with no markup that would tell one format from another."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

import anydoc

from mediakin.sources.files import named_medium
from mediakin_services.separator.documents.packages import PAGE_MARK

MAX_ALT_CHARACTERS = 1000
# Office adds a second paragraph to the alt text that it makes up, in every language.
_UNWRITTEN_ALT = re.compile(r"\n\n|\A(?:\S*|\w+ \d+|Embedded object.*)\Z|[/\\]\S*\.\w+\Z")


class Placed(NamedTuple):
    asset: int
    page: int
    caption: str


class Flow:
    def __init__(self, document: anydoc.Document) -> None:
        self.placed: list[Placed] = []
        self._page = 0
        self._notes = {note.id: note.blocks for note in document.notes}
        self._due: list[str] = []
        self.pages = "\n".join(self._lines(document.blocks)).split(PAGE_MARK)

    def _lines(self, blocks: Iterable[anydoc.Block]) -> Iterator[str]:
        for block in blocks:
            if (content := block.content) is not None:
                if line := "".join(self._runs(content)):
                    yield line
                # A note follows its paragraph, and so stays on its page.
                due, self._due = self._due, []
                for note in due:
                    yield from self._lines(self._notes.pop(note, ()))
            elif block.list:
                for entry in block.list.items:
                    yield from self._lines(entry.blocks)
            elif block.table:
                yield from filter(None, map(self._row, block.table.grid))
            elif block.blocks:
                yield from self._lines(block.blocks)
            elif block.text:
                yield self._counted(block.text)

    def _row(self, slots: list[anydoc.CellSlot]) -> str:
        cells = ("\n".join(self._lines(slot.cell.blocks)) for slot in slots if slot.cell)
        return "\t".join(filter(None, cells))

    def _runs(self, inlines: Iterable[anydoc.Inline]) -> Iterator[str]:
        for inline in inlines:
            if inline.text:
                yield self._counted(inline.text)
            elif inline.content:
                yield from self._runs(inline.content)
            elif inline.kind == "line_break":
                yield "\n"
            elif inline.note_id:
                self._due.append(inline.note_id)
            elif inline.source:
                caption = _written(inline.alt or "")
                if inline.source.asset_id is not None:
                    self.placed.append(Placed(inline.source.asset_id, self._page, caption))
                yield f" {caption} " if caption else " "

    def _counted(self, text: str) -> str:
        self._page += text.count(PAGE_MARK)
        return text


def _written(alt: str) -> str:
    """Alt text that a person wrote: not a file's name, nor `Picture 3`."""
    alt = alt[:MAX_ALT_CHARACTERS].strip()
    return "" if named_medium(alt) or _UNWRITTEN_ALT.search(alt) else alt
