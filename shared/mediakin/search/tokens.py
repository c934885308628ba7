"""A text as the tokens that exact search compares. Stored indexes rely on this staying the same.

Case, accents and punctuation do not count. Letters and digits are cut apart, so that
`AB-1234/X` and `ab1234x` are the same three tokens.
"""

import re
from collections.abc import Iterator
from unicodedata import category, normalize

# Scripts whose words no space marks off, so that each character is a token: Thai, Lao, Burmese,
# Khmer, Japanese and Chinese; and Korean, whose particles are joined on.
_UNSPACED = (
    "\u0e01-\u0eff\u1000-\u109f\u1780-\u17ff\u3041-\u30fa\u30fc-\u30ff\u3400-\u9fff"
    "\uac00-\ud7a3\U00020000-\U000323af"
)
UNSPACED = re.compile(f"[{_UNSPACED}]")
_LETTER = rf"[^\W\d_{_UNSPACED}]"
# The vowel signs of India's and Tibet's scripts, which tell words apart but are no letters to `re`.
_SIGNS = "".join(
    sign
    for sign in map(chr, (*range(0x900, 0xE00), *range(0xF00, 0x1000)))
    if category(sign).startswith("M")
)
_TOKEN = re.compile(rf"{_LETTER}+(?:[{_SIGNS}]+{_LETTER}*)*|\d+|[{_UNSPACED}]")
_WRITTEN = re.compile(rf"[^\s{_UNSPACED}]+|[{_UNSPACED}]")
# Accents, and the vowel points of Hebrew and Arabic.
_ACCENTS = re.compile("[\u0300-\u036f\u0591-\u05bd\u05c1\u05c2\u064b-\u0652]")
_PLAIN_LETTERS = str.maketrans({"ø": "o", "ł": "l", "đ": "d", "ı": "i", "æ": "ae", "œ": "oe"})


def tokens(text: str) -> list[str]:
    if not text.isascii():
        text = _ACCENTS.sub("", normalize("NFKD", text).casefold())
        text = normalize("NFC", text).translate(_PLAIN_LETTERS)
    return _TOKEN.findall(text.lower())


def located_tokens(text: str) -> Iterator[tuple[str, int, int]]:
    """Each with the start and end of the written word that it is a part of."""
    for word in _WRITTEN.finditer(text):
        for token in tokens(word[0]):
            yield token, *word.span()
