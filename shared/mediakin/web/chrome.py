"""Cutting a page down to its own content, by what its markup alone reveals."""

import re
from collections.abc import Iterator

from selectolax.lexbor import LexborHTMLParser, LexborNode

from mediakin.web.markup import attribute
from mediakin.web.notices import CONSENT_MANAGERS, NOTICE_NAME, unnamed_notices

_MAIN = ":is(main, [role=main])"
_NEVER_SHOWN = "script, style, template, svg, iframe, select, textarea, datalist, rp, rt"
_FRAME = (
    ":is(nav, footer, dialog, [role=navigation], [role=banner], [role=contentinfo], [role=search],"
    " [role=complementary], [role=dialog], [role=alertdialog], [role=menu], [role=menubar],"
    " aside:not(article *, main *, [role=main] *), header:not(article *, main *, section *))"
)
_HIDDEN = (
    ':is([hidden]:not([hidden="until-found" i]), [aria-hidden="true" i], .sr-only,'
    " .visually-hidden, .visuallyhidden, .screen-reader-text, .headerlink)"
)
_SLIDE_NAME = re.compile(r"slide|carousel|gallery", re.IGNORECASE)
_HIDING_STYLE = re.compile(r"(?<![\w-])(display\s*:\s*none|visibility\s*:\s*hidden)", re.IGNORECASE)
_FRAME_NAME = re.compile(
    r"(?<![a-z])(nav(bar|igation|header|footer)?|(main|top|site|dropdown)[-_]?menu|side[-_]?bar"
    r"|footer|masthead|breadcrumbs?|pagination|pager"
    r"|share[-_]?(buttons|links|bar)|social[-_]?(links|icons|share)"
    r"|related[-_]?(posts|products|articles)|skip[-_]?link|advert(isement)?s?|logo)(?![a-z])",
    re.IGNORECASE,
)
_NAME_STEMS = (
    *("nav", "menu", "side", "footer", "masthead", "breadcrumb", "pag", "cookie", "consent"),
    *("share", "social", "related", "skip", "advert", "logo", "gdpr"),
)
# The selector narrows the search in C, and the patterns then judge the few that it finds.
_NAMED = ":is([class], [id]):is({})".format(
    ",".join(f'[{name}*="{stem}" i]' for stem in _NAME_STEMS for name in ("class", "id"))
)
_STYLE_TOKEN = re.compile(r"([^{}]*+)([{}]|$)")
_SIMPLE_SELECTOR = re.compile(r"[a-z]*[.#][a-z_][\w-]*", re.IGNORECASE | re.ASCII)
_MAX_HIDING_RULES = 100
_MAX_MEASURED = 500


def content_of(tree: LexborHTMLParser) -> LexborNode | None:
    """The element that holds the content, without navigation or hidden parts. Changes `tree`."""
    hiding = list(_hiding_selectors(tree))[:_MAX_HIDING_RULES]
    _remove(tree.css(_NEVER_SHOWN))
    if (body := tree.body) is None:
        return None
    _remove(body.css(CONSENT_MANAGERS))
    mains = [node for node in body.css(_MAIN) if _text_length(node) or node.css_first("img")]
    root = mains[0] if len(mains) == 1 else body

    # A page that scripts reveal, or whose <nav> was never closed, must not vanish whole.
    total = _text_length(root)
    hidden = root.css(",".join([_HIDDEN, *hiding]))
    hidden += [node for node in root.css("[style]") if _hides(attribute(node, "style"))]
    _remove_if_minor(root, [node for node in hidden if not _is_slide(node)], total)
    _remove_if_minor(root, [node for node in root.css(_FRAME) if not _heads(node)], total)

    named = root.css(_NAMED)
    notices = [node for node in named if NOTICE_NAME.search(_names(node))]
    if notices := [node for node in (*notices, *unnamed_notices(root)) if not _heads(node)]:
        _remove_if_minor(root, notices, _text_length(root))
        named = root.css(_NAMED)

    # A name is weaker evidence: `has-sidebar` is often the wrapper of everything.
    named = [node for node in named if _FRAME_NAME.search(_names(node)) and not _heads(node)]
    length = _text_length(root)
    # On a page with no words, the pictures are all that can tell a wrapper from a side bar.
    if not length:
        pictures = len(root.css("img"))
        named = [node for node in named if len(node.css("img")) < pictures]
    _remove_if_minor(root, named, length / 2, links_count=False)
    return root


def _hides(declarations: str) -> bool:
    return bool(_HIDING_STYLE.search(declarations))


def _is_slide(node: LexborNode) -> bool:
    """A slide show hides all of its pictures but one, and shows each in its turn."""
    names = (attribute(each, "class") for each in (node, node.parent) if each)
    return any(map(_SLIDE_NAME.search, names)) and node.css_first("img") is not None


def _hiding_selectors(tree: LexborHTMLParser) -> Iterator[str]:
    """From the page's own style sheets, leaving out rules under a condition such as @media."""
    for sheet in tree.css("style:not([media])"):
        blocks: list[str] = []
        for text, brace in _STYLE_TOKEN.findall(sheet.text()):
            if brace == "{":
                blocks.append(text.rpartition("*/")[2])
            elif blocks:
                selectors = blocks.pop()
                if not blocks and _hides(text):
                    parts = map(str.strip, selectors.split(","))
                    yield from filter(_SIMPLE_SELECTOR.fullmatch, parts)


def _names(node: LexborNode) -> str:
    # Headings and sections take their ids from their own words.
    own_id = "" if node.tag in ("section", "h2", "h3", "h4", "dt") else attribute(node, "id")
    return f"{attribute(node, 'class')} {own_id}"


def _heads(node: LexborNode) -> bool:
    return node.tag != "nav" and node.css_first(":is(h1, main)") is not None


def _remove_if_minor(
    root: LexborNode, nodes: list[LexborNode], most: float, *, links_count: bool = True
) -> None:
    """Remove those with less text than `most`."""
    for number, node in enumerate(nodes):
        if node.mem_id == root.mem_id:
            continue
        # Measuring nested elements is quadratic, and a wrapper of everything comes early.
        length = _text_length(node) if number < _MAX_MEASURED else 0
        if length and not links_count:
            length -= sum(map(_text_length, node.css("a[href]")))
        if not length or length < most:
            node.decompose(recursive=False)


def _remove(nodes: list[LexborNode]) -> None:
    for node in nodes:
        node.decompose(recursive=False)  # unlinks it, so its descendants in `nodes` stay valid


def _text_length(node: LexborNode) -> int:
    return len(node.text(strip=True))
