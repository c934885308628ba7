"""A parsed page: its title, its links, and what it asks of robots."""

import io
import re
from collections import Counter
from collections.abc import Iterable

from selectolax.lexbor import LexborHTMLParser, LexborNode
from w3lib.encoding import html_to_unicode

from mediakin.errors import BadItemError
from mediakin.media.formats import identify
from mediakin.web.urls import resolve

ROBOT_NAME = "mediakin"
MAX_PAGE_BYTES = 32 << 20
MAX_TITLE_LENGTH = 500
MAX_TAGS = 1_000_000
# Parsing takes time with the square of the depth. Browsers stop nesting at 512.
MAX_OPEN_TAGS = 10_000

_HTML_TYPES = ("text/html", "application/xhtml+xml")
_HTML_START = re.compile(rb"(\xef\xbb\xbf)?\s*(<\?xml[^>]*>\s*)?<(!doctype html|html|head)\b", re.I)
_DOCUMENT_STARTS = (b"%PDF-", b"PK\x03\x04", b"\xd0\xcf\x11\xe0")  # PDF, zip and old Office
_TAG = re.compile(r"<(/?)([a-z][^\s/<>]*+)(?:[^<>]*+(?<=/)(>))?", re.IGNORECASE)
_NEVER_NESTED = frozenset(
    {"area", "br", "col", "hr", "img", "input", "link", "meta", "source", "track", "wbr"}
    | {"a", "dd", "dt", "li", "option", "p", "td", "th", "tr"}
)
_REFRESH = re.compile(r"\s*[0-5](?:\.\d*)?\s*[;,]\s*(?:url\s*=\s*)?['\"]?([^'\"]+)", re.IGNORECASE)
_CHARSET = re.compile(r"charset\s*=\s*[\"']?([\w:.-]+)", re.IGNORECASE)


class Markup:
    def __init__(self, content: bytes, url: str, charset: str = "") -> None:
        if len(content) > MAX_PAGE_BYTES:
            raise BadItemError(f"is larger than the limit of {MAX_PAGE_BYTES >> 20} MB for a page")
        _, text = html_to_unicode(f"text/html; charset={charset}" if charset else None, content)
        _check_complexity(text)
        self.tree = LexborHTMLParser(text)
        self.url = url
        base = self.tree.css_first("base[href]")
        self._base = (base and resolve(url, attribute(base, "href"))) or url

    def resolve(self, reference: str) -> str | None:
        return resolve(self._base, reference)

    @property
    def title(self) -> str:
        node = self.tree.css_first("title:not(svg title)") or self.tree.css_first("h1")
        return words_of(node)[:MAX_TITLE_LENGTH] if node else ""

    @property
    def canonical(self) -> str | None:
        node = self.tree.css_first('link[rel~="canonical" i][href]')
        return self.resolve(attribute(node, "href")) if node else None

    @property
    def refresh_target(self) -> str | None:
        """Where the page sends its reader on at once, as static sites do in place of a redirect."""
        node = self.tree.css_first('meta[http-equiv="refresh" i]:not(noscript meta)')
        match = node and _REFRESH.match(attribute(node, "content"))
        target = self.resolve(match[1]) if match else None
        return target if target != self.url else None

    @property
    def robot_rules(self) -> set[str]:
        nodes = self.tree.css(f'meta[name="robots" i], meta[name="{ROBOT_NAME}" i]')
        return robot_rules(attribute(node, "content") for node in nodes)

    def links(self) -> list[str]:
        """Those that a robot may follow, each once, in the page's order."""
        anchors = self.tree.css(':is(a, area)[href]:not([rel~="nofollow" i])')
        references = [attribute(node, "href") for node in anchors]
        references += [attribute(node, "src") for node in self.tree.css(":is(frame, iframe)[src]")]
        distinct = dict.fromkeys(reference.partition("#")[0] for reference in references)
        return list(dict.fromkeys(filter(None, map(self.resolve, distinct))))


def attribute(node: LexborNode, name: str) -> str:
    return (node.attrs.get(name) or "").strip()


def words_of(node: LexborNode) -> str:
    return " ".join(node.text().split())


def robot_rules(values: Iterable[str]) -> set[str]:
    """Which of "noindex" and "nofollow" these meta tags or X-Robots-Tag headers ask of us."""
    rules: set[str] = set()
    for value in values:
        addressed = True
        for rule in value.lower().split(","):
            name, colon, rest = (part.strip() for part in rule.partition(":"))
            if name.startswith(("max-", "unavailable_after")):
                continue
            if colon and re.fullmatch(r"[\w-]+", name):
                addressed, rule = name == ROBOT_NAME, rest
            if addressed:
                rules.update(rule.split())
    return {rule for rule in ("noindex", "nofollow") if rules & {rule, "none"}}


def is_html(content_type: str, head: bytes) -> bool:
    """By the declared type or, where that says nothing, by the first bytes."""
    if media_type(content_type) in _HTML_TYPES:
        # A script that sends files often leaves the server's default type on them.
        return not head.startswith(_DOCUMENT_STARTS) and identify(io.BytesIO(head)) in (None, "SVG")
    return is_vague(content_type) and bool(_HTML_START.match(head))


def is_vague(content_type: str) -> bool:
    return media_type(content_type) in ("", "application/octet-stream", "binary/octet-stream")


def media_type(content_type: str) -> str:
    return re.split("[;,]", content_type)[0].strip().lower()


def charset_of(content_type: str) -> str:
    return match[1] if (match := _CHARSET.search(content_type)) else ""


def _check_complexity(text: str) -> None:
    tags = text.count("<")
    if tags > MAX_TAGS:
        raise BadItemError(f"has more than {MAX_TAGS:,} tags")
    if tags <= MAX_OPEN_TAGS:
        return
    open_tags: Counter[str] = Counter()
    depth = 0
    for closing, name, self_closing in _TAG.findall(text.lower()):
        if name in _NEVER_NESTED or (closing and not open_tags[name]):
            continue
        # Only in SVG does a tag close itself, and there these shapes make up the bulk.
        if self_closing and name in ("path", "circle", "rect", "line", "polygon", "use", "stop"):
            continue
        step = -1 if closing else 1
        open_tags[name] += step
        depth += step
        if depth > MAX_OPEN_TAGS:
            raise BadItemError(f"nests its tags more than {MAX_OPEN_TAGS:,} deep")
