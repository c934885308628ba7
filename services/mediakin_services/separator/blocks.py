"""A page's content as blocks of text and media, in reading order and each with its place."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field

import msgspec
from selectolax.lexbor import LexborNode

from mediakin.web.chrome import content_of
from mediakin.web.markup import Markup, attribute, words_of
from mediakin.web.references import Reference, is_media_file
from mediakin.web.saved import SAVED_URL
from mediakin.web.seeds import FileRef
from mediakin.web.urls import WEB_SCHEMES

MAX_PLACE_STEPS = 40
LINK_SHARE = 0.8
CAPTION_LEVELS = 3
MAX_CAPTION_LENGTH = 1000

_HEADINGS = frozenset({"h1", "h2", "h3", "h4", "h5", "h6"})
_BLOCKS = _HEADINGS | {
    *("address", "article", "aside", "blockquote", "caption", "center", "dd", "details", "div"),
    *("dl", "dt", "fieldset", "figcaption", "figure", "footer", "form", "header", "hr", "legend"),
    *("li", "main", "nav", "ol", "p", "pre", "section", "summary", "table", "tr", "ul"),
}
_SPACED = frozenset({"br", "td", "th"})
# Their text is a control's label, or a fallback that a browser does not show.
_MUTE = frozenset({"button", "noscript", "noframes", "video", "audio", "object", "canvas"})


class Content(msgspec.Struct, frozen=True, omit_defaults=True):
    """A picture's or recording's file, or the reason why there is none."""

    file: FileRef
    digest: str = ""
    sides: tuple[int, int] | None = None  # in pixels
    failure: str = ""


class Block(msgspec.Struct, frozen=True, omit_defaults=True):
    """A paragraph, heading or table row; or a picture or recording, whose text is its alt text."""

    place: str
    text: str
    links: tuple[str, ...] = ()
    is_link: bool = False  # all or nearly all of it leads to other pages
    is_heading: bool = False
    caption: str = ""
    urls: tuple[str, ...] = ()  # a medium's versions, until one has become its `content`
    content: Content | None = None
    is_stock: bool = False  # many pages show this picture or recording

    @property
    def full_caption(self) -> str:
        """A medium's alt text and caption."""
        return "\n".join(dict.fromkeys(filter(None, [self.text, self.caption])))


@dataclass
class _Element:
    """An open element of the walk, with what its descendants inherit."""

    next_child: LexborNode | None
    tag: str
    steps: tuple[str, ...] = ()
    block: "_Element | None" = None  # the nearest that encloses it, if it is none itself
    link: str = ""
    mute: bool = False
    links_here: bool = False  # it lies in a link to its own page
    children: Counter[str] = field(default_factory=Counter)


class _TextRun:
    """The inline text since the last block boundary."""

    def __init__(self) -> None:
        self.pieces: list[str] = []
        self.links: dict[str, None] = {}
        self.linked_length = 0

    def add(self, text: str, link: str) -> None:
        self.pieces.append(text)
        if link:
            self.links[link] = None
            self.linked_length += len("".join(text.split()))

    def close(self, element: _Element) -> Iterator[Block]:
        if words := "".join(self.pieces).split():
            owner = element.block or element
            yield Block(
                "/".join(owner.steps),
                " ".join(words),
                tuple(self.links),
                is_link=self.linked_length >= LINK_SHARE * sum(map(len, words)),
                is_heading=owner.tag in _HEADINGS,
            )
        self.pieces, self.links, self.linked_length = [], {}, 0


def walk(
    markup: Markup, content: LexborNode, references: list[Reference]
) -> Iterator[tuple[Block, Reference | None]]:
    """Without recursion, since real pages leave thousands of tags unclosed."""
    media: dict[int, list[Reference]] = {}
    for reference in references:
        media.setdefault(reference.node.mem_id, []).append(reference)
    run = _TextRun()
    stack = [_Element(content.first_child, "body")]
    while stack:
        parent = stack[-1]
        if (node := parent.next_child) is None:
            if stack.pop().block is None:
                yield from ((block, None) for block in run.close(parent))
            continue
        parent.next_child = node.next
        if node.is_text_node and not parent.mute:
            run.add(node.text_content or "", parent.link)
        elif node.is_element_node:
            element = _enter(markup, node, parent)
            if element.block is None:
                yield from ((block, None) for block in run.close(parent))
            elif element.tag in _SPACED or _touches_element(node, parent):
                run.add(" ", "")
            for reference in media.get(node.mem_id, ()):
                yield _media_block(markup, element, reference), reference
            stack.append(element)


def caption_of(node: LexborNode) -> str:
    """That of the figure around a picture, or of a wrapper that holds no other."""
    ancestor = node.parent
    for _ in range(CAPTION_LEVELS):
        if ancestor is None or ancestor.tag == "body":
            break
        if ancestor.tag == "figure":
            caption = ancestor.css_first("figcaption")
            return words_of(caption)[:MAX_CAPTION_LENGTH] if caption else ""
        sibling = node.next
        while sibling is not None and not sibling.is_element_node:
            sibling = sibling.next
        if sibling is not None and "caption" in attribute(sibling, "class").lower():
            return words_of(sibling)[:MAX_CAPTION_LENGTH]
        node, ancestor = ancestor, ancestor.parent
    return ""


def _enter(markup: Markup, node: LexborNode, parent: _Element) -> _Element:
    tag = node.tag or ""
    parent.children[tag] += 1
    link, links_here = parent.link, parent.links_here
    if tag == "a" and (href := attribute(node, "href")) and not href.startswith("#"):
        # A post's heading often links to the post itself.
        links_here = (target := markup.resolve(href)) == markup.url
        link = "" if links_here else target or ""
    return _Element(
        node.first_child,
        tag,
        (*parent.steps, f"{tag}[{parent.children[tag]}]")[:MAX_PLACE_STEPS],
        None if tag in _BLOCKS else parent.block or parent,
        link,
        parent.mute or tag in _MUTE,
        links_here,
    )


def _touches_element(node: LexborNode, parent: _Element) -> bool:
    """Style sheets set `<span>Size</span><span>Large</span>` apart, but not highlighted code."""
    is_code = "pre" in (parent.tag, (parent.block or parent).tag) or parent.tag == "code"
    return not is_code and node.prev is not None and node.prev.is_element_node


def _media_block(markup: Markup, element: _Element, reference: Reference) -> Block:
    labels = (attribute(reference.node, name) for name in ("alt", "aria-label", "title"))
    links = (element.link,) if element.link and not is_media_file(element.link) else ()
    alt = " ".join(next(filter(None, labels), "").split())[:MAX_CAPTION_LENGTH]
    # Tools fill in the file's name, and paths must never become features.
    alt = "" if is_media_file(alt) else alt
    targets = (markup.url,) if element.links_here and markup.url.startswith(WEB_SCHEMES) else links
    return Block("/".join(element.steps), alt, targets, is_link=bool(links))


def page_text(content: bytes) -> str:
    """The text of HTML that is no web page, such as an email. No article is sought."""
    markup = Markup(content, SAVED_URL)
    main = content_of(markup.tree)
    lines = [block.text for block, _ in walk(markup, main, [])] if main else []
    return "\n".join(dict.fromkeys(filter(None, lines)))
