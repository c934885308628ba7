"""Pages saved as files. Their references lead to files beside them, and nothing is fetched."""

import posixpath
from urllib.parse import unquote

from mediakin.errors import BadItemError
from mediakin.web.markup import Markup, attribute
from mediakin.web.references import find_media

# Where a saved page is taken to lie: deep enough for its `..` to survive being resolved.
_FOLDER = "/saved" * 32
SAVED_URL = f"file://{_FOLDER}/page.html"
_ROOT_LEVELS = 5


def relative_paths(url: str) -> list[str]:
    """Where a resolved reference may lie, seen from the page's folder."""
    if not url.startswith("file:///"):
        return []
    path = unquote(url.removeprefix("file://"))
    if path.startswith("/saved/"):
        return [posixpath.relpath(path, _FOLDER)]
    # `/images/a.png` starts at the site's root, which is one of the folders above the page.
    return [posixpath.normpath("../" * level + path.lstrip("/")) for level in range(_ROOT_LEVELS)]


def used_files(content: bytes) -> list[str]:
    """Every file that the page may show, its logos and icons included."""
    try:
        markup = Markup(content, SAVED_URL)
    except BadItemError:
        return []  # reported when the page is read
    references = find_media(markup, markup.tree.body) if markup.tree.body else []
    icons = [attribute(node, "href") for node in markup.tree.css('link[rel*="icon" i]')]
    urls = [url for reference in references for url in reference.urls]
    urls += filter(None, map(markup.resolve, filter(None, icons)))
    return list(dict.fromkeys(path for url in urls for path in relative_paths(url)))
