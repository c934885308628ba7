"""The files and URLs that a manifest's cell names."""

import posixpath
import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from urllib.parse import unquote, urlsplit

from mediakin.errors import BadItemError
from mediakin.sources.trees import ANCHOR, Tree
from mediakin.storage.store import S3
from mediakin.web.seeds import FileRef
from mediakin.web.urls import is_url, without_login

MAX_NAME_CHARACTERS = 4096

_LIST = re.compile(r"""\[\s*(?:(["']).*\1\s*,?\s*)?\]""", re.DOTALL)
_QUOTED = re.compile(r"""(["'])(.*?)\1""")
_BEFORE_URL = re.compile(r"(?<![\s,;|])[\s,;|]+(?=(?:https?|s3)://)", re.IGNORECASE)
# Names hold commas and spaces, so those part two names only after an extension.
_NAME = re.compile(r"[^\s,;|][^;|]*?(?:\.(?=\d?[a-z])[a-z0-9]{2,4}(?=[\s,])|(?=[;|])|$)", re.I)
_NOTHING = {"", "-", "n/a", "#n/a", "na", "nan", "none", "null"}
# Where data sets keep the files that their tables name with no folder.
_MEDIA_FOLDERS = (
    *("clips", "audio", "wavs", "images", "Images", "img", "imgs", "photos", "pictures"),
    *("videos", "media", "files"),
)
_COCO_SPLIT = re.compile(r"captions_(\w+)")

Found = FileRef | tuple[str, BadItemError]


def media_folders(tree: Tree, folder: str, table_stem: str) -> list[str]:
    """The paths from a table to the other folders in which its files may lie."""
    ways = [table_stem, *_MEDIA_FOLDERS]  # `train.csv` beside `train/`
    splits = _COCO_SPLIT.findall(table_stem)
    ways += [way for split in splits for way in (split, f"images/{split}")]
    if posixpath.basename(folder) == "annotations":
        ways += [f"../{way}" for way in (*ways, ".")]
    found = []
    for way in ways:
        with suppress(BadItemError):
            if tree.is_folder(posixpath.join(folder, way)):
                found.append(way)
    return found


def files_in(
    cell: str, tree: Tree, folder: str, ways: Callable[[], Iterable[str]] = tuple
) -> Iterator[Found]:
    """Each file, URL, or name with the reason why it cannot be used.

    `ways` gives the `media_folders`, for a file that is not where its name says.
    """

    def find(name: str) -> Found:
        found = _find(name, tree, folder)
        if isinstance(found, FileRef) or ANCHOR.match(name):
            return found
        elsewhere = (_find(f"{way}/{name}", tree, folder) for way in ways())
        return next((it for it in elsewhere if isinstance(it, FileRef)), found)

    for entry in _entries(cell):
        if len(entry) > MAX_NAME_CHARACTERS:
            yield f"{entry[:40]}...", BadItemError("is too long for a path or a URL")
        elif is_url(entry):
            yield FileRef(without_login(entry))
        elif entry.startswith(S3):
            yield FileRef(entry, entry)  # whether the job may read it is judged when it is opened
        elif isinstance(whole := find(entry), FileRef):
            yield whole
        elif len(names := split_names(entry)) > 1:
            yield from map(find, names)
        else:
            yield find(names[0]) if names else whole


def split_names(entry: str) -> list[str]:
    return [name.strip().strip('"') for name in _NAME.findall(entry)]


def _entries(cell: str) -> Iterator[str]:
    # A list as Python or JSON writes it, which is how pandas saves one.
    lines = [name for _, name in _QUOTED.findall(cell)] if _LIST.fullmatch(cell) else [cell]
    for line in "\n".join(lines).split("\n"):
        for entry in _BEFORE_URL.split(line):
            if (entry := entry.strip(" \t,;|")).lower() not in _NOTHING:
                yield entry


def _find(name: str, tree: Tree, folder: str) -> Found:
    if name.lower().startswith("file:/"):
        with suppress(ValueError):
            name = re.sub("^/(?=[A-Za-z]:)", "", unquote(urlsplit(name).path))
    name = name.replace("\\", "/")
    try:
        return tree.file(tree.joined(folder, name))
    except BadItemError as error:
        # Text has accents composed, but names that came from macOS have them apart.
        for form in ("NFD", "NFC"):
            if (respelt := unicodedata.normalize(form, name)) != name:
                with suppress(BadItemError):
                    return tree.file(tree.joined(folder, respelt))
        return tree.source(tree.joined(folder, name)), error
