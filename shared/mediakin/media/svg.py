"""SVG drawings, rendered as a browser renders an <img>: from the file alone."""

import io
import re
from typing import BinaryIO
from xml.etree import ElementTree

import resvg_py
from PIL import Image

from mediakin.errors import BadItemError

MAX_BYTES = 32 * 2**20
_MAX_ASPECT = 8
_NAMESPACE = "http://www.w3.org/2000/svg"
# resvg takes any other reference for the path of a local file, and opens it.
_INTERNAL_REFERENCE = re.compile(r"#[^/\\]*\Z|data:[^,#]*,")


def render_svg(file: BinaryIO, side: int) -> Image.Image:
    source = file.read(MAX_BYTES + 1)
    if len(source) > MAX_BYTES:
        raise BadItemError(f"the drawing is larger than the limit of {MAX_BYTES // 2**20} MB")
    root = ElementTree.fromstring(source)
    for element in root.iter():
        _drop_outside_references(element)
    if not root.tag.startswith("{"):  # as copied out of a web page
        root.set("xmlns", _NAMESPACE)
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


def _drop_outside_references(element: ElementTree.Element) -> None:
    for name, value in list(element.attrib.items()):
        if name.rpartition("}")[2] == "href" and not _INTERNAL_REFERENCE.match(value):
            del element.attrib[name]
