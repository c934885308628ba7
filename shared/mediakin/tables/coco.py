"""COCO's captions, as a row for each picture."""

import re
from collections import defaultdict
from collections.abc import Iterator
from typing import Any, TextIO

import msgspec

from mediakin.errors import BadItemError

# The file is one JSON object, which is read whole. COCO's largest one of captions has 92 million.
MAX_CHARACTERS = 1_000_000_000

_START = re.compile(r'\s*\{\s*"(?:info|licenses|images|annotations|categories|type)"\s*:')
_LISTED = re.compile(r'"(?:images|annotations)"\s*:\s*\[\s*\{')
_NEXT_OBJECT = re.compile(r"\}\s*\n\{")


class _Annotation(msgspec.Struct):
    image_id: int | str
    caption: str = ""


class _Coco(msgspec.Struct):
    images: list[dict[str, Any]]
    annotations: list[_Annotation]


def may_be_coco(head: str) -> bool:
    return bool(_START.match(head) and _LISTED.search(head) and not _NEXT_OBJECT.search(head))


def coco_pictures(text: TextIO) -> Iterator[dict[str, Any]] | None:
    """Each picture's entry with its captions. None if the file is other JSON after all."""
    if len(content := text.read(MAX_CHARACTERS + 1)) > MAX_CHARACTERS:
        raise BadItemError(f"is one JSON object of more than {MAX_CHARACTERS:,} characters")
    try:
        coco = msgspec.json.decode(content, type=_Coco)
    except (msgspec.DecodeError, RecursionError):
        return None
    captions = defaultdict(list)
    for annotation in coco.annotations:
        if annotation.caption:
            captions[str(annotation.image_id)].append(annotation.caption)
    if not captions:
        raise BadItemError("has COCO annotations but no captions; name the folder of its pictures")
    return (it | {"captions": captions.get(str(it.get("id")))} for it in coco.images)
