"""The text in a picture, by the two PP-OCRv6 models that come with RapidOCR.

RapidOCR's own loop takes over twice as long: it enlarges pages, pads lines into batches and runs a
third model on each line to find which way is up.
"""

import cmath
import math
import re
from collections.abc import Callable
from functools import cache, partial
from importlib.metadata import distribution
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray
from PIL import Image

from mediakin.encoders.onnx_model import open_graph
from mediakin.errors import MediakinError
from mediakin_services.image_clusterer.layout import Line, rows_in_order
from mediakin_services.image_clusterer.quantising import quantised

if TYPE_CHECKING:
    from onnxruntime import InferenceSession

Pixels = NDArray[np.uint8]

# RapidOCR's own settings for these models.
IS_TEXT, LEAST_BOX_SCORE, LINE_HEIGHT = 0.3, 0.5, 48
MARGIN = 1.2  # around a line's core; at RapidOCR's 1.6, small print takes in its neighbours
MOST_DETECTED_PIXELS = 12_000_000  # about three seconds of work
TILE, OVERLAP = 1280, 64  # pixels; the detector takes multiples of 32
# In pixels. The detector runs lower lines together, and breaks taller ones into overlapping parts.
SMALLEST_LINE, TALLEST_LINE = 9, 56
WIDEST_LINE = 6400  # pixels; attention's memory grows with the square of the width
MOST_LINES = 2000  # a newspaper's page has about half as many
TRIED_LINES = 4
SURE, LEGIBLE = 0.9, 0.6  # mean probabilities of a line's characters
_BROKEN_WORD = re.compile(r"(?<=[^\W\d_])-\n(?=[a-zß-ÿ])")


class Effort(NamedTuple):
    side: int  # the shorter side at which lines are first looked for
    squeeze: float  # a line's width is multiplied by this, and so is the time to read it


QUICK, THOROUGH = Effort(736, 0.85), Effort(1152, 1)


class Box(NamedTuple):
    """Around one line. Points and directions are complex numbers, with y downwards."""

    centre: complex
    direction: complex  # of length 1, along the line
    length: float
    height: float

    def towards(self, direction: complex) -> "Box":
        """The same box, read as nearly as possible in that direction."""
        box = self
        is_across = abs((self.direction / direction).real) < math.sqrt(0.5)
        if is_across and self.length < 2 * self.height:  # too short to show its own direction
            box = Box(self.centre, self.direction * 1j, self.height, self.length)
        return box if (box.direction / direction).real >= 0 else box.turned()

    def turned(self) -> "Box":
        return self._replace(direction=-self.direction)


def read_text(picture: Image.Image, effort: Effort) -> str:
    """A row of text for each row on the page, whichever way the page is turned."""
    pixels = np.ascontiguousarray(np.asarray(picture)[..., ::-1])  # the models take BGR
    boxes = _find_lines(pixels, effort.side)
    if not boxes:
        return ""
    recognise = cache(partial(_recognise, pixels, effort.squeeze))
    direction = _page_direction(boxes, recognise)
    lines = []
    for box in (box.towards(direction) for box in boxes):
        confidence, text = recognise(box)
        along, across = abs((turn := box.direction / direction).real), abs(turn.imag)
        if across > along and confidence < SURE:  # a note in the margin may run up or down
            confidence, text = max((confidence, text), recognise(box.turned()))
        if confidence >= LEGIBLE:
            centre, half = box.centre / direction, along * max(box.length - box.height, 0) / 2
            lines.append(
                Line(text, centre.real - half, centre.real + half, centre.imag, box.height)
            )
    return _BROKEN_WORD.sub("", "\n".join(rows_in_order(lines)))


def _find_lines(pixels: Pixels, side: int) -> list[Box]:
    """The longest first. Very small or large print is looked for again, at another scale."""
    height, width = pixels.shape[:2]
    largest = min(2, math.sqrt(MOST_DETECTED_PIXELS / (height * width)))
    scale = min(side / min(height, width), 1, largest)
    boxes = _detect(pixels, scale)
    if not boxes and scale < 0.75:  # the print may have shrunk to nothing
        boxes = _detect(pixels, min(1, largest))
    elif boxes:
        heights, lengths = [box.height for box in boxes], [box.length for box in boxes]
        usual = scale * np.quantile(heights, 0.5, weights=lengths, method="inverted_cdf")
        if usual < SMALLEST_LINE and scale < largest:
            boxes = _detect(pixels, min(largest, 1.5 * scale * SMALLEST_LINE / usual))
        elif usual > TALLEST_LINE:
            boxes = _detect(pixels, 0.5 * scale * TALLEST_LINE / usual)
    return sorted(boxes, key=lambda box: -box.length / box.height)[:MOST_LINES]


def _detect(pixels: Pixels, scale: float) -> list[Box]:
    """The model marks the core of each line (Liao and others, Differentiable Binarization)."""
    height, width = pixels.shape[:2]
    size = [max(1, round(scale * side)) for side in (width, height)]
    small = cv2.resize(pixels, size, interpolation=cv2.INTER_AREA)
    padded = np.pad(small, [(0, -size[1] % 32), (0, -size[0] % 32), (0, 0)], mode="edge")
    likelihood = _in_tiles(padded)
    cores = cv2.dilate((likelihood > IS_TEXT).astype(np.uint8), np.ones((2, 2), np.uint8))
    boxes = []
    for outline in cv2.findContours(cores, cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE)[0]:
        centre, (long, short), degrees = cv2.minAreaRect(outline)
        if long < short:
            long, short, degrees = short, long, degrees + 90
        left, top, wide, high = cv2.boundingRect(outline)
        around = np.s_[top : top + high, left : left + wide]
        if short >= 2 and likelihood[around][cores[around] > 0].mean() >= LEAST_BOX_SCORE:
            margins = MARGIN * long * short / (long + short)
            # More at the ends, where a full stop lies outside the core.
            sides = (long + 1.5 * margins) / scale, (short + margins) / scale
            boxes.append(
                Box(complex(*centre) / scale, cmath.rect(1, math.radians(degrees)), *sides)
            )
    return boxes


def _in_tiles(pixels: NDArray[np.generic]) -> NDArray[np.float32]:
    """The detector averages over all that it sees, and so misses text in a large screenshot."""

    def tile(top: int, left: int) -> NDArray[np.float32]:
        above, before = min(top, OVERLAP), min(left, OVERLAP)
        seen = pixels[top - above : top + TILE + OVERLAP, left - before : left + TILE + OVERLAP]
        return _run("det", seen)[0, above:, before:][:TILE, :TILE]

    tops, lefts = (range(0, side, TILE) for side in pixels.shape[:2])
    return np.block([[tile(top, left) for left in lefts] for top in tops])


def _page_direction(boxes: list[Box], recognise: Callable[[Box], tuple[float, str]]) -> complex:
    """The way that most of the text runs. The longest lines show which end is the start."""
    # Squared, opposite directions are the same.
    axis = sum(box.direction**2 * (box.length - box.height) for box in boxes)
    direction = cmath.rect(1, cmath.phase(axis) / 2)

    def read(way: complex) -> list[tuple[float, str]]:
        return [recognise(box.towards(way)) for box in boxes[:TRIED_LINES]]

    def letters(way: complex) -> float:
        """Upside down, a line gives few letters, though it may be sure of them."""
        return sum(confidence**2 * sum(map(str.isalnum, text)) for confidence, text in read(way))

    if min(read(direction))[0] >= SURE:
        return direction
    return max(direction, -direction, key=letters)


def _recognise(pixels: Pixels, squeeze: float, box: Box) -> tuple[float, str]:
    """Greedy CTC decoding, with the mean probability of the characters."""
    size = max(1, round(box.length)), max(1, round(box.height))
    along, down = box.direction, box.direction * 1j
    corner = box.centre - along * size[0] / 2 - down * size[1] / 2
    placing = np.array([along, down, corner])
    line = cv2.warpAffine(
        pixels,
        np.stack([placing.real, placing.imag]),
        size,
        flags=cv2.INTER_CUBIC | cv2.WARP_INVERSE_MAP,
        borderMode=cv2.BORDER_REPLICATE,
    )
    width = round(LINE_HEIGHT * squeeze * box.length / box.height)
    line = cv2.resize(line, (min(max(width, LINE_HEIGHT), WIDEST_LINE), LINE_HEIGHT))
    steps = _run("rec", line)
    best = steps.argmax(axis=1)
    starts = np.flatnonzero((best > 0) & (np.diff(best, prepend=0) != 0))
    text = "".join(_characters()[code] for code in best[starts]).strip()
    return (float(steps[starts, best[starts]].mean()), text) if text else (0, "")


def _run(kind: str, pixels: NDArray[np.generic]) -> NDArray[np.float32]:
    given = pixels.transpose(2, 0, 1)[None].astype(np.float32) / 127.5 - 1
    output: NDArray[np.float32] = load_models()[kind].run(None, {"x": given})[0][0]
    return output


@cache
def _characters() -> list[str]:
    """By the recogniser's columns, of which the first is CTC's blank."""
    listed = load_models()["rec"].get_modelmeta().custom_metadata_map["character"]
    return ["", *listed.splitlines(), " "]


@cache
def load_models() -> dict[str, "InferenceSession"]:
    cv2.setNumThreads(0)  # the executor runs a process for each core
    try:
        folder = Path(str(distribution("rapidocr").locate_file("rapidocr/models")))
        return {
            "det": open_graph(folder / "PP-OCRv6_det_small.onnx", optimise=True),
            "rec": open_graph(quantised(folder / "PP-OCRv6_rec_small.onnx"), optimise=True),
        }
    # ONNX Runtime's errors have no base class but this.
    except Exception as error:
        raise MediakinError(
            f"Cannot load the models that read scans ({' '.join(str(error).split())}): "
            "install the package rapidocr again, or run with --no-read-scans"
        ) from error
