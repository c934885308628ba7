"""Telling an article from the comments, teasers and menus around it.

trafilatura does this well, but drops a quarter of a manual's text, such as lists and tables. So it
reads only the pages that say that they are articles.
"""

import re
import warnings

from selectolax.lexbor import LexborHTMLParser

from mediakin.web.markup import attribute

# Several times what long articles have. Far more would take the extractor minutes.
MAX_ARTICLE_TAGS = 30_000
MAX_ARTICLE_CHARACTERS = 2_000_000

_OPEN_GRAPH = 'meta:is([property="og:type"], [name="og:type"])[content="article" i]'
_JSON_TYPES = re.compile(r'"@type"\s*:\s*("[^"]*"|\[[^\]]{0,500})')
_ARTICLE = re.compile(r"(?<!Tech)Article\b|BlogPosting\b")
# Publishing systems call every page an article. On these, what surrounds the prose is content too.
_OTHER_KIND = re.compile(r"\b(Product|Recipe|QAPage|DiscussionForumPosting|CollectionPage)\b")


def is_article(tree: LexborHTMLParser) -> bool:
    """By Open Graph, schema.org or microformats. The tree must still have its scripts."""
    types = [attribute(node, "itemtype") for node in tree.css("[itemtype]")]
    for script in tree.css('script[type="application/ld+json" i]'):
        types += _JSON_TYPES.findall(script.text())
    return not any(map(_OTHER_KIND.search, types)) and (
        any(map(_ARTICLE.search, types))
        or tree.css_first(_OPEN_GRAPH) is not None
        or len(tree.css(":is(.hentry, .h-entry)")) == 1
    )


def article_text(tree: LexborHTMLParser) -> str:
    """A line for each paragraph. Nothing if no article is found."""
    html = tree.html or ""
    if len(html) > MAX_ARTICLE_CHARACTERS or html.count("<") > MAX_ARTICLE_TAGS:
        return ""
    # Imported late, as most jobs have no article. It warns that it could not use a SOCKS proxy.
    with warnings.catch_warnings(action="ignore"):
        from trafilatura import extract

    return extract(html, fast=True, favor_precision=True, include_comments=False) or ""
