"""Small collections with three plain topics, and ways to run the command on them."""

import csv
import json
import os
import shutil
import subprocess
import sysconfig
from itertools import product

import numpy as np
from PIL import Image, ImageDraw

MEDIAKIN = shutil.which("mediakin", path=sysconfig.get_path("scripts"))

PHRASES = {
    "cooking": (
        ["Simmer the tomato sauce", "Bake the bread dough", "Fry the onions", "Roast the chicken"],
        ["with garlic and butter", "as the recipe says", "in a hot oven pan", "for a tasty dinner"],
    ),
    "football": (
        ["The striker scored", "The goalkeeper saved", "The referee whistled", "The team won"],
        ["in the football match", "after a penalty kick", "in the league final", "at the stadium"],
    ),
    "astronomy": (
        [
            "A far galaxy glows",
            "The comet orbits",
            "A bright star explodes",
            "The planet spins",
        ],
        ["seen by the telescope", "in deep space", "light years away", "say the astronomers"],
    ),
}


def picture(topic, seed):
    rng = np.random.default_rng(seed)
    ground = {"cooking": "wheat", "football": "forestgreen", "astronomy": "black"}[topic]
    image = Image.new("RGB", (160, 160), ground)
    draw = ImageDraw.Draw(image)
    for x, y in rng.integers(5, 155, (40 if topic == "astronomy" else 5, 2)):
        if topic == "cooking":
            draw.ellipse([x - 22, y - 22, x + 22, y + 22], "tomato", "darkred", 3)
        elif topic == "football":
            draw.line([x, 0, x, 160], "white", 3)
        else:
            draw.ellipse([x - 1, y - 1, x + 1, y + 1], "white")
    return image


def topic_rows(folder=None, per_topic=12):
    """Manifest rows with a `topic` column. Pictures are drawn only when there is a folder."""
    rows = []
    for topic, (starts, ends) in PHRASES.items():
        for start, end in list(product(starts, ends))[:per_topic]:
            row = {"id": f"{len(rows):03}", "text": f"{start} {end}.", "topic": topic}
            if folder:
                folder.mkdir(parents=True, exist_ok=True)
                picture(topic, len(rows)).save(folder / f"{row['id']}.png")
                row["images"] = [f"{row['id']}.png"]
            rows.append(row)
    return rows


def write_manifest(path, rows):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("".join(json.dumps(row) + "\n" for row in rows), encoding="utf-8")
    return path


def read_rows(path, encoding="utf-8"):
    with path.open(encoding=encoding, newline="") as file:
        return list(csv.DictReader(file))


def mediakin_command(*arguments, env=None, cwd=None):
    return subprocess.run(
        [MEDIAKIN, *map(str, arguments)],
        capture_output=True,
        encoding="utf-8",
        env=os.environ | (env or {}),
        cwd=cwd,
        timeout=300,
    )
