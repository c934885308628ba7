"""COCO's captions, as a row for each picture."""

import re
from collections import defaultdict
from collections.abc import Callable
from typing import TextIO

from mediakin.errors import BadItemError

# The file is one JSON object, which is read whole. COCO's largest one of captions is under half.
MAX_CHARACTERS = 250_000_000

_START = re.compile(r'\{\s*"(?:info|licenses|images|annotations|categories|type)"\s*:')
_LISTED = re.compile(r'"(?:images|annotations)"\s*:\s*\[\s*\{')
_NEXT_OBJECT = re.compile(r"\}\s*\n\{")


def may_be_coco(head: str) -> bool:
    """`head` starts at the file's first value."""
    return bool(_START.match(head) and _LISTED.search(head) and not _NEXT_OBJECT.search(head))


def coco_pictures(text: TextIO, decode: Callable[[str], object]) -> list[object] | None:
    """Each picture's entry with its captions. None if the file is other JSON after all."""
    content = text.read(MAX_CHARACTERS + 1)
    if '"image_id"' not in content:
        return None
    if '"caption"' not in content:
        raise BadItemError("has COCO annotations but no captions; name the folder of its pictures")
    if len(content) > MAX_CHARACTERS:
        raise BadItemError(f"is one JSON object of more than {MAX_CHARACTERS:,} characters")
    match decode(content):
        case {"images": list(pictures), "annotations": list(annotations)}:
            captions = defaultdict(list)
            for it in annotations:
                if isinstance(it, dict):
                    captions[_id(it.get("image_id"))].append(it.get("caption"))
            return [
                it | {"captions": captions[_id(it.get("id"))]} if isinstance(it, dict) else it
                for it in pictures
            ]
    return None


def _id(value: object) -> str:
    return str(value).removesuffix(".0")  # as it comes out of a frame with gaps
