"""What an addition changed in a result, kept so that it can be undone and redone.

For each addition there is a list of the keys that differ across it, and the version of each that
the result does not have. Undoing and redoing are then the same exchange.
"""

from collections.abc import Callable, Iterable, Iterator

from mediakin.collection import Collection
from mediakin.objects import MediaObject, content_digest
from mediakin.result.paths import COLUMNS, DATA, HIERARCHY, OWN_ASSIGNMENTS, RUN, UNDO, UNFINISHED
from mediakin.storage.store import Store

# Each addition keeps the points and the search index once more.
MOST_UNDOABLE = 5
_KEYS = "keys.json"


def has_undo_files(result: Store, number: int) -> bool:
    return _kept(result, number).exists(_KEYS)


def write_undo_files(base: Store, result: Store, number: int) -> None:
    keys, kept = differing_keys(base, result, _is_exchanged), _kept(result, number)
    for key in filter(base.exists, keys):
        base.copy(key, kept)
    kept.write_json(_KEYS, keys)


def differing_keys(first: Store, second: Store, wanted: Callable[[str], bool]) -> list[str]:
    before, after = first.versions(), second.versions()
    # Hard links and copies in a bucket keep a version. Other copies must be compared.
    return [
        key
        for key in filter(wanted, sorted(before.keys() | after.keys()))
        if before.get(key) != after.get(key)
        if not (key in before and key in after and _digest(first, key) == _digest(second, key))
    ]


def exchange(revised: Store, stored: Store, number: int) -> None:
    """`revised` is the revision of `stored` that is under way."""
    for key in _kept(stored, number).read_json(_KEYS, list[str]):
        pairs = [(stored, _kept(revised, number)), (_kept(stored, number), revised)]
        for source, target in pairs:
            if source.exists(key):
                source.copy(key, target)
            else:
                target.delete(key)


def keep_undo_files(result: Store, numbers: Iterable[int]) -> None:
    """Delete the others."""
    store = result / UNDO
    for name in {key.partition("/")[0] for key in store.keys()}.difference(map(str, numbers)):  # noqa: SIM118
        (store / name).clear()


def objects_to_restore(collection: Collection) -> Iterator[MediaObject]:
    """Those that undoing or redoing an addition could bring back, among others."""
    store = collection.store.beside(UNDO)
    for key in store.keys():  # noqa: SIM118
        if key.partition("/")[2].startswith(f"{DATA}/objects/"):
            yield from store.read_json(key, list[MediaObject])


def is_shared(key: str) -> bool:
    """Whether a file may be downloaded. Those for undoing hold what was replaced or undone."""
    return not key.casefold().startswith((f"{UNDO}/", f"{UNFINISHED}/"))


def _kept(result: Store, number: int) -> Store:
    return result / UNDO / str(number)


def _is_exchanged(key: str) -> bool:
    """The others are written again from the model."""
    is_data = key.startswith(f"{DATA}/") and is_shared(key)
    return key in (RUN, HIERARCHY) or (
        is_data and key not in (OWN_ASSIGNMENTS, f"{DATA}/{COLUMNS}")
    )


def _digest(store: Store, key: str) -> str:
    with store.open(key) as file:
        return content_digest(file)
