"""What each encoder makes of fixed inputs, stored under its fingerprint.

After raising an encoder's version or adding an encoder, run `python -m tests.encoders.outputs`.
It never replaces what is stored for a fingerprint. After changing an input, delete the file first.
"""

import io
from collections import defaultdict
from functools import cache
from pathlib import Path
from unittest.mock import patch

import numpy as np
from PIL import Image

from mediakin.encoders import catalogue, phrases
from mediakin.encoders.base import CaptionReader
from mediakin.encoders.onnx_model import OnnxSession
from tests.encoders.graphs.references import TEXTS
from tests.support.media import (
    image_bytes,
    knocks,
    moving_ball,
    noise,
    scene,
    sound_bytes,
    tone,
    video_bytes,
)

FILE = Path(__file__).with_name("outputs.npz")
NAMES = [*catalogue.DECLARATIONS, *catalogue.FITTED_DECLARATIONS, "phrases"]
SKETCH_WIDTH = 64
# Shares of an array's length. An int8 graph turns another processor's rounding into far larger
# differences, as do the choices that SIFT, k-means and JPEG make. All else is held tightly.
TOLERANCE = 0.005
WIDER_TOLERANCES = {"graph outputs": 0.2, "words": 0.3, "thumbnails": 0.03}


def fingerprint(name):
    return (phrases.SIGLIP_TEXT if name == "phrases" else catalogue.describe(name)).fingerprint


def stored(name):
    if not FILE.exists():
        return {}
    prefix = f"{name} {fingerprint(name)} "
    with np.load(FILE) as arrays:
        return {key.removeprefix(prefix): arrays[key] for key in arrays if key.startswith(prefix)}


def changes(found, expected):
    """The aspects that differ by more than their tolerance, and by how much."""
    errors = dict.fromkeys(found.keys() ^ expected.keys(), np.inf)
    for aspect in found.keys() & expected.keys():
        distance = np.linalg.norm(found[aspect] - expected[aspect])
        errors[aspect] = float(distance / max(np.linalg.norm(expected[aspect]), 1e-9))
    return {
        aspect: error
        for aspect, error in errors.items()
        if not error <= WIDER_TOLERANCES.get(aspect, TOLERANCE)
    }


def measure(name):
    """A sketch of each aspect of the encoder's work.

    The graph's output is set aside, and the encoder gets fixed numbers in its place. So what comes
    before the graph and what comes after it can be compared far more tightly than the features.
    """
    seen = defaultdict(list)
    run = OnnxSession.__call__

    def watched(session, given):
        output = run(session, given)
        seen["graph inputs"].append(given)
        seen["graph outputs"].append(output)
        return np.random.default_rng(len(seen["graph inputs"])).random(output.shape, np.float32)

    with patch.object(OnnxSession, "__call__", watched):
        if name == "phrases":
            seen["vectors"].append(phrases.embed_phrases(TEXTS[1:]))
        else:
            _encode(name, seen)
    return {aspect: _sketch(arrays) for aspect, arrays in seen.items()}


def _encode(name, seen):
    info = catalogue.describe(name)
    sample = _Sample(info.medium)
    is_fitted = name in catalogue.FITTED_DECLARATIONS
    encoder = catalogue.fit(name, sample) if is_fitted else catalogue.load(name)
    for encoded in sample.read(encoder.encode):
        if isinstance(encoder, CaptionReader):
            encoded = encoder.attach(encoded, TEXTS[2])
        seen["spans"].append(encoded.spans)
        if encoded.thumbnail:
            seen["thumbnails"].append(np.asarray(Image.open(io.BytesIO(encoded.thumbnail))))
        if not info.blocks:
            seen["vectors"].append(encoded.vectors)
        for block, _ in info.blocks:
            columns = encoded.vectors[:, info.columns(block)]
            # Another processor may number the visual words differently.
            seen[block].append(np.sort(columns) if block == "words" else columns)


class _Sample:
    language = "en"
    captions = TEXTS

    def __init__(self, medium):
        self._contents = _contents(medium)

    def read(self, reader, most=None):
        return (reader(io.BytesIO(content)) for content in self._contents[:most])


@cache
def _contents(medium):
    """Sound and video are lossless, so that they do not depend on a codec's version."""
    if medium == "text":
        long = " ".join(f"On day {day} the harbour froze, and nobody sailed." for day in range(30))
        return [text.encode() for text in (*TEXTS, long)]
    if medium == "image":
        return [image_bytes(_grainy(0, (1400, 1040)), "JPEG"), image_bytes(_grainy(1, (90, 150)))]
    if medium == "audio":
        long = np.concatenate([tone(300, 4) + noise(0, 4), noise(1, 8), tone(900, 0.5)])
        short = np.pad(knocks(0) + tone(level=0.1), 8000)
        return [sound_bytes(short, rate=22_050), sound_bytes(long)]
    across = moving_ball(lambda time: (time, 0.5), 20, _grainy(2, (160, 120)))
    down = moving_ball(lambda time: (0.5, time), 20, _grainy(3, (160, 120)))
    return [video_bytes([*across, *down], "matroska", "ffv1", pix_fmt="bgr0")]


def _grainy(seed, size):
    """Fine detail shows a change of resampling, which flat shapes hide."""
    grain = np.random.default_rng(seed).integers(256, size=(size[1] // 4, size[0] // 4, 3))
    blocks = Image.fromarray(grain.astype(np.uint8)).resize(size, Image.Resampling.NEAREST)
    return Image.blend(scene(seed, size), blocks, 0.4)


def _sketch(arrays):
    """A count sketch: every value counts, and lengths and distances are roughly kept."""
    values = np.concatenate([np.ravel(array) for array in arrays], dtype=np.float64)
    draws = np.random.default_rng(0).integers(2 * SKETCH_WIDTH, size=len(values))
    return np.float32(np.bincount(draws // 2, values * (draws % 2 * 2 - 1), SKETCH_WIDTH))


if __name__ == "__main__":
    outputs = {
        f"{name} {fingerprint(name)} {aspect}": sketch
        for name in NAMES
        for aspect, sketch in (stored(name) or measure(name)).items()
    }
    np.savez_compressed(FILE, **outputs)
