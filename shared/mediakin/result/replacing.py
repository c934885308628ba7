"""A run whose sources largely failed does not replace a fuller result."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from mediakin.errors import MediakinError
from mediakin.objects import Skipped
from mediakin.result.files import ResultFiles
from mediakin.result.losses import LARGE_SHARE, PLURALS, lost_sources, main_cause
from mediakin.result.records import RunInfo
from mediakin.storage.store import Store
from mediakin.web.fetched import IN_TRAP
from mediakin.words.counting import counted

# What an option left out has not failed, and nor has a link into a trap.
_CHOSEN = re.compile(rf"^{IN_TRAP}|\(--(max-pages|depth|include|exclude|same-host-only)\)$")
_SELECTIONS = (
    *("include", "exclude", "same_host_only", "subfolder_objects"),
    *("text_columns", "image_columns", "audio_columns", "video_columns", "embedding_columns"),
)


def refuse_poorer(folder: Path, finished: Path) -> None:
    """Raise if the result in `finished` lacks much of the one in `folder`, through failures."""
    earlier, later = ResultFiles(Store(folder)), ResultFiles(Store(finished))
    try:
        known = {row.source for row in _failures(earlier)}
        held, before = set(earlier.ids), _counts(earlier)
    except (OSError, ValueError, KeyError, TypeError):
        return  # there is no earlier result, or a damaged one that a new run must be able to mend
    failed = [row for row in _failures(later) if row.source not in known]
    after = _counts(later)
    shortfall = next(_shortfalls(before, after), None)
    shared = [source for source in later.info.sources if source in earlier.info.sources]
    if dead := lost_sources(shared, failed):
        source, reason = next(iter(dead.items()))
        problem = f"{source} could not be read this time: {reason}"
        shortfall = shortfall or "objects"
    elif shortfall and _explain_shortfall(failed, held, earlier.info, later):
        problem = (
            f"{counted(len(failed), 'more input')} failed, "
            f"most often because: {main_cause(failed)[0]}"
        )
    else:
        return
    raise MediakinError(
        f"{folder} was left as it is: it has {before[shortfall]:,} {shortfall}, and the new result "
        f"{after.get(shortfall, 0):,}. {problem}. Run again when the sources are back, name "
        "another folder, or replace it with --overwrite."
    )


def _failures(result: ResultFiles) -> list[Skipped]:
    return [row for row in result.skipped if not _CHOSEN.search(row.reason)]


def _counts(result: ResultFiles) -> dict[str, int]:
    """Objects may survive by their text, or by one of their pictures."""
    counts, shards = {"objects": result.info.objects}, result.collection.survey.shards
    for medium, summary in result.info.media.items():
        counts[f"objects with {PLURALS[medium]}"] = summary.objects
        if medium != "text":  # a page is cut into any number of texts
            counts[PLURALS[medium]] = sum(shard.get(medium, 0) for shard in shards)
    return counts


def _shortfalls(before: dict[str, int], after: dict[str, int]) -> Iterator[str]:
    # One broken file is no large loss, even among five.
    return (
        name
        for name, count in before.items()
        if count - after.get(name, 0) > max(1, LARGE_SHARE * count)
    )


def _explain_shortfall(
    failed: Sequence[Skipped], held: set[str], earlier: RunInfo, later: ResultFiles
) -> bool:
    """One failed page may hide hundreds, unless the user asked for less or for something else."""
    objects = later.info.objects
    cut_short = any(row.id in held and _CHOSEN.search(row.reason) for row in later.skipped)
    if not cut_short and _asks_for_as_much(earlier, later.info):
        return bool(failed)
    once_held = sum(row.id in held for row in failed)
    return once_held > max(1, LARGE_SHARE * objects) or len(failed) > objects


def _asks_for_as_much(earlier: RunInfo, later: RunInfo) -> bool:
    return set(earlier.sources) <= set(later.sources) and all(
        getattr(later.options, name) == getattr(earlier.options, name) for name in _SELECTIONS
    )
