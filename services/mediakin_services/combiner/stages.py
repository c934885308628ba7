"""The combiner's stages."""

import time

import msgspec
import numpy as np

from mediakin.arrayfile import read_array, write_array
from mediakin.clustering.partition import fit_partition
from mediakin.clustering.votes import correspondence
from mediakin.explorer.report import render_report
from mediakin.model import Combination, Model
from mediakin.pipeline.job import Job
from mediakin.pipeline.task import Task
from mediakin.pipeline.voting import read_ballots
from mediakin.result.reader import Result
from mediakin.store import Store
from mediakin_services.combiner.clips import store_clips
from mediakin_services.combiner.describing import describe_clusters
from mediakin_services.combiner.placement import ABSENT, Placement
from mediakin_services.combiner.run_info import run_info
from mediakin_services.combiner.tables import write_assignments, write_skipped


def combine(task: Task) -> None:
    """Cluster the shared space, and write every file of the result but the report."""
    started = time.perf_counter()
    job = task.job
    placement = _place_objects(job)
    clusters = describe_clusters(job.collection, placement)
    skipped = job.skipped()

    write_array(job.result, "memberships.npy", placement.memberships)
    _write_readable(job.result, "clusters.json", clusters)
    write_assignments(job.result, placement, clusters)
    write_skipped(job.result, skipped)
    info = run_info(job, placement, len(skipped), time.perf_counter() - started)
    _write_readable(job.result, "run.json", info)


def report(task: Task) -> None:
    result = Result(task.job.result)
    store_clips(task, result)
    task.job.result.write("report.html", render_report(result).encode())


def _place_objects(job: Job) -> Placement:
    model = Model(job.collection)
    slots = read_array(job.collection.store, "slots.npy")
    points = read_array(job.collection.store, "points.npy")
    partition = fit_partition(points, job.spec.options.k, job.spec.options.seed)
    memberships = partition.memberships(points)

    votes, correspondences = {}, []
    for medium, ballot in read_ballots(job).items():
        rows = np.searchsorted(slots, ballot.slots)
        stands_for = correspondence(ballot.labels, model.voter(medium).k, memberships[rows])
        correspondences.append(stands_for)
        votes[medium] = np.full(len(slots), ABSENT)
        votes[medium][rows] = stands_for[ballot.labels]
    model.write("combination", Combination(partition, tuple(correspondences)))
    return Placement(slots, memberships, partition.typicality(points), votes)


def _write_readable(store: Store, key: str, value: object) -> None:
    store.write(key, msgspec.json.format(msgspec.json.encode(value)) + b"\n")
