"""Automatic names for the parts of splits, after a change of the model."""

from dataclasses import replace as with_fields

from msgspec.structs import replace

from mediakin.result.describing import Namer
from mediakin.result.edits import Division
from mediakin.result.history import History
from mediakin.result.placement import place
from mediakin.result.records import Hierarchy
from mediakin.result.writing import edits_at, start_replay


def name_parts_afresh(namer: Namer, hierarchy: Hierarchy, history: History) -> None:
    """The parts of a split have automatic names, which are kept in its entry."""
    collection = namer.collection
    for level, clusters in enumerate(hierarchy):
        edits = edits_at(collection, history, level)
        if not (splits := [(at, edit) for at, edit in edits if isinstance(edit, Division)]):
            continue
        replay = start_replay(collection, placement := place(collection, level), clusters, edits)
        namings = namer.names(with_fields(placement, memberships=replay.memberships), level)
        fresh = {it.id: naming for it, naming in zip(replay.clusters, namings, strict=True)}
        for at, split in splits:
            parts = tuple(
                replace(part, name=fresh[part.id].name, terms=tuple(fresh[part.id].terms))
                if part.id in fresh
                else part
                for part in split.parts
            )
            history.entries[at] = replace(history.entries[at], edit=Division(parts))
