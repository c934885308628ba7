"""Print as JSON each picture's perceptual hash, in hexadecimal. Usage: phash.py LIST_OF_FILES"""

import json
import sys
from pathlib import Path

import imagehash
from PIL import Image


def on_white(path):
    picture = Image.open(path).convert("RGBA")
    return Image.alpha_composite(Image.new("RGBA", picture.size, "white"), picture)


files = json.loads(Path(sys.argv[1]).read_bytes())
print(json.dumps([str(imagehash.phash(on_white(file))) for file in files]))
