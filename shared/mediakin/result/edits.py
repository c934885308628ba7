"""The edits that a user can ask for, and how they are stored."""

from typing import Annotated, ClassVar

import msgspec

from mediakin.options import NAME_CHARACTERS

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


class TakeLevel(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    level: Annotated[int, msgspec.Meta(ge=0)]


class Undo(msgspec.Struct, frozen=True):
    entry: int | None = None  # of the history; None for the last one that shows


class Redo(msgspec.Struct, frozen=True):
    entry: int | None = None  # None for the one that was undone last


Revision = Request | TakeLevel | Undo | Redo


class SplitPart(msgspec.Struct, frozen=True):
    id: int
    name: str
    terms: tuple[str, ...]
    anchors: tuple[str, ...]  # objects at its centre, which mark it in any later space too


class Division(_Edit, frozen=True, tag="division"):
    """A split as it was carried out. The first part keeps the cluster's id."""

    parts: tuple[SplitPart, ...]


class Renaming(Rename, frozen=True, tag="rename", omit_defaults=True):
    """A rename as it was carried out."""

    anchors: tuple[str, ...] = ()  # some of its objects, which the name follows if the id goes
    replaces: tuple[str, ...] = ()  # the typed names that the user gave up for it


class Merging(Merge, frozen=True, tag="merge", omit_defaults=True):
    replaces: tuple[str, ...] = ()


class Moving(Move, frozen=True, tag="move", omit_defaults=True):
    replaces: tuple[str, ...] = ()
    typed: bool = False  # whether the user typed the name, for a new cluster


class Teaching(_Edit, frozen=True, tag="teaching"):
    """A refit has learnt from corrections. The model holds the `Lesson`."""

    corrections: tuple[int, ...]  # their places in the history
    replaces: ClassVar[tuple[str, ...]] = ()


Edit = Renaming | Merging | Division | Moving | Teaching


def anchored_in(edit: Edit) -> tuple[Renaming | SplitPart, ...]:
    if isinstance(edit, Division):
        return edit.parts
    return (edit,) if isinstance(edit, Renaming) else ()
