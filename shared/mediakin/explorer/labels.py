"""Users' strings, made fit to show: of bounded length, and without the path to a collection."""

from collections.abc import Sequence
from pathlib import PureWindowsPath
from urllib.parse import urlsplit

LABEL_CHARACTERS = 300
_URL_CHARACTERS = 2000  # worth more room than a label, since it leads nowhere once it is cut
_WEB = ("http://", "https://")


def shortened(text: str, length: int = LABEL_CHARACTERS) -> str:
    return text if len(text) <= length else text[: length - 1] + "…"


def collection_title(sources: Sequence[str]) -> str:
    """A site's host, or the last telling part of a path."""
    first = sources[0]
    if first.startswith(_WEB):
        name = urlsplit(first).hostname or ""
    elif first == "upload:":
        name = "Uploaded files"
    else:
        path = PureWindowsPath(first.removeprefix("upload:"))  # splits at both kinds of slash
        name = path.parent.name if path.name == "objects.jsonl" else path.name
    name = shortened(name, 80) or "Collection"
    return name if len(sources) == 1 else f"{name} and {len(sources) - 1} more"


class Locations:
    """A report gets passed on, so it does not say where on its maker's disk the sources lie."""

    def __init__(self, sources: Sequence[str]) -> None:
        paths = [source for source in sources if not source.startswith(_WEB)]
        folders = {path.removesuffix(PureWindowsPath(path).name) for path in paths}
        self._folders = sorted(folders, key=len)  # the outermost keeps sources distinct

    def __call__(self, source: str) -> str:
        if source.startswith(_WEB):
            return shortened(source, _URL_CHARACTERS)
        folder = next((folder for folder in self._folders if source.startswith(folder)), "")
        return shortened(source.removeprefix(folder))
