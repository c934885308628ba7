import base64
import io

import pytest
from PIL import Image

from mediakin.errors import BadItemError
from mediakin.media.images import read_image
from tests.support.media import image_bytes, shows_quadrants

NAMESPACES = 'xmlns="http://www.w3.org/2000/svg" xmlns:x="http://www.w3.org/1999/xlink"'
RED, WHITE = (255, 0, 0), (255, 255, 255)
LEFT_HALF = '<rect width="50%" height="100%" fill="red"/>'


def svg(body, attributes=f'{NAMESPACES} viewBox="0 0 40 30"'):
    return f"<svg {attributes}>{body}</svg>"


def image(reference, attribute="href"):
    return f'<image width="40" height="30" {attribute}="{reference}"/>'


def data_url(content, mime):
    return f"data:{mime};base64,{base64.b64encode(content).decode()}"


def read(text):
    return read_image(io.BytesIO(text.encode()), 60)


@pytest.mark.parametrize(
    "text",
    [
        svg(LEFT_HALF),
        svg(LEFT_HALF, 'width="4" height="3"'),
        svg(LEFT_HALF, f'{NAMESPACES} width="210mm" height="297mm"'),
        svg(LEFT_HALF, f'{NAMESPACES} width="500000" height="100000"'),
        svg('<defs><rect id="a" width="20" height="30" fill="red"/></defs><use x:href="#a"/>'),
        svg(image(data_url(svg(LEFT_HALF).encode(), "image/svg+xml"))),
        '\ufeff<?xml version="1.0"?>\n<!-- a > b -->\n<!DOCTYPE svg [<!ENTITY c "red">]>\n'
        + svg(LEFT_HALF.replace("red", "&c;")),
    ],
    ids=["plain", "no namespace", "millimetres", "huge", "use", "nested", "prologue"],
)
def test_a_drawing_is_rendered_small_on_white(text):
    picture = read(text)
    assert 60 <= min(picture.size) <= 120
    assert picture.getpixel((5, 5)) == RED
    assert picture.getpixel((picture.width - 5, 5)) == WHITE


def test_an_embedded_picture_is_shown():
    assert shows_quadrants(read(svg(image(data_url(image_bytes(), "image/png")))))


@pytest.mark.parametrize(
    "body",
    [
        image,
        lambda path: image(path, "x:href"),
        lambda path: image(path.name),
        lambda path: image(data_url(svg(image(path)).encode(), "image/svg+xml")),
        lambda path: (
            f'<filter id="f"><feImage href="{path}"/></filter>'
            '<rect width="40" height="30" filter="url(#f)"/>'
        ),
    ],
    ids=["href", "xlink", "relative", "nested", "filter"],
)
def test_no_other_file_is_read(body, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "private.png").write_bytes(image_bytes())
    assert [colour for _, colour in read(svg(body(tmp_path / "private.png"))).getcolors()] == [
        WHITE
    ]


def test_bombs_are_refused():
    entities = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(9))
    with pytest.raises(BadItemError, match="amplification"):
        read(f'<!DOCTYPE svg [<!ENTITY e0 "ha">{entities}]>' + svg("<text>&e9;</text>"))
    large = image_bytes(Image.new("1", (8000, 8000)))
    with pytest.raises(BadItemError, match="limit of 60 megapixels"):
        read(svg(image(data_url(large, "image/png"))))


@pytest.mark.parametrize(
    "text", [svg("<g>"), svg("<g>" * 5000 + "</g>" * 5000)], ids=["open", "deep"]
)
def test_a_broken_drawing_is_refused(text):
    with pytest.raises(BadItemError, match="damaged SVG"):
        read(text)


@pytest.mark.timeout(60)
def test_a_drawing_that_would_take_hours_is_stopped_and_the_next_is_read(monkeypatch):
    noise = '<filter id="f"><feTurbulence baseFrequency="0.1" numOctaves="500"/></filter>'
    with monkeypatch.context() as patch:
        patch.setattr("mediakin.media.svg.MAX_SECONDS", 0.5)
        with pytest.raises(BadItemError, match=r"limit of 0\.5 s"):
            read(svg(noise + '<rect width="40" height="30" filter="url(#f)"/>' * 20_000))
    assert read(svg(LEFT_HALF)).getpixel((5, 5)) == RED
