"""Which units can run next: a pure function of the receipts."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from itertools import count

from mediakin.collection import batch_names
from mediakin.medium import ALL_MEDIA, MEDIA, Medium
from mediakin.pipeline.units import (
    BatchEncoded,
    Combined,
    Compared,
    CrawlCounts,
    Divided,
    Listed,
    MembersChosen,
    Receipt,
    Separated,
    Surveyed,
    TextsAttached,
    Unit,
)

SERVICES = ("crawler", "separator", *MEDIA, "mapper", "combiner", "indexer", "classifier")
LIST = Unit("separator", "list_sources")
GATHER = Unit("separator", "gather_pages")
COMPARE = Unit("separator", "compare")
SURVEY = Unit("separator", "survey")
ATTACH = Unit("separator", "attach_texts")
COMBINE = Unit("combiner", "combine")
REPORT = Unit("combiner", "report")
KEEP_FOR_UNDO = Unit("combiner", "keep_for_undo")
PREPARE = Unit("classifier", "prepare")
SELECT = Unit("classifier", "select")
_FETCH = ("crawler", "fetch")

Receipts = Mapping[Unit, Receipt]
# Groups of units. A group is asked for only when all earlier ones have their receipts.
Steps = Iterator[list[Unit]]


@dataclass(frozen=True)
class StageProgress:
    service: str
    stage: str
    done: int  # units
    total: int  # units known so far
    crawl: CrawlCounts | None = None  # for `fetch`, whose units are only known a round ahead


@dataclass(frozen=True)
class Plan:
    ready: list[Unit]  # not done, and waiting for no other; none when the job is finished
    stages: list[StageProgress]  # those reached so far, in order


def plan(receipts: Receipts, *, training: bool = False) -> Plan:
    done: Counter[tuple[str, str]] = Counter()
    total: Counter[tuple[str, str]] = Counter()
    ready: list[Unit] = []
    for step in _training_steps(receipts) if training else _clustering_steps(receipts):
        total.update(unit[:2] for unit in step)
        done.update(unit[:2] for unit in step if unit in receipts)
        if ready := [unit for unit in step if unit not in receipts]:
            break
    crawl = {_FETCH: _crawl_counts(receipts)} if _FETCH in total else {}
    return Plan(ready, [StageProgress(*it, done[it], total[it], crawl.get(it)) for it in total])


def _crawl_counts(receipts: Receipts) -> CrawlCounts | None:
    last = max(unit for unit in receipts if unit.stage == "schedule")
    return receipts[last].outcome_as(Divided).crawl


def _clustering_steps(receipts: Receipts) -> Steps:
    if LIST in receipts and receipts[LIST].outcome_as(Listed).keeps_space:
        yield from ([LIST], [COMBINE], [REPORT], [KEEP_FOR_UNDO])
        return
    yield from ingest_steps(receipts)
    surveyed = receipts[SURVEY].outcome_as(Surveyed)
    # The slowest medium goes first, so that the workers end together on small units.
    yield [Unit(medium, "fit_encoder") for medium in reversed(MEDIA) if medium in surveyed.to_fit]
    items = {shard: it.items for shard, it in separated_shards(receipts).items()}
    others = _encode_units(items, ("video", "audio", "image"))
    if surveyed.may_derive_text:
        yield others
        if deriving := derive_units(receipts):
            yield deriving
            yield [ATTACH]
            texts = receipts[ATTACH].outcome_as(TextsAttached).texts
            items |= {shard: {"text": count} for shard, count in texts.items()}
    encoding = [*others, *_encode_units(items, ["text"] if surveyed.encodes_text else [])]
    yield encoding[len(others) :] if surveyed.may_derive_text else encoding
    if receipts[LIST].outcome_as(Listed).predicts:
        return
    media = {unit.service for unit in encoding if receipts[unit].outcome_as(BatchEncoded).usable}
    media.update(surveyed.inherited, surveyed.embeddings)
    yield [cluster_unit(medium) for medium in ALL_MEDIA if medium in media]
    yield [Unit("mapper", "map_media")]
    yield [COMBINE]
    yield [REPORT, Unit("indexer", "index"), Unit("indexer", "index_words")]
    if receipts[COMBINE].outcome == Combined(trains=True):
        yield from _training_steps(receipts)
    if receipts[LIST].outcome_as(Listed).inherited_shards:
        yield [KEEP_FOR_UNDO]


def cluster_unit(medium: Medium) -> Unit:
    """The user's own vectors have no service of their own."""
    return Unit(medium, "cluster") if medium in MEDIA else Unit("mapper", "cluster", medium)


def _encode_units(items: Mapping[int, Mapping[Medium, int]], media: Iterable[Medium]) -> list[Unit]:
    return [
        Unit(medium, "encode", batch)
        for medium in media
        for shard, counts in items.items()
        for batch in batch_names(shard, medium, counts.get(medium, 0))
    ]


def derive_units(receipts: Receipts) -> list[Unit]:
    """Transcribing and reading, in the pieces that each batch's encoding has laid out."""
    return [
        Unit(unit.service, "derive_text", f"{unit.key}-{piece:04}")
        for unit in sorted(receipts)
        if isinstance(outcome := receipts[unit].outcome, BatchEncoded)
        for piece in range(outcome.derivations)
    ]


def ingest_steps(receipts: Receipts) -> Steps:
    """From sources to shards of objects."""
    yield [LIST]
    listed = receipts[LIST].outcome_as(Listed)
    if listed.has_urls:
        yield from _crawl_steps(receipts)
    if listed.has_pages:
        yield [GATHER]
        yield _per_shard("read_pages", page_shards(receipts))
        yield [Unit("separator", "find_boilerplate")]
    yield separate_units(receipts)
    if listed.compares:
        yield [COMPARE]
    yield [SURVEY]


def _crawl_steps(receipts: Receipts) -> Steps:
    """In each round, one unit takes in the last answers and gives each host to a single fetcher.

    So a host's limits hold across workers. The scheduler keeps other jobs from it meanwhile.
    """
    for number in count():
        yield [schedule := Unit("crawler", "schedule", f"{number:05}")]
        if not (shares := receipts[schedule].outcome_as(Divided).units):
            return
        yield [Unit("crawler", "fetch", share_name(number, share)) for share in range(shares)]


def _training_steps(receipts: Receipts) -> Steps:
    for chooser, stage in ((PREPARE, "validate"), (SELECT, "predict")):
        yield [chooser]
        members = receipts[chooser].outcome_as(MembersChosen).members
        yield [Unit("classifier", stage, member) for member in members]
    yield [Unit("classifier", "vote")]


def share_name(round_number: int, share: int) -> str:
    return f"{round_number:05}-{share:03}"


def hosts_asked_by(unit: Unit, receipts: Receipts) -> tuple[str, ...]:
    if unit[:2] != _FETCH:
        return ()
    number, share = unit.key.split("-")
    hosts = receipts[Unit("crawler", "schedule", number)].outcome_as(Divided).hosts
    return hosts[int(share)] if hosts else ()  # a stored receipt may lack them


def page_shards(receipts: Receipts) -> int:
    return receipts[GATHER].outcome_as(Divided).units if GATHER in receipts else 0


def separated_shards(receipts: Receipts) -> dict[int, Separated]:
    """What the job's own shards hold, by their number in the collection."""
    first = receipts[LIST].outcome_as(Listed).inherited_shards
    if COMPARE in receipts:
        return dict(enumerate(receipts[COMPARE].outcome_as(Compared).shards, first))
    units = enumerate(separate_units(receipts), first)
    return {shard: receipts[unit].outcome_as(Separated) for shard, unit in units}


def separate_units(receipts: Receipts) -> list[Unit]:
    return _per_shard("separate", receipts[LIST].outcome_as(Listed).shards + page_shards(receipts))


def _per_shard(stage: str, shards: int) -> list[Unit]:
    return [Unit("separator", stage, f"{shard:05}") for shard in range(shards)]
