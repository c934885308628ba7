"""An addition without a refit keeps the clusters' names, but no word of what it drops."""

from collections.abc import Iterable

from msgspec.structs import replace

from mediakin.pipeline.job import Job
from mediakin.result.describing import Namer
from mediakin.result.edits import Division, SplitPart
from mediakin.result.files import ResultFiles
from mediakin.result.history import History
from mediakin.result.records import Cluster, Hierarchy, unused_name
from mediakin.result.replaced import lost_terms
from mediakin_services.combiner.hierarchy import describe_levels


def without_replaced(job: Job, namer: Namer) -> Hierarchy:
    """A cluster is named afresh if it has a term that only the replaced objects had."""
    known = ResultFiles(job.base).hierarchy
    stale = _stale(job, (cluster for level in known for cluster in level))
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


def has_stale_parts(job: Job, history: History) -> bool:
    splits = (it.edit for it in history.entries if isinstance(it.edit, Division))
    return bool(_stale(job, (part for split in splits for part in split.parts)))


def _stale(job: Job, clusters: Iterable[Cluster | SplitPart]) -> set[str]:
    terms = {term for cluster in clusters for term in _terms(cluster)}
    return lost_terms(ResultFiles(job.base), ResultFiles(job.result), terms) if terms else terms


def _terms(cluster: Cluster | SplitPart) -> set[str]:
    return {term.casefold() for term in (*cluster.terms, *cluster.name.split(", "))}
