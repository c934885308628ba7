"""From what matched in an object to the hit that shows it: a passage, with its page or time."""

from dataclasses import dataclass
from itertools import chain, groupby, islice
from math import fsum

from msgspec.structs import replace

from mediakin.collection.whole_texts import WholeText
from mediakin.medium import EMBEDDINGS, Medium
from mediakin.objects import MediaObject
from mediakin.search.exact import Asked, Exact
from mediakin.search.index import Index, Owners
from mediakin.search.passages import (
    LONGEST_WORD,
    Passage,
    carriers,
    names,
    page_of,
    short_passages,
    word_start,
)
from mediakin.search.query import Hit
from mediakin.search.ranking import Match
from mediakin.search.tokens import located_tokens
from mediakin.search.word_index import NAMES, Words, row_number

EXCERPT_CHARACTERS = 300
LEAD_CHARACTERS = 60  # shown before the words that matched
SOUGHT_CHARACTERS = 200  # of an excerpt, to find it in its whole text; less than passages overlap


@dataclass(frozen=True)
class Showing:
    _index: Index
    _words: Words
    _only: Medium | None
    _member: MediaObject
    _match: Match

    def hit(self, exact: Exact | None) -> Hit:
        part = self._match.part
        if exact and not exact.is_good and part:
            exact = None  # a few stray words show less than the passage that is nearest in meaning
        if exact and not exact.row & NAMES:
            return self._of_words(exact)
        hit = (
            self._of_part(self._index.medium(part[0]).owners, part[1]) if part else self._of_start()
        )
        return self._with_name(hit, exact) if exact else hit

    def _of_part(self, owners: Owners, row: int) -> Hit:
        """One that matched by meaning."""
        position = int(owners.positions[row])
        start, end = (round(float(bound), 3) for bound in owners.spans[row])
        item = self._member.items[position]
        if item.medium != "text":
            return self._of_item(position, (start, end), item.caption or self._member.text)
        start, end = int(start), int(end)
        excerpt = item.text[start:end]
        passage = Passage(position, start, WholeText(excerpt, times=item.times))
        # The item may hold only pieces of its whole text, which it has joined with line breaks.
        line = max(excerpt.split("\n"), key=len)[:SOUGHT_CHARACTERS]
        if item.whole and (found := self._words.passage_with(self._match.slot, position, line)):
            at = found.whole.text.index(line)
            lead = excerpt.index(line)
            if not found.whole.text[:at].endswith(excerpt[:lead]):
                lead = 0
            shown = at - lead, min(at - lead + len(excerpt), len(found.whole.text))
            return self._of_text(found, shown, shown)
        return self._of_text(passage, (0, len(excerpt)), (0, len(excerpt)))

    def _of_words(self, exact: Exact) -> Hit:
        """One that has the query's words in a text."""
        passage = self._words.passage(exact.row)
        if passage is None:
            passage = next(islice(short_passages(self._member), row_number(exact.row), None))
        text = passage.whole.text
        _, start, end = _best_run(text, exact.asked)
        first = min(word_start(text, start - LEAD_CHARACTERS), start)
        last = word_start(text, first + EXCERPT_CHARACTERS - LONGEST_WORD)
        last = first + len(text[first:last].rstrip())
        return self._of_text(passage, (first, last), (start, end), text[start : min(end, last)])

    def _of_start(self) -> Hit:
        """One that only a name has found."""
        items = self._member.items
        position = next((at for at, it in enumerate(items) if it.medium == self._only), 0)
        if (item := items[position]).medium != "text":
            return self._of_item(position, (0, 0), item.caption or self._member.text)
        shown = 0, min(len(item.text), EXCERPT_CHARACTERS)
        return self._of_text(Passage(position, 0, WholeText(item.text)), shown, shown)

    def _with_name(self, hit: Hit, exact: Exact) -> Hit:
        by_medium = names(self._member)
        named = by_medium[self._only] if self._only else [*chain(*by_medium.values())]
        kind, name = max(named, key=lambda it: (_best_run(it[1], exact.asked)[0], -len(it[1])))
        start = _best_run(name, exact.asked)[1] if len(name) > EXCERPT_CHARACTERS else 0
        return replace(hit, matched=name[start : start + EXCERPT_CHARACTERS], matched_in=kind)

    def _of_item(self, position: int, span: tuple[float, float], excerpt: str) -> Hit:
        member, item = self._member, self._member.items[position]
        return Hit(
            *(member.id, round(self._match.score, 4), item.medium, position),
            span=None if item.medium in ("image", *EMBEDDINGS) else span,
            source=item.source,
            title=member.title,
            excerpt=excerpt[:EXCERPT_CHARACTERS],
            page=page_of(item),
            seconds=span if item.medium in ("audio", "video") else None,
            weak=self._match.weak,
            match=self._match.quality,
        )

    def _of_text(
        self, passage: Passage, shown: tuple[int, int], core: tuple[int, int], matched: str = ""
    ) -> Hit:
        """`shown` and `core` are characters of the passage. The latter give the page and time."""
        items, offset = self._member.items, passage.start
        excerpt = passage.whole.text[slice(*shown)]
        seconds = passage.seconds(offset + core[0], offset + core[1])
        page = passage.page(offset + core[0]) or page_of(items[passage.position])
        asked_for = [at for at in carriers(self._member, passage) if items[at].medium == self._only]
        if asked_for:
            hit = self._of_item(asked_for[0], seconds or (0, 0), excerpt)
        else:
            hit = self._of_item(passage.position, (offset + shown[0], offset + shown[1]), excerpt)
        return replace(hit, page=page, seconds=seconds, matched=matched)


def _best_run(text: str, asked: Asked) -> tuple[float, int, int]:
    """Of the stretches that hold only the query's words: its weight, start and end."""
    groups = groupby(located_tokens(text), lambda it: it[0] in asked.rarities)
    runs = [list(group) for is_asked, group in groups if is_asked]
    weights = [fsum(asked.rarities[token] for token in {it[0] for it in run}) for run in runs]
    if not runs:
        return 0, 0, 0
    run = runs[weights.index(max(weights))]
    # The "The" that begins the next sentence is no part of the match.
    for end, pair in ((-1, slice(-2, None)), (0, slice(2))):
        while (words := [it[0] for it in run]).count(run[end][0]) > 1:
            if tuple(words[pair]) in asked.neighbours:
                break
            del run[end]
    return max(weights), run[0][1], run[-1][2]
