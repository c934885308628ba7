"""The words of a cell that holds HTML, as shops and content systems export it."""

import html
import re

_BLOCKS = (
    *("p", "div", "br", "hr", "li", "ul", "ol", "dl", "dt", "dd", "table", "tr", "blockquote"),
    *("h1", "h2", "h3", "h4", "h5", "h6", "pre", "section", "article", "figure", "figcaption"),
)
_TAGS = "|".join(
    (
        *(*_BLOCKS, "td", "th", "tbody", "thead", "tfoot", "col", "colgroup", "html", "body"),
        *("a", "b", "i", "u", "em", "strong", "span", "font", "sup", "sub", "code", "center"),
        *("img", "meta", "link", "source", "input", "wbr"),
    )
)
# Prose may mention a `<div>`, but hardly ends one, or starts with one that has an attribute.
_MARKUP = re.compile(
    rf"""</(?:{_TAGS}|style|script|iframe)>|<br ?/?>|^<p>|(?:^<(?:{_TAGS})|<img)\s+[\w-]+=["']""",
    re.IGNORECASE,
)
_END_TAG = re.compile(r"</([\w:-]+)\s*>")
_OTHER_TAG = re.compile(rf"<(?!(?:{_TAGS})[\s/>])([a-z][\w:-]*)", re.IGNORECASE)
_ENTITY = re.compile(r"&(?:[a-zA-Z][a-zA-Z\d]{1,31}|#\d{1,7}|#[xX][\da-fA-F]{1,6});")
_PREFORMATTED_OR_BREAK = re.compile(r"(<pre\b.*?(?:</pre>|\Z))|\\[rn]", re.IGNORECASE | re.DOTALL)


def plain_text(cell: str) -> str:
    """Any other cell stays exactly as it is."""
    if "&" in cell and not _MARKUP.search(cell):
        cell = _ENTITY.sub(_character, cell)  # feeds escape their HTML once more
    return _words(cell) if "<" in cell and _MARKUP.search(cell) else cell


def _character(entity: re.Match[str]) -> str:
    """`html.unescape` alone would also take the `&reg` of `&region;`."""
    character = html.unescape(entity[0])
    return character if len(character) <= 2 else entity[0]


def _words(markup: str) -> str:
    # Imported here so that other tables do not load an HTML parser.
    from selectolax.lexbor import LexborHTMLParser

    ended = {name.lower() for name in _END_TAG.findall(markup)}
    # `<ann@example.org>` and `List<int>` are text, and so is a `<script>` that never ends.
    markup = _OTHER_TAG.sub(lambda it: it[0] if it[1].lower() in ended else f"&lt;{it[1]}", markup)
    # Exports spell a line break as `\n`.
    page = LexborHTMLParser(_PREFORMATTED_OR_BREAK.sub(lambda it: it[1] or " ", markup))
    page.strip_tags(["head", "style", "script", "template", "iframe", "svg"])
    for tags, gap in ((_BLOCKS, "\n"), (("td", "th"), " ")):
        for element in page.css(",".join(tags)):
            element.insert_before(gap)
            element.insert_after(gap)
    lines = (page.body.text() if page.body else "").split("\n")
    return "\n".join(" ".join(words) for line in lines if (words := line.split()))
