"""A web page's own content: without its frame and, if it is an article, what surrounds that."""

from msgspec.structs import replace

from mediakin.errors import BadItemError
from mediakin.web.articles import article_text, is_article
from mediakin.web.chrome import content_of
from mediakin.web.markup import Markup
from mediakin.web.references import find_media
from mediakin.web.saved import SAVED_URL
from mediakin.web.scripted import NEEDS_JAVASCRIPT, Scripts
from mediakin_services.separator.articles import article_blocks, article_title
from mediakin_services.separator.blocks import Block, caption_of, walk


def main_content(markup: Markup) -> tuple[str, list[Block]]:
    """The title and the blocks, whose media are still URLs. Changes the markup's tree."""
    title, scripts, has_article = markup.title, Scripts(markup.tree), is_article(markup.tree)
    blocks = []
    if main := content_of(markup.tree):
        for block, reference in walk(markup, main, find_media(markup, main)):
            if reference:
                block = replace(block, urls=reference.urls, caption=caption_of(reference.node))
            blocks.append(block)
    texts = [block.text for block in blocks if not block.urls]
    if scripts.bring_everything(texts, media=len(blocks) - len(texts)):
        raise BadItemError(NEEDS_JAVASCRIPT)
    if has_article:
        blocks = article_blocks(blocks, article_text(markup.tree))
        title = article_title(title, blocks)
    return title, blocks


def main_text(content: bytes) -> str:
    """Of a saved page that is only a part of an object."""
    title, blocks = main_content(Markup(content, SAVED_URL))
    lines = [title, *(block.text for block in blocks if not block.urls)]
    return "\n".join(dict.fromkeys(filter(None, lines)))
