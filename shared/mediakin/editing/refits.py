"""Seeing what a refit would change in a result, and then putting it in that result's place."""

from collections import defaultdict

import msgspec

from mediakin.errors import MediakinError
from mediakin.pipeline.addition import plan_addition
from mediakin.result.files import ResultFiles
from mediakin.result.paths import TOP_LEVEL
from mediakin.result.records import Cluster
from mediakin.result.revising import revising
from mediakin.result.undo_files import differing_keys
from mediakin.storage.store import Store


class ObjectFlow(msgspec.Struct, frozen=True):
    """The objects that go from one cluster to another."""

    source: int
    target: int
    ids: list[str]


class Preview(msgspec.Struct, frozen=True):
    """What a refit would change. A cluster that persists has the same id in both lists.

    A category `succeeds` the cluster whose place it takes, whose objects it keeps.
    """

    before: list[Cluster]
    after: list[Cluster]
    flows: list[ObjectFlow]  # the largest first
    notes: tuple[str, ...]  # those that the result does not have yet


class OutdatedError(MediakinError):
    def __init__(self) -> None:
        super().__init__("The result has changed since this refit began. Refit it again.")


def preview(base: Store, refitted: Store, digest: str) -> Preview:
    """`digest` is what the base had when the refit began."""
    _check_current(base, digest)
    before, after = ResultFiles(base), ResultFiles(refitted)
    sources = dict(zip(before.ids, before.labels.tolist(), strict=True))
    succeeded = {it.id: it.succeeds for it in after.clusters}
    moving = defaultdict(list)
    for object_id, target in zip(after.ids, after.labels.tolist(), strict=True):
        if (source := sources.get(object_id, target)) not in (target, succeeded[target]):
            moving[source, target].append(object_id)
    flows = [ObjectFlow(*pair, ids) for pair, ids in moving.items()]
    flows.sort(key=lambda flow: -len(flow.ids))
    notes = tuple(note for note in after.info.notes if note not in before.info.notes)
    return Preview(before.clusters, after.clusters, flows, notes)


def apply_refit(base: Store, refitted: Store, digest: str) -> None:
    """It brings its entry in the history, and what undoing that needs."""
    with revising(base) as revised:
        _check_current(base, digest)
        take_files(base, refitted, revised)


def take_files(stored: Store, other: Store, revised: Store) -> None:
    """Make `revised`, the revision of `stored` that is under way, the same result as `other`."""
    for key in differing_keys(stored, other, lambda key: key.partition("/")[0] in TOP_LEVEL):
        if other.exists(key):
            other.copy(key, revised)
        else:
            revised.delete(key)


def _check_current(base: Store, digest: str) -> None:
    """Or the edits and labels that were made meanwhile would be lost."""
    _, now = plan_addition(base, {}, refit=True)
    if now.base_digest != digest:
        raise OutdatedError
