"""What a manifest's columns mean."""

import re
from collections import defaultdict
from functools import lru_cache
from typing import Literal

from mediakin.medium import Medium
from mediakin.options import Options
from mediakin.sources.texts import sampled
from mediakin.tables import header_key

Role = Medium | Literal["id", "code", "title", "name", "file", "url"]

FILE_ROLES: dict[Role, Medium | None] = {
    "image": "image",
    "audio": "audio",
    "video": "video",
    "file": None,
}
CONTENT_ROLES: set[Role] = {"text", "url", "embedding", *FILE_ROLES}

_OF = "(?:product|item|main|page)?"
_LOCATION = r"\d*(?:url|uri|link|src|path|file|filename|filepath|name)?s?\d*"
_TEXT = (
    "text|(?:short|long)?description|caption|body|content|abstract|summary|sentence"
    "|transcript(?:ion)?"
)
# Matched against `header_key`. A column that might hold a label or a path is never text.
_HEADERS: dict[Role, str] = {
    "id": "id|objectid|identifier|uid|uuid|uniqid|uniqueid",
    "code": "sku|productid|itemid",  # may repeat, as in a table of reviews
    "title": f"{_OF}title|headline|productname|itemname",
    "name": "name",
    "text": rf"{_OF}(?:{_TEXT})s?(?:html)?\d*",
    "image": f"{_OF}(?:image|img|photo|picture)s?{_LOCATION}",
    "audio": f"{_OF}(?:audio|sound)s?{_LOCATION}",
    "video": f"{_OF}videos?{_LOCATION}",
    "file": f"(?:file|path|media|pdf)s?{_LOCATION}",
    "url": f"{_OF}(?:url|link)",
}
_PATTERNS = {role: re.compile(pattern) for role, pattern in _HEADERS.items()}


class Columns:
    """Columns that the options name for a role replace those that are recognised for it."""

    def __init__(self, options: Options) -> None:
        named: dict[Role, tuple[str, ...]] = {
            "text": options.text_columns,
            "image": options.image_columns,
            "audio": options.audio_columns,
            "video": options.video_columns,
            "embedding": options.embedding_columns,
        }
        self._named = {header_key(name): role for role, names in named.items() for name in names}
        self._id = header_key(options.id_column) if options.id_column else None
        self.required = [name for names in named.values() for name in names]
        self.required += [options.id_column] if options.id_column else []
        carried = [*options.ignored_columns, *filter(None, [options.label_column])]
        self.required += carried
        self._carried = set(map(header_key, carried))
        self._titles_are_text = not options.text_columns
        self.roles = lru_cache(maxsize=4096)(self._roles)
        self._spare = lru_cache(maxsize=4096)(self._spare_headers)

    def is_known(self, header: str) -> bool:
        return bool(self.roles(header))

    def sort(self, row: dict[str, str]) -> tuple[defaultdict[Role, list[str]], dict[str, str]]:
        """A row's filled cells by role, and those that are only carried along by header."""
        filled = {header: cell for header, cell in row.items() if cell}
        spare = self._spare(tuple(filled))
        cells: defaultdict[Role, list[str]] = defaultdict(list)
        fields = {}
        for header, cell in filled.items():
            roles = frozenset[Role]() if header in spare else self.roles(header)
            for role in roles:
                cells[role].append(cell)
            if roles <= {"code", "name", "url"}:
                fields[header] = sampled(cell)
        return cells, fields

    def _spare_headers(self, headers: tuple[str, ...]) -> set[str]:
        """Beside `image`, an `image_url` or a `filename` only says where the picture came from."""
        ranks = {
            header: (role, _rank(header))
            for header in headers
            for role in self.roles(header) & {"image", "audio", "video", "file"}
            if header_key(header) not in self._named
        }
        has_media = any(self.roles(header) & {"image", "audio", "video"} for header in headers)
        return {
            header
            for header, (role, rank) in ranks.items()
            if (role == "file" and has_media)
            or any((role, better) in ranks.values() for better in range(rank))
        }

    def _roles(self, header: str) -> frozenset[Role]:
        """Several, since one column can be both the id and the picture, or title and text."""
        key = header_key(header)
        usual = next((role for role, pattern in _PATTERNS.items() if pattern.fullmatch(key)), None)
        roles: set[Role] = {"id"} if key == self._id else set()
        if key in self._carried:
            return frozenset(roles)
        if key in self._named:
            roles.add(self._named[key])
            if usual in {"title", "name"} or (usual == "id" and not self._id):
                roles.add(usual)
        elif usual and usual not in self._named.values() and not (usual == "id" and self._id):
            roles.add(usual)
            if usual == "title" and self._titles_are_text:
                roles.add("text")
        return frozenset(roles)


def _rank(header: str) -> int:
    """Of columns for one medium, a path is better than a URL, and that than a bare name."""
    key = header_key(header)
    return 2 if "name" in key else 1 if re.search("url|uri|link|src", key) else 0
