"""SVG drawings, rendered as a browser renders an <img>: from the file alone."""

import atexit
import base64
import faulthandler
import io
import os
import re
from functools import partial
from pathlib import Path
from typing import Any, BinaryIO
from urllib.parse import unquote_to_bytes
from xml.etree import ElementTree

import resvg_py
from PIL import Image

from mediakin.errors import BadItemError
from mediakin.isolation.child import ProcessDiedError
from mediakin.isolation.pool import ProcessPool
from mediakin.media.fonts import font_families, font_files, may_hold_text
from mediakin.media.formats import MAX_SVG_BYTES, identify

MAX_SECONDS = 30
MAX_EMBEDDED_PIXELS = 60_000_000  # these are decoded at full size
_MAX_ASPECT = 8
_NAMESPACE = "http://www.w3.org/2000/svg"
_RASTER_FORMATS = ("PNG", "JPEG", "GIF", "WEBP")
_FRAGMENT = re.compile(r"#[^/\\]*")
_DATA_URL = re.compile(r"\s*data:[^,]*?(?P<base64>;base64)?,(?P<content>.*)", re.DOTALL)
_PAINTER = ProcessPool(1)
atexit.register(_PAINTER.close)


def render_svg(file: BinaryIO, side: int) -> Image.Image:
    source = file.read(MAX_SVG_BYTES + 1)
    if len(source) > MAX_SVG_BYTES:
        raise BadItemError(f"the drawing is larger than the limit of {MAX_SVG_BYTES // 2**20} MB")
    root = _self_contained(source)
    drawing = ElementTree.tostring(root, encoding="unicode")
    fonts = {"font_files": font_files(), **font_families()} if may_hold_text(source) else {}

    def render(box: int) -> Image.Image:
        return Image.open(io.BytesIO(_draw_apart(drawing, box, fonts)), formats=["PNG"])

    # The shape is known only once it is drawn, and most drawings are less than twice as wide.
    picture = render(2 * side)
    return picture if min(picture.size) >= side else render(_MAX_ASPECT * side)


def _draw_apart(drawing: str, box: int, fonts: dict[str, Any]) -> bytes:
    """A few filters can keep resvg busy for hours, and only a process can be stopped."""
    try:
        return _PAINTER.call(partial(_draw, drawing, box, fonts, MAX_SECONDS))
    except ProcessDiedError as error:
        raise BadItemError(
            f"the drawing took longer than the limit of {MAX_SECONDS} s, or crashed its reader"
        ) from error


def _draw(drawing: str, box: int, fonts: dict[str, Any], seconds: float) -> bytes:
    # This watchdog needs neither the interpreter's lock nor a parent that is still alive.
    with Path(os.devnull).open("wb") as nowhere:
        faulthandler.dump_traceback_later(seconds, exit=True, file=nowhere)
        try:
            return resvg_py.svg_to_bytes(
                drawing, width=box, height=box, dpi=96, skip_system_fonts=True, **fonts
            )
        finally:
            faulthandler.cancel_dump_traceback_later()


def _self_contained(source: bytes) -> ElementTree.Element:
    """resvg takes a reference that it does not understand for a local file's path, and opens it."""
    root = ElementTree.fromstring(source)
    if not root.tag.startswith("{"):  # as copied out of a web page
        root.set("xmlns", _NAMESPACE)
    for element in root.iter():
        for name, value in list(element.attrib.items()):
            if name.rpartition("}")[2] == "href" and not _FRAGMENT.fullmatch(value):
                del element.attrib[name]
                if embedded := _embedded_picture(value):
                    element.set(name, embedded)
    return root


def _embedded_picture(reference: str) -> str | None:
    """The data: URL rebuilt from what was checked, or None for any other reference."""
    if not (url := _DATA_URL.fullmatch(reference)):
        return None
    content = unquote_to_bytes(url["content"])
    if url["base64"]:
        content = base64.b64decode(content + b"==")
    file_format = identify(io.BytesIO(content))
    if file_format == "SVG":
        mime, content = "svg+xml", ElementTree.tostring(_self_contained(content))
    elif file_format in _RASTER_FORMATS:
        width, height = Image.open(io.BytesIO(content), formats=[file_format]).size
        if width * height > MAX_EMBEDDED_PIXELS:
            limit = MAX_EMBEDDED_PIXELS // 10**6
            raise BadItemError(f"a picture in it is larger than the limit of {limit} megapixels")
        mime = file_format.lower()
    else:
        return None
    return f"data:image/{mime};base64,{base64.b64encode(content).decode()}"
