"""Short, distinct names for clusters, from the drafts that each kind of evidence gives."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import count

from mediakin.naming.drafts import NAME_TERMS, Draft, capitalised, is_too_long, joined
from mediakin.words.terms import english_stems

# Subjects that describe less than this of a cluster join only terms that describe less still.
_SURE_SUBJECTS = 0.35
_SURE_TERMS = 0.4
_NOTHING_MISSING = 0.7  # beside terms that describe so much, a second subject is mostly a mistake
# Of the best part's share. A subject needs less, since a vague one's share is lowered already.
_SUBJECT_BESIDE_BEST = 0.35
_TERM_BESIDE_BEST = 0.5


@dataclass(frozen=True)
class Naming:
    name: str
    terms: tuple[str, ...]  # the most telling first


def combined(written: Draft, shown: Draft) -> Draft:
    """What the pictures show, then the terms that describe about as much and say something else."""
    if not written.parts:
        return shown
    if not shown.parts or sum(shown.shares) < min(_SURE_SUBJECTS, written.cover):
        return written
    best = max(written.shares + shown.shares)
    parts = shown.describing(_SUBJECT_BESIDE_BEST * best)
    if written.cover >= _NOTHING_MISSING:
        del parts[1:]
    for term in written.describing(_TERM_BESIDE_BEST * best):
        said = [part for part in parts if _overlap(term, part)]
        if len(said) == 1 and english_stems(said[0]) < english_stems(term):
            parts[parts.index(said[0])] = term  # "ceramic mug" for "mugs"
        elif not parts or not (said or is_too_long([*parts, term])):
            parts.append(term)
    # A cluster's own terms are the surer, unless they are rare in it.
    first, second = (written, shown) if written.cover >= _SURE_TERMS else (shown, written)
    both = Draft(tuple(parts), cover=max(written.cover, shown.cover))
    return both.with_terms(first.terms + second.terms)


def _overlap(one: str, other: str) -> bool:
    return any(a in b or b in a for a in english_stems(one) for b in english_stems(other))


def distinct_names(drafts: Sequence[Draft], nouns: Sequence[str], level: int) -> list[Naming]:
    """A cluster without a draft gets its noun and a number, which starts with the level."""
    claims = Counter(_identity(draft.parts) for draft in drafts)
    taken = {identity for identity, times in claims.items() if times == 1}
    namings = []
    variants: dict[object, Iterator[tuple[str, ...]]] = {}  # each goes on where it stopped
    for draft, noun in zip(drafts, nouns, strict=True):
        parts = draft.parts
        if not parts or claims[_identity(parts)] > 1:
            own = _variants(draft, level) if parts else _numbered((noun,), level)
            own = variants.setdefault((parts or noun, draft.terms), own)
            parts = next(other for other in own if _identity(other) not in taken)
            taken.add(_identity(parts))
        namings.append(Naming(joined(parts), draft.terms))
    return namings


def _variants(draft: Draft, level: int) -> Iterator[tuple[str, ...]]:
    """Ways to tell a name from another cluster's: a further term, or else a number."""
    for term in draft.terms:
        if not any(term == part or _overlap(term, part) for part in draft.parts):
            yield (*draft.parts[: NAME_TERMS - 1], term)
    yield draft.parts
    yield from _numbered(draft.parts, level)


def _numbered(parts: tuple[str, ...], level: int) -> Iterator[tuple[str, ...]]:
    return ((*parts[:-1], f"{parts[-1]} {level}.{number}") for number in count(1))


def _identity(parts: Sequence[str]) -> frozenset[str]:
    """The same terms in another order, case or number are the same name."""
    return frozenset(capitalised(part).casefold().removesuffix("s") for part in parts)
