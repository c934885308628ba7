"""Simple drawings whose subject an image encoder can tell."""

import numpy as np
from PIL import Image, ImageDraw

SUBJECTS = ["a smiling face", "a house", "a chessboard"]


def drawing(subject, seed=0):
    """Each seed draws the subject in another colour, size and place."""
    random = np.random.default_rng(seed)
    colour = tuple(random.integers(80, 230, 3).tolist())
    figure = Image.new("RGB", (200, 200), "white")
    pen = ImageDraw.Draw(figure)
    if subject == "a smiling face":
        pen.ellipse((5, 5, 195, 195), colour, "black", 4)
        pen.ellipse((55, 55, 80, 85), "black")
        pen.ellipse((120, 55, 145, 85), "black")
        pen.arc((45, 60, 155, 160), 20, 160, "black", 6)
    elif subject == "a house":
        pen.rectangle((30, 90, 170, 195), colour, "black", 3)
        pen.polygon([(10, 90), (100, 10), (190, 90)], "brown", "black", 3)
        pen.rectangle((50, 130, 85, 195), "black")
        pen.rectangle((110, 115, 150, 155), "white", "black", 3)
    else:
        for x, y in np.ndindex(8, 8):
            fill = colour if (x + y) % 2 else "black"
            pen.rectangle((25 * x, 25 * y, 25 * x + 25, 25 * y + 25), fill)
    side = int(random.integers(170, 230))
    picture = Image.new("RGB", (280, 240), "white")
    picture.paste(figure.resize((side, side)), (int(random.integers(50)), int(random.integers(10))))
    return picture
