"""The names of sources, and how to show them without the path to a collection."""

import re
from collections.abc import Sequence
from pathlib import PureWindowsPath
from urllib.parse import urlsplit

from mediakin.words.shortening import shortened

# What a source starts with if it lies among the files that were uploaded with the job.
UPLOAD = "upload:"
_URL_CHARACTERS = 2000  # worth more room than a label, since it leads nowhere once it is cut
_WEB = ("http://", "https://")
_ABSOLUTE = re.compile(r"(upload:)?([A-Za-z]:)?[/\\]")
_PATH_IN_REASON = re.compile(r"(?<=[ '])(?:upload:|(?:[A-Za-z]:)?[/\\]).*", re.DOTALL)


def last_name(source: str) -> str:
    """Of a file or folder, whether it was uploaded or not."""
    return PureWindowsPath(source.removeprefix(UPLOAD)).name  # splits at both kinds of slash


def collection_title(sources: Sequence[str]) -> str:
    """A site's host, or the last telling part of a path."""
    first = sources[0]
    if first.startswith(_WEB):
        host = urlsplit(first).hostname or ""
        name = "Local site" if host in {"localhost", "127.0.0.1", "::1"} else host
    elif first == UPLOAD:
        name = "Uploaded files"
    else:
        path = PureWindowsPath(first.removeprefix(UPLOAD))  # splits at both kinds of slash
        name = path.parent.name if path.name == "objects.jsonl" else path.name
    name = shortened(name, 80) or "Collection"
    return name if len(sources) == 1 else f"{name} and {len(sources) - 1} more"


class Locations:
    """A report gets passed on, so it does not say where on its maker's disk the sources lie."""

    def __init__(self, sources: Sequence[str]) -> None:
        paths = [source for source in sources if not source.startswith(_WEB)]
        folders = {path: path.removesuffix(PureWindowsPath(path).name) for path in paths}
        # A manifest's files lie beside it. Everything lies under the root, so that tells nothing.
        beside = {folder: folder for folder in folders.values() if not _ABSOLUTE.fullmatch(folder)}
        self._hidden = sorted((folders | beside).items(), key=lambda pair: -len(pair[0]))

    def __call__(self, source: str) -> str:
        if source.startswith(_WEB):
            return shortened(source, _URL_CHARACTERS)
        for start, folder in self._hidden:
            if start and source.startswith(start):
                return shortened(source.removeprefix(folder))
        return shortened(PureWindowsPath(source).name if _ABSOLUTE.match(source) else source)

    def within(self, reason: str) -> str:
        """For a reason that ends by naming another input."""
        return shortened(_PATH_IN_REASON.sub(lambda path: self(path[0]), reason))
