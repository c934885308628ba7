"""The combiner's stages."""

import time

from msgspec.structs import replace

from mediakin.editing.edits import read_edits
from mediakin.explorer.layout import store_layout
from mediakin.explorer.report import render_report
from mediakin.model import Model
from mediakin.objects import WAITS_FOR_REFIT, Skipped
from mediakin.pipeline.job import Job
from mediakin.pipeline.task import Task
from mediakin.result.placement import read_points
from mediakin.result.reader import Result
from mediakin.result.tables import write_skipped
from mediakin.result.view import write_readable, write_view
from mediakin_services.combiner.clips import store_clips
from mediakin_services.combiner.continuity import continue_from
from mediakin_services.combiner.hierarchy import describe_levels
from mediakin_services.combiner.run_info import run_info


def combine(task: Task) -> None:
    """Cluster the shared space, and write every file of the result but the report."""
    started = time.perf_counter()
    job, options = task.job, task.job.spec.options
    if job.spec.fits:
        model = Model(job.collection)
        model.write("partition", model.method.fit_partition(read_points(job.collection), options))
    known = None if job.spec.fits else Result(job.base).hierarchy
    hierarchy, labels = describe_levels(job.collection, known)
    skipped = _all_skipped(job)
    info = run_info(job, len(skipped), time.perf_counter() - started)
    if job.spec.growth:
        base = Result(job.base)
        grown = continue_from(base, job, hierarchy, labels)
        hierarchy = grown.hierarchy
        info = replace(
            info,
            sources=base.info.sources,
            additions=(*base.info.additions, grown.addition),
            level=grown.level,
            next_cluster_id=grown.next_id,
        )
    write_readable(job.result, "hierarchy.json", hierarchy)
    write_skipped(job.result, skipped)
    write_view(job.collection, job.result, hierarchy, info, read_edits(job.result))


def report(task: Task) -> None:
    result = Result(task.job.result)
    store_layout(result.collection)
    store_clips(task, result)
    task.job.result.write("report.html", render_report(result).encode())


def _all_skipped(job: Job) -> list[Skipped]:
    """This job's, after those of its base that it did not set right."""
    if not job.spec.growth:
        return job.skipped()
    base = Result(job.base)
    new_slots = range(base.collection.first_slots[-1], job.collection.first_slots[-1])
    given_again = {member.id for member in job.collection.objects(new_slots)}
    standing = [
        entry
        for entry in base.skipped
        if entry.id not in given_again and entry.reason != WAITS_FOR_REFIT
    ]
    return list(dict.fromkeys([*standing, *job.skipped()]))
