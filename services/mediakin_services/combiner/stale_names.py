"""An addition without a refit keeps the clusters' names, but no word of what it replaced."""

import numpy as np
from msgspec.structs import replace

from mediakin.objects import MediaObject
from mediakin.pipeline.job import Job
from mediakin.result.describing import Namer
from mediakin.result.files import ResultFiles
from mediakin.result.records import Cluster, Hierarchy, unused_name
from mediakin_services.combiner.hierarchy import describe_levels


def without_replaced(job: Job, namer: Namer) -> Hierarchy:
    """A cluster is named afresh if it has a term that only the replaced objects had."""
    base, slots = ResultFiles(job.base), ResultFiles(job.result).slots
    known = base.hierarchy
    replaced = base.collection.objects(np.setdiff1d(base.slots, slots).tolist())
    text = "\n".join(map(_words, replaced))
    stale = {
        term for level in known for cluster in level for term in _terms(cluster) if term in text
    }
    for member in job.collection.objects(slots.tolist()):
        if not stale:
            return known
        own = _words(member)
        stale = {term for term in stale if term not in own}
    if not stale:
        return known
    fresh, _ = describe_levels(namer, None)
    renewed = [list(level) for level in known]
    for level, named in zip(renewed, fresh, strict=True):
        for column, (cluster, new) in enumerate(zip(level, named, strict=True)):
            if stale & _terms(cluster):
                name = unused_name(new.name, (other for other in level if other is not cluster))
                level[column] = replace(cluster, name=name, terms=new.terms)
    return renewed


def _words(member: MediaObject) -> str:
    tags = (value for item in member.items for _, value in item.tags)
    return "\n".join((member.title, member.text, *tags)).casefold()


def _terms(cluster: Cluster) -> set[str]:
    return {term.casefold() for term in (*cluster.terms, *cluster.name.split(", "))}
