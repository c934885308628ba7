"""The edits that a user can ask for, and how they are stored."""

from typing import Annotated

import msgspec

from mediakin.result.folder import USER
from mediakin.store import Store

EDITS = f"{USER}/edits.json"

NAME_CHARACTERS = 200
Name = Annotated[str, msgspec.Meta(max_length=NAME_CHARACTERS)]


class _Edit(msgspec.Struct, frozen=True, tag_field="kind", forbid_unknown_fields=True):
    pass


class Rename(_Edit, frozen=True, tag="rename"):
    cluster: int
    name: Name


class Merge(_Edit, frozen=True, tag="merge"):
    """The first of the clusters takes in the others."""

    clusters: tuple[int, ...]


class Split(_Edit, frozen=True, tag="split"):
    cluster: int
    parts: int = 2


class Move(_Edit, frozen=True, tag="move"):
    """To a cluster, or with none to a new one called `name`."""

    objects: tuple[str, ...]
    cluster: int | None = None
    name: Name = ""


Request = Rename | Merge | Split | Move


class Part(msgspec.Struct, frozen=True):
    id: int
    name: str
    terms: tuple[str, ...]
    anchors: tuple[str, ...]  # objects at its centre, which mark it in any later space too


class Division(_Edit, frozen=True, tag="division"):
    """A split as it was carried out. The first part keeps the cluster's id."""

    parts: tuple[Part, ...]


class Entry(msgspec.Struct, frozen=True):
    # Counted from the level that the model chose, so that it means the same after a refit.
    level: int
    edit: Rename | Merge | Division | Move


def read_edits(result: Store) -> list[Entry]:
    try:
        return result.read_json(EDITS, list[Entry])
    except FileNotFoundError:
        return []
