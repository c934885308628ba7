"""The explorer's script and style, which the report and the web app both start from."""

from importlib.resources import files

_STYLES = ("base", "overview", "objects", "map")
# Joined into one module, so each file sees the names that the others declare.
_SCRIPTS = (
    *("dom", "words", "clusters", "previews", "details", "gallery"),
    *("points", "camera", "stamps", "painter", "names", "map", "atlas"),
    *("losses", "overview", "hierarchy", "review", "pages", "explorer"),
)


def explorer_style() -> str:
    return "\n".join(static_text(f"{name}.css") for name in _STYLES)


def explorer_script() -> str:
    return "\n".join(static_text(f"{name}.js") for name in _SCRIPTS)


def static_text(name: str) -> str:
    return (files("mediakin.explorer") / "static" / name).read_text(encoding="utf-8")
