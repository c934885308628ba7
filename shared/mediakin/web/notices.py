"""Finding a page's cookie notice, which may well be longer than its content."""

import re
from collections.abc import Iterator

from selectolax.lexbor import LexborNode

from mediakin.web.markup import words_of

# The roots of the common consent managers' notices. These are nothing else, whatever they hold.
CONSENT_MANAGERS = (
    ":is(#onetrust-consent-sdk, #onetrust-banner-sdk, #onetrust-pc-sdk, #CybotCookiebotDialog,"
    " #didomi-host, #usercentrics-root, #qc-cmp2-container, #truste-consent-track, #cmpbox,"
    " #iubenda-cs-banner, #cmplz-cookiebanner-container, #cookie-law-info-bar, #BorlabsCookieBox,"
    " #tarteaucitronRoot, #klaro, #cc-main, #shopify-pc__banner, #hs-eu-cookie-confirmation,"
    " .cc-window, .osano-cm-window, .cky-consent-container, .cky-modal, .fc-consent-root)"
)
# A notice without a telling name is a few sentences above its buttons.
MAX_UNNAMED_LENGTH = 1000
MAX_LEVELS_ABOVE_BUTTON = 4
MAX_LABEL_LENGTH = 60
# A notice comes first or last in its page. This bounds the work on a page of nothing but buttons.
BUTTONS_AT_EACH_END = 20

_KINDS = "banner|bar|notice|notification|consent|popup|modal|dialog|message|warning|alert|law"
# `cookie` alone also names recipes, and `consent` medical forms.
NOTICE_NAME = re.compile(
    rf"(cookies?|gdpr)[-_]*({_KINDS})(?![a-z])|consent[-_]*(banner|bar|notice|popup|modal|manager)",
    re.IGNORECASE,
)
_ACCEPT = re.compile(
    r"\b(accept|agree|allow|got it|ok\b|akzeptier|zustimm|einverstanden|acept|accett|aceit|akcept)",
    re.IGNORECASE,
)


def unnamed_notices(root: LexborNode) -> Iterator[LexborNode]:
    """The smallest elements that speak of cookies and have a button to accept them."""
    buttons = root.css(":is(button, [role=button])")
    del buttons[BUTTONS_AT_EACH_END:-BUTTONS_AT_EACH_END]
    for button in buttons:
        if len(label := words_of(button)) > MAX_LABEL_LENGTH or not _ACCEPT.search(label):
            continue
        node = button
        for _ in range(MAX_LEVELS_ABOVE_BUTTON):
            if node.mem_id == root.mem_id or (parent := node.parent) is None:
                break
            node = parent
            if len(text := words_of(node).lower()) > MAX_UNNAMED_LENGTH:
                break
            labels = " ".join(each.text() for each in node.css(":is(a, button)")).lower()
            if text.count("cookie") > labels.count("cookie"):
                yield node
                break
