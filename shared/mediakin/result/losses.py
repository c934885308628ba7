"""What a job left out: how much, mainly why, and whether that is a large loss."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from mediakin.media.fonts import DRAWN
from mediakin.medium import EMBEDDINGS, MEDIUM_BY_EXTENSION
from mediakin.objects import Skipped
from mediakin.result.records import RunInfo
from mediakin.web.fetched import IN_TRAP
from mediakin.web.urls import is_url, normalise
from mediakin.words.counting import counted
from mediakin.words.locations import last_name

# Most collections have a few broken files or links, but seldom one in ten.
LARGE_SHARE = 0.1
# So that one broken logo among a thousand texts does not count as the loss of a medium.
FEWEST_OF_A_MEDIUM = 5

KEPT_IN_DOUBT = "so the sync kept"
_COPY = "is the same page as"
# These end by naming another input, which is no part of the cause.
_NAMES_ANOTHER = re.compile(rf"^({_COPY}|repeats the id of) .*", re.DOTALL)
_OTHER_URLS = re.compile(r"^redirects to \S+: | \(linked from \S+\)$")
# Said of a start page although the crawl went on from it.
_CRAWLED_ON = (_COPY, "has further links", "asks not to be indexed")
PLURALS = {"text": "texts", "image": "pictures", "audio": "recordings", "video": "videos"}
PLURALS |= {medium: f"vectors of {medium}" for medium in EMBEDDINGS}


@dataclass(frozen=True)
class Loss:
    """The inputs that were skipped. Only a large loss has a `warning`."""

    skipped: int
    cause: str  # the most common reason
    summary: str  # those two, in a line
    warning: str | None = None


def result_loss(info: RunInfo, skipped: Sequence[Skipped]) -> Loss | None:
    return _loss(skipped, _warnings(info, skipped))


def loss_so_far(sources: Sequence[str], skipped: Sequence[Skipped]) -> Loss | None:
    """Before there is a result, it is not known what share was lost."""
    return _loss(skipped, _source_warnings(sources, skipped))


def causes(skipped: Iterable[Skipped]) -> Counter[str]:
    """The reasons, less the names that make each one differ."""
    counts: Counter[str] = Counter()
    for reason, count in Counter(row.reason for row in skipped).items():
        counts[_NAMES_ANOTHER.sub(r"\1 another", _OTHER_URLS.sub("", reason))] += count
    return counts


def _loss(skipped: Sequence[Skipped], warnings: Iterator[str]) -> Loss | None:
    if not skipped:
        return None
    cause, count = main_cause(skipped)
    total = len(skipped)
    summary = f"{counted(total, 'input')} skipped"
    if count < total:
        summary += f", {count:,} of them for this reason"
    return Loss(total, cause, f"{summary}: {cause}", next(warnings, None))


def _warnings(info: RunInfo, skipped: Sequence[Skipped]) -> Iterator[str]:
    """Each way in which the loss is large, the most telling first."""
    if info.additions and (last := info.additions[-1]).sources:
        taken = last.added + last.replaced + (last.sync.unchanged if last.sync else 0)
        # An addition's own rows come last.
        why = f": {main_cause(skipped[-last.skipped :])[0]}" if last.skipped else ""
        if last.sync and (held := [row for row in skipped if KEPT_IN_DOUBT in row.reason]):
            yield f"{held[-1].source} {held[-1].reason}"
        if not taken:
            yield f"The last addition added nothing{why}"
        elif _is_large(last.skipped, taken * len(info.media)):
            yield f"The last addition took in {taken:,} and skipped {last.skipped:,}{why}"
    yield from _source_warnings(info.all_sources, skipped)
    # A picture that every page lacks is one loss, and a page's copy, a trap or a font is none.
    harmless = (_COPY, IN_TRAP, DRAWN)
    lost = dict.fromkeys(row.source for row in skipped if not row.reason.startswith(harmless))
    kept = {medium: summary.objects for medium, summary in info.media.items()}
    endings = (source.partition("?")[0].rpartition(".")[2].lower() for source in lost)
    for medium, count in Counter(map(MEDIUM_BY_EXTENSION.get, endings)).most_common():
        if medium and count >= FEWEST_OF_A_MEDIUM and _is_large(count, kept.get(medium, 0)):
            yield f"{'' if medium in kept else 'All '}{count:,} {PLURALS[medium]} are missing"
    if _is_large(len(lost), sum(kept.values())):
        yield "A large part of the input is missing"


def lost_sources(sources: Sequence[str], skipped: Sequence[Skipped]) -> dict[str, str]:
    """Their reasons. One row may stand for a whole site, zip or manifest."""
    named = {*sources, *map(normalise, filter(is_url, sources))}
    return {
        row.source: row.reason
        for row in skipped
        # A file that was named on its own has an id, and is only one object.
        if row.source in named
        and row.id in ("", row.source)
        and not row.reason.startswith(_CRAWLED_ON)
    }


def _source_warnings(sources: Sequence[str], skipped: Sequence[Skipped]) -> Iterator[str]:
    if lost := lost_sources(sources, skipped):
        source, reason = next(iter(lost.items()))
        name = source if is_url(source) else last_name(source)
        if len(lost) == 1:
            yield f"The source {name} could not be read: {reason}"
        else:
            yield f"{len(lost):,} sources could not be read, such as {name}: {reason}"


def main_cause(skipped: Sequence[Skipped]) -> tuple[str, int]:
    return causes(skipped).most_common(1)[0]


def _is_large(lost: int, kept: int) -> bool:
    return lost > 0 and lost >= LARGE_SHARE * (lost + kept)
