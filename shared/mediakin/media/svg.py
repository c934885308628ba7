"""SVG drawings, rendered as a browser renders an <img>: from the file alone."""

import base64
import io
import re
from typing import BinaryIO
from urllib.parse import unquote_to_bytes
from xml.etree import ElementTree

import resvg_py
from PIL import Image

from mediakin.errors import BadItemError
from mediakin.media.formats import identify

MAX_BYTES = 32 * 2**20
MAX_EMBEDDED_PIXELS = 60_000_000  # these are decoded at full size
_MAX_ASPECT = 8
_NAMESPACE = "http://www.w3.org/2000/svg"
_RASTER_FORMATS = ("PNG", "JPEG", "GIF", "WEBP")
_FRAGMENT = re.compile(r"#[^/\\]*")
_DATA_URL = re.compile(r"\s*data:[^,]*?(?P<base64>;base64)?,(?P<content>.*)", re.DOTALL)


def render_svg(file: BinaryIO, side: int) -> Image.Image:
    source = file.read(MAX_BYTES + 1)
    if len(source) > MAX_BYTES:
        raise BadItemError(f"the drawing is larger than the limit of {MAX_BYTES // 2**20} MB")
    root = _self_contained(source)
    drawing = ElementTree.tostring(root, encoding="unicode")
    has_text = root.find(".//{*}text") is not None

    def render(box: int) -> Image.Image:
        png = resvg_py.svg_to_bytes(
            drawing, width=box, height=box, dpi=96, skip_system_fonts=not has_text
        )
        return Image.open(io.BytesIO(png), formats=["PNG"])

    # The shape is known only once it is drawn, and most drawings are less than twice as wide.
    picture = render(2 * side)
    return picture if min(picture.size) >= side else render(_MAX_ASPECT * side)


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
