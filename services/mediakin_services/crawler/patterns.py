"""What the form of a URL tells: its pattern, and whether it only varies another URL."""

import re
from collections import Counter
from functools import lru_cache
from urllib.parse import unquote

from mediakin.web.urls import origin

# A relative link on a page that answers at every path leads to /a/a/a/a/ and on for ever.
MAX_SEGMENT_REPEATS = 3

MONTH = (
    r"jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?"
    r"|sep(?:t|tember)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?"
)
YEAR = r"(?<!\d)(?:1[6-9]|2\d)\d\d"
_VARIABLE = re.compile(
    r"(?<![a-z\d])(?:[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}"  # a UUID
    r"|(?=[a-z]*\d)(?:[\da-f]{8,}|[a-z\d]{16,})"  # a token
    rf"|{MONTH})(?![a-z\d])|(?:(?<=[/=])-)?\d+",
    re.IGNORECASE,
)
_NUMBER = re.compile(r"\d+")
# As in 2027-05, 20270513, or seconds since 1970.
_DATE = re.compile(rf"{YEAR}(?:[01]\d(?:[0-3]\d)?)?(?!\d)|(?<!\d)[12]\d{{9}}(?!\d)")


@lru_cache(maxsize=4096)  # a site's pages mostly link to the same few
def pattern_of(url: str) -> str:
    """As `--exclude` takes it, with `*` for numbers, months and tokens.

    Only a query's first parameter counts, since filters come in any combination.
    """
    first, more, _ = url.removeprefix(origin(url)).partition("&")
    return origin(url) + _VARIABLE.sub("*", unquote(first)) + ("&*" if more else "")


def is_variation(link: str, page: str) -> bool:
    """Whether a link leads to the next page, another date, or another view of the same number."""
    if pattern_of(link) == pattern_of(page):
        return True
    paths = [unquote(url.removeprefix(origin(url))) for url in (link, page)]
    fewer, more = sorted((set(_NUMBER.findall(path)) for path in paths), key=len)
    return bool(fewer) and (fewer <= more or all(map(_DATE.search, paths)))


def repeating_pattern(url: str) -> str:
    """The pattern of a path that repeats a folder without end, or nothing."""
    segments = url.partition("?")[0].split("/")[3:]
    # Numbers repeat by chance, as in /1/1/1/1.
    for name, count in Counter(each for each in segments if not each.isdigit()).most_common(1):
        if count > MAX_SEGMENT_REPEATS:
            return origin(url) + f"*/{unquote(name)}" * (MAX_SEGMENT_REPEATS + 1) + "*"
    return ""
