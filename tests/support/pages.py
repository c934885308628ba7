"""Pictures of text."""

from PIL import Image, ImageDraw, ImageFont


def page_of(*blocks, size=(640, 480), type_size=18, paper="white", ink="black"):
    """Each block is a text, or its left edge, its top and the text."""
    page = Image.new("RGB", size, paper)
    font = ImageFont.load_default(type_size)
    for block in blocks:
        *corner, text = (40, 50, block) if isinstance(block, str) else block
        ImageDraw.Draw(page).multiline_text(corner, text, ink, font, spacing=type_size // 2)
    return page
