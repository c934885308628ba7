"""Recognising a page whose content only its scripts would bring."""

import re
from collections.abc import Iterable

from selectolax.lexbor import LexborHTMLParser

NEEDS_JAVASCRIPT = (
    "is empty without JavaScript, which is not run: save the pages from a browser and name those"
)
# Around an empty application stand at most a name and a copyright line.
MAX_SHELL_LENGTH = 60
MAX_MESSAGE_LENGTH = 200

_SCRIPT = 'script:is(:not([type]), [type=""], [type="module" i], [type*="javascript" i])'
_EMBEDDED = ":is(frame, iframe):not(noscript *)"
# Where React, Vue, Next, Nuxt, Gatsby and Angular put the page.
_MOUNT_POINT = ":is(#root, #app, #__next, #__nuxt, #___gatsby, app-root)"
_MESSAGE = re.compile(
    r"^\W*(loading|please wait)\b.{0,30}$"
    r"|\b(enable|activate|turn on|requires?|needs?|without) javascript"
    r"|javascript (is|must be) (required|disabled|enabled|turned)",
    re.IGNORECASE,
)


class Scripts:
    """Made from a whole tree, before its scripts are cut out."""

    def __init__(self, tree: LexborHTMLParser) -> None:
        self._may_fill_page = bool(tree.css_first(_SCRIPT)) and not tree.css_first(_EMBEDDED)
        mount = tree.css_first(_MOUNT_POINT)
        self._has_empty_mount = mount is not None and not _telling([mount.text().strip()])

    def bring_everything(self, texts: Iterable[str], media: int) -> bool:
        """Given the texts of the page's content, and the number of its media."""
        if not self._may_fill_page:
            return False
        length = sum(map(len, _telling(texts)))
        if self._has_empty_mount:
            return length <= MAX_SHELL_LENGTH and media <= 1  # a logo or a spinner
        return not length and not media


def _telling(texts: Iterable[str]) -> list[str]:
    return [
        text
        for text in texts
        if text and (len(text) > MAX_MESSAGE_LENGTH or not _MESSAGE.search(text))
    ]
