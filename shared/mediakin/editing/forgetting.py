"""Taking removed objects out of the history, labels, predictions, feedback and schemas."""

import re
from collections.abc import Callable, Set

from msgspec.structs import replace

from mediakin.classification.stored import Classification
from mediakin.editing.requests import typed_names
from mediakin.result.columns import write_typed_columns
from mediakin.result.edits import Division, Edit, Moving, Renaming
from mediakin.result.files import ResultFiles
from mediakin.result.history import History, Relabelling
from mediakin.result.paths import COLUMNS, RUN
from mediakin.result.records import RunInfo, write_readable
from mediakin.result.replaced import lost_terms
from mediakin.search.feedback import forget_objects
from mediakin.storage.store import Store
from mediakin.tables.schema import Schema

_QUOTED = re.compile(r"""(?<=').+?(?='(?:\W|\Z))|(?<=").+?(?=")""")
_BLANK = "…"


def forget(base: ResultFiles, result: Store, ids: Set[str]) -> None:
    """`result` is `base` without the objects."""
    history = History(result)
    for at, entry in enumerate(history.entries):
        if isinstance(edit := entry.edit, Relabelling):
            labels = {name: label for name, label in edit.labels.items() if name not in ids}
            history.entries[at] = replace(entry, edit=replace(edit, labels=labels))
        elif isinstance(edit, Edit):
            history.entries[at] = replace(entry, edit=_without(edit, ids))
    _blank_names(base, ResultFiles(result), history)
    history.write(result)
    Classification(result).forget(ids)
    forget_objects(result, ids)
    _drop_categories(base, ResultFiles(result), ids)


def _drop_categories(base: ResultFiles, result: ResultFiles, ids: Set[str]) -> None:
    """A table may state a column's categories, among them values that only these objects had."""
    collection, store = result.collection, result.collection.schemas
    schemas = {key: store.read_json(key, Schema) for key in store.keys()}  # noqa: SIM118
    if not any(schema.categories for schema in schemas.values()):
        return
    lost = {cell for it in base.collection.objects() if it.id in ids for cell in it.fields.items()}
    lost.difference_update(cell for it in collection.objects() for cell in it.fields.items())
    for key, schema in schemas.items():
        for name, values in schema.categories.items():
            values[:] = [value for value in values if (name, value) not in lost]
        store.write_json(key, schema)
    collection.store.delete(COLUMNS)
    write_typed_columns(collection, result.slots)


def _without(edit: Edit, ids: Set[str]) -> Edit:
    def kept(names: tuple[str, ...]) -> tuple[str, ...]:
        return tuple(name for name in names if name not in ids)

    match edit:
        case Renaming():
            return replace(edit, anchors=kept(edit.anchors))
        case Moving():
            return replace(edit, objects=kept(edit.objects))
        case Division():
            return Division(tuple(replace(it, anchors=kept(it.anchors)) for it in edit.parts))
    return edit


def _blank_names(base: ResultFiles, result: ResultFiles, history: History) -> None:
    """Earlier automatic names may have words that only the removed objects had."""
    typed = typed_names([it.edit for it in history.entries if isinstance(it.edit, Edit)])
    names = {name for it in history.entries for name in _QUOTED.findall(it.description)}
    for addition in result.info.additions:
        for change in addition.changes:
            names.update(change.before.values(), change.after.values())
    for entry in history.entries:
        if isinstance(entry.edit, Division):
            names.update(name for part in entry.edit.parts for name in (part.name, *part.terms))
    terms = {term for name in names - typed for term in name.split(", ")}
    lost = lost_terms(base, result, {term.casefold() for term in terms})
    if not (found := sorted((it for it in terms if it.casefold() in lost), key=len, reverse=True)):
        return
    pattern = re.compile(rf"""(?:(?<=['"])|(?<=, )|\A)({"|".join(map(re.escape, found))})\b""")

    def blanked(text: str) -> str:
        return text if text in typed else pattern.sub(_BLANK, text)

    for at, entry in enumerate(history.entries):
        if isinstance(edit := entry.edit, Moving):
            edit = replace(edit, name=blanked(edit.name))
        elif isinstance(edit, Division):
            parts = (
                replace(it, name=blanked(it.name), terms=tuple(map(blanked, it.terms)))
                for it in edit.parts
            )
            edit = Division(tuple(parts))
        history.entries[at] = replace(entry, edit=edit, description=blanked(entry.description))
    write_readable(result.store, RUN, _with_names(result.info, blanked))


def _with_names(info: RunInfo, renamed: Callable[[str], str]) -> RunInfo:
    def side(names: dict[int, str]) -> dict[int, str]:
        return {cluster: renamed(name) for cluster, name in names.items()}

    additions = (
        replace(
            addition,
            changes=tuple(
                replace(it, before=side(it.before), after=side(it.after)) for it in addition.changes
            ),
        )
        for addition in info.additions
    )
    return replace(info, additions=tuple(additions))
