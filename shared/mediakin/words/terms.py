"""From a text to its terms: single words, and the short phrases that they form."""

import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import cache, lru_cache
from itertools import product

import Stemmer  # type: ignore[import-not-found]
from icu4py.breakers import WordBreaker

from mediakin.words.stopwords import languages_of, stop_words

Term = tuple[str, ...]  # the stems of its words
Pieces = tuple[str, ...]  # a text's words, and what lies between them

PHRASE_WORDS = 3
LONGEST_WORD = 24
# A text says what it is about at its start, and names must not wait for a whole book.
OPENING_BYTES = 600
_REMEMBERED = 3000  # texts, of about 15 kB each: every level of a hierarchy reads them again
_BODY_WEIGHT = 0.5  # of a term that is not in the first line
_ADDRESS = re.compile(r"\b(?:https?://|www\.|[\w.]+@)[!-~]+", re.ASCII)
_SUFFIX = re.compile(r"'s\b|(?<=[a-z]{4})\d+\b")  # of "Anna's" and "arrow12", but not "mp3"
# Codes, abbreviations, and the Chinese for "a", which comes joined to a measure word.
_NOT_A_WORD = re.compile(r"[\d.:]|^一.$")
# In program code only the names tell a topic: not the imports, the arguments or the dots of a path.
_IMPORT = re.compile(r"^(?:>>> )?(?:import [a-z][\w.]*(?: as \w+)?$|from [\w. ]+ import .*)", re.M)
_ARGUMENTS_OR_DOT = re.compile(
    r"\((?:(?<=[a-z0-9]\()| )[^()\n]*[,=][^()\n]*\)?|\.(?<=[a-z]{3}\.)(?=[A-Za-z]{3})"
)
_JOINERS = (" ", "-")
# Stop words, but "top up" is not about "top".
_PARTICLES = set(product(_JOINERS, ("up", "Up", "out", "Out")))


class TextTerms:
    """One text's terms, each with its weight and with its spelling where it first occurs."""

    def __init__(self, pieces: Pieces, language: str, unwanted: tuple[str, ...]) -> None:
        self.weights: dict[Term, float] = {}
        self.spellings: dict[Term, str] = {}
        title_end = pieces.index("\n") if "\n" in pieces else len(pieces)
        for term, start, end in _terms(pieces, language, _all_stems(unwanted, language)):
            if term not in self.weights:
                self.weights[term] = 1.0 if start < title_end else _BODY_WEIGHT
                particle = 2 if pieces[end : end + 2] in _PARTICLES else 0
                self.spellings[term] = "".join(pieces[start : end + particle])


def read_terms(
    texts: Iterable[str], expected_language: str, unwanted: tuple[str, ...] = ()
) -> list[TextTerms]:
    """`unwanted` are further stop words, each of which stands for all of its forms."""
    split = [_pieces(text) for text in texts]
    languages = languages_of([set(map(str.lower, pieces)) for pieces in split], expected_language)
    return [_read(it, language, unwanted) for it, language in zip(split, languages, strict=True)]


_read = lru_cache(maxsize=_REMEMBERED)(TextTerms)


def read_stems(text: str, expected_language: str, size: int) -> list[str]:
    """The stem of each word in the text's first `size` bytes, less the stop words."""
    pieces = list(WordBreaker(_opening(text, size), "und"))
    (language,) = languages_of([set(map(str.lower, pieces))], expected_language)
    return [stem for piece in pieces if (stem := _stem(piece, language))]


@lru_cache(maxsize=256)
def _all_stems(texts: tuple[str, ...], language: str) -> frozenset[str]:
    return frozenset(_stem(piece, language) for text in texts for piece in _pieces(text))


def english_stems(*texts: str) -> frozenset[str]:
    return _all_stems(texts, "en") - {""}


@lru_cache(maxsize=_REMEMBERED)
def _pieces(text: str) -> Pieces:
    text = _opening(text, OPENING_BYTES)
    prose = _ARGUMENTS_OR_DOT.sub(",", _IMPORT.sub(",", text) if "import " in text else text)
    # ICU has dictionaries for the scripts that put no spaces between words.
    return tuple(WordBreaker(prose, "und"))


def _opening(text: str, size: int) -> str:
    encoded = text.lstrip()[:size].encode(errors="ignore")
    text = unicodedata.normalize("NFKC", encoded[:size].decode(errors="ignore"))
    text = _ADDRESS.sub(",", text).replace("\r", "").replace("_", " ").replace("’", "'")
    text = _SUFFIX.sub(",", text)
    # A word that was cut short is given a digit, so that it is dropped.
    return text + "0" if len(encoded) >= size else text


def _terms(
    pieces: Pieces, language: str, unwanted: frozenset[str]
) -> Iterator[tuple[Term, int, int]]:
    """Each term, and its span of pieces. A phrase crosses no stop word and no punctuation."""
    stems: Term = ()
    starts: tuple[int, ...] = ()
    for index, piece in enumerate(pieces):
        if (stem := _stem(piece, language)) and stem not in unwanted:
            stems = (*stems[1 - PHRASE_WORDS :], stem)
            starts = (*starts[1 - PHRASE_WORDS :], index)
            for first, start in enumerate(starts):
                yield stems[first:], start, index + 1
        elif piece not in _JOINERS or not starts or starts[-1] != index - 1:
            stems, starts = (), ()


@lru_cache(maxsize=2**16)
def _stem(piece: str, language: str) -> str:
    """What a word's forms share, or nothing if the piece cannot be part of a term."""
    word = piece.lower()
    if not word[0].isalpha() or len(word) > LONGEST_WORD or _NOT_A_WORD.search(word):
        return ""
    if (
        word in stop_words(language)
        or word.isnumeric()
        or (len(word) == 1 and not _is_ideograph(word))
    ):
        return ""
    return _stemmer(language)(word) or word


def _is_ideograph(character: str) -> bool:
    return unicodedata.name(character, "").startswith("CJK")


@cache
def _stemmer(language: str) -> Callable[[str], str]:
    with suppress(KeyError):
        stem: Callable[[str], str] = Stemmer.Stemmer(language).stemWord
        return stem
    return _stemmer("en")  # leaves other scripts alone, and joins plurals in borrowed words
