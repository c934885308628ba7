"""Search by words: planted sentences, codes, speech, and what it costs."""

import re
import shutil
import statistics
import tempfile
import textwrap
import time
from collections.abc import Iterable
from pathlib import Path

import numpy as np

import mediakin
from benchmarks.corpora import argument_parser, read_labels
from benchmarks.search_queries import Results, average_precision, class_name, texts_of
from mediakin.api.result import Result
from mediakin.collection import SHARD_OBJECTS, Collection, Survey
from mediakin.objects import MediaObject
from mediakin.search.exact import find_exact
from mediakin.search.word_index import WordIndex, word_store
from mediakin.sources.texts import text_item
from mediakin.storage.store import Store
from mediakin_services.indexer.words import write_words
from tests.support.collections import write_manifest
from tests.support.documents import text_pdf
from tests.support.results import stored_shard

DOCUMENTS, PAGES, LINES = 20, 200, 36
PLANTED = 10  # in each document
CODES = 200
LARGE = 1_000_000
TEXT_QUERIES = 100
TEXT_CORPORA = ("flipkart", "agnews", "stackoverflow", "banking77")


def share_first(result: Result, wanted: Iterable[tuple[str, str]], title: str) -> float:
    """Each is a query, and the id that it should find."""
    firsts, seconds = [], []
    for query, object_id in wanted:
        started = time.process_time()
        firsts.append(result.search(query)[0].id == object_id)
        seconds.append(time.process_time() - started)
    print(
        f"{title:<34} {sum(firsts)} of {len(firsts)} first, "
        f"median {statistics.median(seconds) * 1000:.0f} ms of CPU"
    )
    return float(np.mean(firsts))


def mistyped(text: str, rng: np.random.Generator) -> str:
    """With a letter left out of one word in five."""
    words = text.split()
    return " ".join(it[:1] + it[2:] if rng.random() < 0.2 and it[2:] else it for it in words)


def planted(results: Results) -> bool:
    """The PDFs hold Reuters' stories, and each planted sentence is from another one of them."""
    rng = np.random.default_rng(0)
    stories = [" ".join(it.split()) for it in texts_of(results.corpora / "reuters8").values()]
    filler, others = stories[1000:], stories[:1000]
    used = " ".join(filler).casefold()
    sentences = (it for story in others for it in re.split(r"(?<=\.) ", story)[1:2])
    unique = (it for it in dict.fromkeys(sentences) if len(it) > 40 and it.casefold() not in used)
    (folder := results.work / "documents").mkdir(exist_ok=True)
    places = {}
    for document in range(DOCUMENTS):
        text = " ".join(filler[at] for at in rng.permutation(len(filler))[:1500])
        lines = textwrap.wrap(text, 80, break_on_hyphens=False)[: PAGES * LINES]
        pages = [lines[at : at + LINES] for at in range(0, len(lines), LINES)]
        for page in rng.choice(PAGES, PLANTED, replace=False).tolist():
            places[sentence := next(unique)] = f"{document:02}", page + 1
            at = rng.integers(LINES + 1)
            pages[page][at:at] = textwrap.wrap(sentence, 80, break_on_hyphens=False)
        (folder / f"{document:02}.pdf").write_bytes(text_pdf(["\n".join(it) for it in pages]))
    result = results.of(folder)
    wanted = [(sentence, document) for sentence, (document, _) in places.items()]
    share = share_first(result, wanted, "as planted")
    share_first(result, [(mistyped(it, rng), id_) for it, id_ in wanted], "mistyped")
    right = sum(result.search(it, n=1)[0].page == page for it, (_, page) in places.items())
    print(f"{right} with the right page")
    return share == 1


def codes(results: Results) -> bool:
    """flipkart's listings, each with a made-up code in a column; and its titles' own codes."""
    rng, texts = np.random.default_rng(0), texts_of(results.corpora / "flipkart")
    numbers = rng.choice(9000, len(texts), replace=False) + 1000
    made = {name: f"AB-{n}/{'XYZ'[n % 3]}" for name, n in zip(texts, numbers.tolist(), strict=True)}
    rows = [{"id": name, "text": text, "model": made[name]} for name, text in texts.items()]
    result = results.of(write_manifest(results.work / "listings.jsonl", rows))
    own = [
        (word, name)
        for name, text in texts.items()
        for word in text.partition("\n")[0].split()
        if re.fullmatch(r"(?=.*\d)(?=.*[A-Z])[A-Z\d/-]{6,}", word)
        if sum(word.lower() in other.lower() for other in texts.values()) == 1
    ][:CODES]
    column = [(code, name) for name, code in made.items()][:CODES]
    shares = [
        share_first(result, own, "in the text"),
        share_first(result, column, "in a column"),
        share_first(result, [(re.sub(r"\W", "", it).lower(), n) for it, n in column], "as ab1234x"),
        share_first(result, [(f"price of {it}", n) for it, n in own], "after `price of`"),
    ]
    return min(shares[:2]) == 1


def by_class_names(result: Result, labels: dict[str, str]) -> float:
    rankings = {
        label: result.search(class_name(label), n=len(result.ids)) for label in set(labels.values())
    }
    return np.mean(
        [average_precision([labels[h.id] == it for h in hits]) for it, hits in rankings.items()]
    )


def by_texts(result: Result, labels: dict[str, str]) -> float:
    """The share of the ten next hits that have the class of a text, by its first line."""
    shares = []
    for member in result.collection.objects(result.slots[:TEXT_QUERIES].tolist()):
        hits = [it for it in result.search(member.text.split("\n")[0], n=11) if it.id != member.id]
        shares.append(np.mean([labels[hit.id] == labels[member.id] for hit in hits[:10]]))
    return np.mean(shares)


def meaning(results: Results) -> bool:
    """What exact matches do to a search for a class of texts."""
    gains = []
    for name in TEXT_CORPORA:
        result, labels = results.texts(name), read_labels(results.corpora / name)
        with tempfile.TemporaryDirectory() as folder:
            bare = mediakin.load(shutil.copytree(result.store.folder, Path(folder, "bare")))
            word_store(bare.collection).clear()
            for title, measure in (("class names", by_class_names), ("texts", by_texts)):
                alone, both = (measure(it, labels) for it in (bare, result))
                print(f"{name}, by {title}: {alone:.3f} by meaning, {both:.3f} with exact words")
                gains.append(both - alone)
    return min(gains) > -0.01


def speech(results: Results) -> bool:
    result, labels = results.corpus("barista"), read_labels(results.corpora / "barista")
    lattes = list(labels.values()).count("latte")
    shares = []
    for only in (None, "audio"):
        hits = result.search("latte", only=only, n=lattes)
        shares.append(np.mean([labels[hit.id] == "latte" for hit in hits]))
        print(f"--only {only}: {shares[-1]:.2f} of the first {lattes} for `latte` are lattes")
    print(f"all drinks: mAP {by_class_names(result, labels):.3f}")
    return min(shares) >= 0.75


def scale(results: Results) -> bool:
    """The index of words alone. `benchmarks.search` times the vectors."""
    rng = np.random.default_rng(0)
    stories = [it.split() for it in texts_of(results.corpora / "agnews").values()]
    ends = rng.integers(len(stories), size=(LARGE, 2))

    def text(number: int) -> str:
        first, second = (stories[at] for at in ends[number])
        return " ".join([*first[:20], f"AB-{number}/X", *second[-20:]])

    collection = Collection(Store(results.work / "large"))
    if not word_store(collection).keys():
        shards = [
            stored_shard(
                collection,
                shard,
                [MediaObject(str(n), "", (text_item(text(n), ""),)) for n in numbers],
            )
            for shard, numbers in enumerate(
                np.array_split(range(LARGE), LARGE // SHARD_OBJECTS + 1)
            )
        ]
        collection.write_survey(Survey(tuple(shards), "en", {}))
        started = time.process_time()
        write_words(collection, np.arange(LARGE))
        print(f"{LARGE:,} texts indexed in {time.process_time() - started:.0f} CPU s")
    index, numbers = WordIndex(collection), rng.integers(LARGE, size=100).tolist()
    slowest = 0
    for title, queries in {
        "a code": [f"AB-{number}/X" for number in numbers],
        "one word": [text(number).split()[5] for number in numbers],
        "three words": [" ".join(text(number).split()[5:8]) for number in numbers],
        "twelve words": [" ".join(text(number).split()[5:17]) for number in numbers],
    }.items():
        times = []
        for query in queries:
            started = time.process_time()
            with index.opened(None) as words:
                find_exact(words, query)
            times.append((time.process_time() - started) * 1000)
        median, p95 = np.percentile(times, [50, 95])
        print(f"{title:<14} median {median:.0f} ms of CPU, p95 {p95:.0f} ms")
        slowest = max(slowest, p95)
    return slowest < 100


def main() -> None:
    parts = {it.__name__: it for it in (planted, codes, meaning, speech, scale)}
    parser = argument_parser(__doc__)
    parser.add_argument("--parts", nargs="+", choices=parts, default=list(parts))
    parser.add_argument("--work", type=Path, help="a folder that keeps the results between calls")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        results = Results(arguments.corpora, arguments.work or Path(scratch))
        missed = []
        for name in arguments.parts:
            print(f"\n{name}", flush=True)
            if not parts[name](results):
                missed.append(name)
    if missed:
        raise SystemExit(f"Missed: {', '.join(missed)}")


if __name__ == "__main__":
    main()
