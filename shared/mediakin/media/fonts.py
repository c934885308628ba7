"""The fonts on this machine, with which the text of an SVG is drawn."""

import hashlib
import os
import re
import unicodedata
from collections.abc import Sequence
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any, BinaryIO
from xml.etree import ElementTree

from mediakin.media.formats import MAX_SVG_BYTES, identify
from mediakin.objects import Item

DRAWN = "was drawn"  # starts the reasons of drawings that are used all the same
NO_FONT = f"{DRAWN} without its text, as this machine has no font: install one, such as DejaVu"

# resvg knows one name for each generic family, and draws nothing if that font is not installed.
_PREFERRED = {
    "serif_family": ("Times New Roman", "Liberation Serif", "DejaVu Serif", "Noto Serif"),
    "sans_serif_family": ("Arial", "Liberation Sans", "DejaVu Sans", "Noto Sans"),
    "monospace_family": ("Courier New", "Liberation Mono", "DejaVu Sans Mono", "Noto Sans Mono"),
}
_SUFFIXES = {".ttf", ".otf", ".ttc", ".otc"}
# A drawing that is embedded in another is encoded, so its text cannot be seen.
_TEXT = re.compile(rb"<(?:[\w.-]+:)?text[\s>]|data:image/svg\+xml")
_IN_NO_FONT = "\U0010fffd"
_LETTER = '<svg xmlns="http://www.w3.org/2000/svg" width="9" height="9"><text y="8">{}</text></svg>'


def uses_fonts(picture: BinaryIO) -> bool:
    """Whether this is an SVG that may hold text."""
    return identify(picture) == "SVG" and may_hold_text(picture.read(MAX_SVG_BYTES))


def may_hold_text(drawing: bytes) -> bool:
    return _TEXT.search(drawing) is not None


def undrawn_text(drawing: BinaryIO) -> str:
    """What of an SVG's text this machine cannot draw, as a reason. Empty if it can draw all."""
    if not font_families():
        return NO_FONT
    texts = ElementTree.fromstring(drawing.read(MAX_SVG_BYTES)).iterfind(".//{*}text")
    letters = filter(str.isalpha, "".join(part for text in texts for part in text.itertext()))
    # A letter's name starts with its script, for which one letter stands.
    scripts = {unicodedata.name(it, "").partition(" ")[0]: it for it in letters}
    lacking = sorted(script for script, letter in scripts.items() if not _can_draw(letter))
    if not lacking:
        return ""
    return (
        f"{DRAWN} with boxes for its {' and '.join(lacking)} letters: "
        "install a font that has them, such as Noto"
    )


def content_key(item: Item) -> str:
    """Under which what is made of an item may be cached."""
    return f"{item.digest}:{_fingerprint()}" if item.uses_fonts else item.digest


@cache
def font_files() -> list[str]:
    folders = [
        *(Path(it, "fonts") for it in _data_folders()),
        Path("~/.fonts"),
        *(Path(it, "Library/Fonts") for it in ("/System", "/", "~")),
        *(
            Path(os.environ[name], inside)
            for name, inside in (("WINDIR", "Fonts"), ("LOCALAPPDATA", "Microsoft/Windows/Fonts"))
            if name in os.environ
        ),
    ]
    found = (file for folder in folders for file in _expanded(folder).rglob("*"))
    return sorted({str(it) for it in found if it.suffix.lower() in _SUFFIXES and it.is_file()})


@cache
def _fingerprint() -> str:
    """Differs once a font has been installed, upgraded or removed."""
    sizes = [(file, Path(file).stat().st_size) for file in font_files()]
    return hashlib.sha256(ascii(sizes).encode()).hexdigest()[:16]


@cache
def font_families() -> dict[str, str]:
    """resvg's options for the default and the generic families. Empty if no font has letters."""
    from PIL import ImageFont

    files: dict[str, str] = {}
    # The largest fonts have the most letters.
    for file in sorted(font_files(), key=lambda it: -Path(it).stat().st_size):
        with suppress(OSError):
            files.setdefault(ImageFont.FreeTypeFont(file).getname()[0] or "", file)

    def first(names: Sequence[str]) -> str | None:
        return next((it for it in names if it in files and _has_letters(it, files[it])), None)

    if not (fallback := first([*_PREFERRED["sans_serif_family"], *files])):
        return {}
    chosen = {option: first(names) or fallback for option, names in _PREFERRED.items()}
    # resvg also takes the serif family for one that is named and not installed.
    others = {"font_family": chosen["serif_family"], "cursive_family": fallback}
    return chosen | others | {"fantasy_family": fallback}


def _has_letters(family: str, file: str) -> bool:
    """A font of icons draws every letter alike."""
    return _differ("a", "e", font_files=[file], font_family=family)


@cache
def _can_draw(letter: str) -> bool:
    return _differ(letter, _IN_NO_FONT, font_files=font_files(), **font_families())


def _differ(*letters: str, **fonts: Any) -> bool:
    import resvg_py

    drawings = map(_LETTER.format, letters)
    first, second = (resvg_py.svg_to_bytes(it, skip_system_fonts=True, **fonts) for it in drawings)
    return first != second


def _data_folders() -> list[str]:
    """As the XDG Base Directory Specification names them."""
    shared = os.environ.get("XDG_DATA_DIRS") or "/usr/local/share:/usr/share"
    return [os.environ.get("XDG_DATA_HOME") or "~/.local/share", *shared.split(os.pathsep)]


def _expanded(folder: Path) -> Path:
    return Path(os.path.expanduser(folder))  # noqa: PTH111, as pathlib fails where there is no home
