"""Finding the pictures, sound and video that a page shows or links to."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from selectolax.lexbor import LexborNode

from mediakin.web.markup import Markup, attribute

MAX_MEDIA_PER_PAGE = 500
MAX_CANDIDATES = 4 * MAX_MEDIA_PER_PAGE
MAX_VERSIONS = 8

_PICTURE_SUFFIX = re.compile(r"jpe?g|png|gif|webp|avif|hei[cf]|bmp|tiff?|svg")
_RECORDING_SUFFIX = re.compile(
    r"mp3|m4a|aac|wav|flac|og[agv]|opus|aiff?|wma|mp4|m4v|mov|webm|mkv|avi|mpe?g|wmv"
)
_HOLDERS = (
    ':is(img, video, audio, embed, object, a[href], [style*="url(" i], [data-bg],'
    " [data-background], [data-background-image])"
)
_LAZY = ("data-src", "data-original", "data-lazy-src", "data-lazy", "data-actualsrc")
_SRCSETS = ("data-srcset", "data-lazy-srcset", "srcset")
_LAZY_BACKGROUNDS = ("data-bg", "data-background", "data-background-image")
_CSS_URL = re.compile(r"""url\(\s*+(?:"([^"]*+)"|'([^']*+)'|([^()\s]*+))\s*\)""", re.IGNORECASE)
_BACKGROUND = re.compile(r"background(?:-image)?\s*:", re.IGNORECASE)
_HAIRLINE = ("0", "1", "2", "0px", "1px", "2px")
# Twice the side that the image encoders see.
WANTED_WIDTH = 448
_CANDIDATE = re.compile(r"[\s,]*+(\S*[^\s,])(?:,+(?=\s|$)|([^,]*+))", re.ASCII)
_DESCRIPTOR = re.compile(r"(\d{1,9}(?:\.\d+)?)([wx])")


@dataclass(frozen=True)
class Reference:
    node: LexborNode
    urls: tuple[str, ...]  # versions of one item, best first; may be `data:` URLs


def is_media_file(url: str) -> bool:
    return _is_picture_file(url) or bool(_RECORDING_SUFFIX.fullmatch(_suffix(url)))


def find_media(markup: Markup, content: LexborNode) -> list[Reference]:
    """Each item once, in the page's order."""
    shown: list[Reference] = []
    linked: list[Reference] = []
    order: dict[int, int] = {}
    for node in content.css(_HOLDERS):
        if len(shown) + len(linked) > MAX_CANDIDATES:
            break
        order[node.mem_id] = len(order)
        for versions in _versions(node):
            if urls := _resolved(markup, versions):
                shown.append(Reference(node, urls))
        if node.tag == "a" and (target := _linked_file(markup, node)):
            linked.append(Reference(node, (target,)))

    seen: set[str] = set()
    distinct = []
    for reference in shown + linked:
        if reference.urls[0] not in seen:
            distinct.append(reference)
            seen.update(reference.urls)
    return sorted(distinct, key=lambda reference: order[reference.node.mem_id])


def _versions(node: LexborNode) -> Iterator[list[str]]:
    """For each item that the element shows, the places where it may be had."""
    values = {name: value.strip() for name, value in node.attributes.items() if value}
    if node.tag == "img":
        yield _picture_versions(node, values)
    elif node.tag in ("video", "audio"):
        holders = [node, *node.css("source")]
        yield [attribute(holder, name) for holder in holders for name in ("data-src", "src")]
        yield [values.get("data-poster", ""), values.get("poster", "")]
    elif node.tag in ("embed", "object"):
        yield [url for name in ("src", "data") if is_media_file(url := values.get(name, ""))]

    if lazy := next((values[name] for name in _LAZY_BACKGROUNDS if name in values), ""):
        yield _css_urls(lazy) or ([lazy] if "/" in lazy or is_media_file(lazy) else [])
    elif background := _BACKGROUND.search(style := values.get("style", "")):
        yield _css_urls(style[background.end() :])


def _picture_versions(image: LexborNode, values: dict[str, str]) -> list[str]:
    lazy = [values[name] for name in _LAZY if name in values]
    # This one as often names the page that a click opens.
    lazy += filter(_is_picture_file, [values.get("data-url", "")])
    sets = [values[name] for name in _SRCSETS if name in values]
    parent = image.parent
    if parent and parent.tag == "picture":
        sources = parent.css('source:not([type="image/jxl"])')
        sets += [attribute(source, name) for source in sources for name in _SRCSETS]
        parent = parent.parent
    versions = lazy + [url for srcset in sets for url in best_first(srcset)]

    # Beside a lazy attribute `src` is a placeholder. Otherwise a hairline is a tracking pixel.
    if not lazy and "data-srcset" not in values:
        if not versions and (values.get("width") in _HAIRLINE or values.get("height") in _HAIRLINE):
            return []
        versions.append(values.get("src", ""))
    versions = [url for url in versions if not url.startswith("data:")] or versions

    if parent and parent.tag == "a" and _is_picture_file(link := attribute(parent, "href")):
        versions.append(link)
    return versions


def _is_picture_file(url: str) -> bool:
    return bool(_PICTURE_SUFFIX.fullmatch(_suffix(url)))


def _suffix(url: str) -> str:
    name = url.partition("#")[0].partition("?")[0].rpartition("/")[2]
    # A wiki's `File:Cat.jpg` is a page about a picture.
    return name.rpartition(".")[2].lower() if "." in name and ":" not in name else ""


def _linked_file(markup: Markup, anchor: LexborNode) -> str | None:
    href = attribute(anchor, "href")
    if not is_media_file(href) or "nofollow" in attribute(anchor, "rel").lower():
        return None
    if anchor.css_matches(":is(video, audio) a"):
        return None  # shown only by a browser that cannot play the recording
    # A thumbnail and the picture that it opens are one item.
    if _is_picture_file(href) and anchor.css_first("img"):
        return None
    return markup.resolve(href)


def _css_urls(style: str) -> list[str]:
    return ["".join(quotings) for quotings in _CSS_URL.findall(style)]


def _resolved(markup: Markup, references: Iterable[str]) -> tuple[str, ...]:
    urls = (
        reference if reference.startswith("data:") else markup.resolve(reference)
        for reference in references
        if reference and not reference.startswith("#")
    )
    return tuple(dict.fromkeys(filter(None, urls)))[:MAX_VERSIONS]


def best_first(srcset: str) -> list[str]:
    """The smallest picture that is wide enough, then the wider ones, then the narrower ones."""
    candidates = _CANDIDATE.findall(srcset.rstrip(", \t\n\r\f\v"))
    widths = {url: _width(descriptor) for url, descriptor in candidates}
    return sorted(
        widths, key=lambda url: (widths[url] < WANTED_WIDTH, abs(widths[url] - WANTED_WIDTH))
    )


def _width(descriptor: str) -> float:
    if not (match := _DESCRIPTOR.search(descriptor)):
        return WANTED_WIDTH
    return float(match[1]) * (WANTED_WIDTH if match[2] == "x" else 1)
