"""Texts drawn as pages from a poor scanner."""

import html
import io
import random
import textwrap

from PIL import Image, ImageDraw, ImageFilter, ImageFont

PAGE = (850, 1100)  # a letter at 100 dots an inch
MOST_SKEW = 2  # degrees


def drawn_page(text: str, seed: int) -> bytes:
    """A JPEG. The size of the type, the margins, the skew and the shade say nothing of the text."""
    rng = random.Random(seed)
    size = rng.randint(14, 22)
    left, top = rng.randint(50, 120), rng.randint(60, 200)
    width = round((PAGE[0] - 2 * left) / (0.52 * size))
    rows = [row for line in html.unescape(text).splitlines() for row in textwrap.wrap(line, width)]
    paper = rng.randint(225, 255)
    page = Image.new("L", PAGE, paper)
    font = ImageFont.load_default(size)
    ImageDraw.Draw(page).text((left, top), "\n".join(rows), 20, font, spacing=size // 2)
    skew = rng.uniform(-MOST_SKEW, MOST_SKEW)
    page = page.rotate(skew, Image.Resampling.BICUBIC, fillcolor=paper)
    file = io.BytesIO()
    page.filter(ImageFilter.GaussianBlur(0.5)).save(file, "JPEG", quality=rng.randint(30, 50))
    return file.getvalue()
