"""What a deleted job must leave to its heirs: the jobs added to it, directly or through others.

Their exports and playback read its uploads where they lie. Leaving them there copies nothing, so
deleting also works on a full disk.
"""

from collections.abc import Sequence, Set
from itertools import chain

from mediakin.collection import Collection
from mediakin.collection.originals import open_unchanged
from mediakin.medium import EMBEDDINGS
from mediakin.pipeline.job import Job
from mediakin.result.undo_files import objects_to_restore
from mediakin_services.jobs.storage import remove


def needed_keys(job: Job, inherited: Collection, nearer: Sequence[Job]) -> set[str]:
    """The keys in the job's `work` store with originals that no `nearer` job has as well."""
    stored, in_result = set(job.work.keys()), set(inherited.originals.keys())
    items = {
        item
        for member in chain(inherited.objects(), objects_to_restore(inherited))
        # A pack has other objects' files too, which may be the very ones that were removed.
        for item in (*member.items, *(it for it in member.documents if not it.extent))
        if item.key in stored and item.digest not in in_result and item.medium not in EMBEDDINGS
    }
    for other in nearer:
        same_names = stored.intersection(other.work.keys())
        for item in [item for item in items if item.key in same_names]:
            if file := open_unchanged(item, other.work):
                file.close()
                items.remove(item)
    return {item.key for item in items}


def remove_all_but(job: Job, needed: Set[str]) -> None:
    """The spec stays too, since it leads the heirs on to the job that this one was added to."""
    for folder in (job.result, job.base):
        remove(folder)
    for key in set(job.store.keys()) - {"spec.json", *(f"work/{key}" for key in needed)}:
        job.store.delete(key)
