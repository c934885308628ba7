"""Sitemaps and their indexes: XML or plain text, gzipped or not.

A pattern reads them, not an XML parser: real ones often hold a bare `&`, and no entity can expand.
"""

import gzip
import html
import re
import zlib
from typing import BinaryIO

from w3lib.encoding import html_to_unicode

from mediakin.errors import BadItemError
from mediakin.web.urls import normalise
from mediakin.words.decoding import unzipped

MAX_SITEMAP_BYTES = 64 << 20  # the protocol allows 50 MB
HEAD_BYTES = 1 << 14

_ROOT = re.compile(r"<((?:\w+:)?)(?:urlset|sitemapindex)[\s>/]")
_URL_LINE = re.compile(r"https?://\S+", re.IGNORECASE)
_COMMENT = re.compile(r"<!--.*?(?:-->|\Z)", re.DOTALL)
_ENTITY = re.compile(r"&(?:#\d{1,7}|#x[0-9a-fA-F]{1,6}|amp|lt|gt|quot|apos);")


def sitemap_entries(file: BinaryIO) -> list[str] | None:
    """The pages or further sitemaps that it lists. None if the file is no sitemap."""
    head = _read(file, HEAD_BYTES)
    _, opening = html_to_unicode(None, head)
    root = _ROOT.search(opening)
    lines = opening.split()[: -1 if len(head) == HEAD_BYTES else None]
    if not root and not (lines and all(map(_URL_LINE.fullmatch, lines))):
        return None

    content = _read(file, MAX_SITEMAP_BYTES + 1)
    if len(content) > MAX_SITEMAP_BYTES:
        raise BadItemError(f"is a sitemap larger than the limit of {MAX_SITEMAP_BYTES >> 20} MB")
    _, text = html_to_unicode(None, content)
    urls = _locations(text, prefix=root[1]) if root else text.split()
    return list(dict.fromkeys(filter(None, map(normalise, urls))))


def _locations(text: str, prefix: str) -> list[str]:
    # The root's prefix tells a page's <loc> from a picture's <image:loc>.
    pattern = rf"<{prefix}loc>\s*+(?:<!\[CDATA\[([^<>]*)\]\]>|([^<]*))"
    return [
        (literal or _ENTITY.sub(lambda entity: html.unescape(entity[0]), escaped)).strip()
        for literal, escaped in re.findall(pattern, _COMMENT.sub("", text))
    ]


def _read(file: BinaryIO, size: int) -> bytes:
    try:
        return unzipped(file).read(size)
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise BadItemError("is a damaged gzip file") from error
