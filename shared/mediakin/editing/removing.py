"""Taking objects out of a result, for good.

A job that adds nothing writes the result again without them, so that every derived file follows.
"""

from collections.abc import Callable, Iterable

from msgspec.structs import replace

from mediakin.editing.forgetting import forget
from mediakin.editing.refits import take_files
from mediakin.editing.undoing import history_items
from mediakin.errors import MediakinError
from mediakin.options import STAR_METHODS
from mediakin.pipeline.addition import copy_base, plan_addition
from mediakin.pipeline.job import Access, Job, JobSpec
from mediakin.result import paths
from mediakin.result.files import ResultFiles
from mediakin.result.folder import OutputFolder
from mediakin.result.history import History
from mediakin.result.records import HistoryItem
from mediakin.result.revising import revising
from mediakin.result.undo_files import objects_to_restore
from mediakin.storage.store import Store


def remove_objects(
    store: Store,
    ids: Iterable[str],
    run: Callable[[Job], None],
    workspace: Store | None = None,
    access: Access | None = None,
    base_job: str = "",
) -> HistoryItem:
    """`workspace` is for the job, and is cleared. At a gateway, `base_job` has the originals."""
    wanted = tuple(dict.fromkeys(ids))
    with revising(store) as revised:
        base = ResultFiles(store)
        _check(base, wanted)
        refit = base.info.options.method in STAR_METHODS  # whose clusters are sets of objects
        options, addition = plan_addition(store, {}, refit)
        addition = replace(addition, remove=wanted, base_job=base_job)
        job = Job(workspace or store / paths.UNFINISHED / "removal")
        job.store.clear()
        try:
            copy_base(store, job)
            job = Job.create(job.store, JobSpec((), options, access or Access(), addition))
            run(job)
            forget(ResultFiles(job.base), job.result, set(wanted))
            take_files(store, job.result, revised)
        finally:
            job.store.clear()
        if store.folder:  # an interrupted addition has a copy of the whole result
            Store(OutputFolder(store.folder).workspace).clear()
        return history_items(ResultFiles(revised), History(revised))[-1]


def _check(base: ResultFiles, ids: tuple[str, ...]) -> None:
    """What is only among the skipped, or in the files for undoing, may be removed too."""
    if not ids:
        raise MediakinError("Name at least one object to remove.")
    unknown = set(ids).difference(base.ids)
    if unknown:
        for known in (base.skipped, base.collection.objects(), objects_to_restore(base.collection)):
            unknown.difference_update(it.id for it in known if it.id)
    if unknown:
        raise MediakinError(
            f"There is no object {min(unknown)!r} in this result, so nothing was removed."
        )
    if set(ids).issuperset(base.ids):
        raise MediakinError("That would leave no object. Delete the whole result instead.")
