"""Categories by name, examples and corrections on labelled corpora; and their cost at scale."""

import tempfile
import time
from collections import defaultdict
from dataclasses import replace
from functools import cached_property
from pathlib import Path

import numpy as np
from scipy.optimize import linear_sum_assignment
from sklearn.metrics import adjusted_rand_score, f1_score

import mediakin
from benchmarks.corpora import TEXT_AND_IMAGE, argument_parser, read_labels
from mediakin.methods.steering.categories import Guidance, fit_steered
from mediakin.methods.steering.examples import ExampleRows
from mediakin.options import Category
from mediakin.result.placement import read_points
from mediakin_services.combiner.matching import name_matches
from mediakin_services.combiner.stages import model_remoteness

EIGHT = (
    *("flipkart", "openclipart", "tuxpaint", "movies"),
    *("banking77", "stackoverflow", "sib200", "agnews"),
)
PICTURES = ("corel1k", "caltech101")
RECORDINGS = ("kinetics20", "spoken-news")
# Fixed before any constant was chosen. The other corpora were set aside.
TUNED_ON = ("flipkart", "tuxpaint", "banking77", "agnews", "corel1k", "cn-news")
ABSENT = ("volcanoes", "knitting patterns", "medieval poetry", "dentistry", "submarines", "tax law")
PER_CLASS, CORRECTIONS, DRAWS = 5, 30, 3
NONE = ExampleRows(np.empty(0, np.intp), np.empty(0, np.intp))


class Corpus:
    """The combiner's own functions, on the space of one run. A name is a label with spaces."""

    def __init__(self, folder: Path, scratch: Path) -> None:
        self.folder, self.scratch = folder, scratch / folder.name
        self.result = mediakin.run(folder, self.scratch / "plain")
        labels = read_labels(folder)
        classes, self.truth = np.unique([labels[it] for it in self.result.ids], return_inverse=True)
        self.names = [str(name).replace("_", " ") for name in classes]
        self.all = np.arange(len(self.names))
        self.points = read_points(collection := self.result.collection)
        self.remoteness = model_remoteness(collection, self.result.info.options)

    @cached_property
    def matches(self):
        named = [Category(name) for name in (*self.names, *ABSENT)]
        collection, options = self.result.collection, self.result.info.options
        return list(name_matches(collection, options, named, len(named)))

    def steer(self, classes, *, only, examples=NONE, by_name=True):
        """Each object's class, or a negative number for each other cluster."""
        media = [replace(it, scores=it.scores[:, classes]) for it in self.matches if by_name]
        guidance = Guidance(tuple(map(str, classes)), media, examples, only)
        partition = fit_steered(self.points, guidance, None, 0, self.remoteness)
        numbers = [-1 - at if it is None else int(it) for at, it in enumerate(partition.categories)]
        return np.array(numbers)[partition.labels(self.points)]

    @cached_property
    def by_all_names(self):
        return self.steer(self.all, only=True)


def names(corpus):
    first = max(corpus.matches, key=lambda it: np.isfinite(it.scores).sum())  # the text, on a tie
    nearest = np.nan_to_num(first.scores[:, corpus.all]).argmax(axis=1)
    yield "nearest name", np.mean(nearest == corpus.truth)
    yield "names, only categories", np.mean(corpus.by_all_names == corpus.truth)
    yield (
        "names, other clusters allowed",
        np.mean(corpus.steer(corpus.all, only=False) == corpus.truth),
    )
    yield (
        "share of true names left empty",
        1 - len(np.unique(corpus.by_all_names)) / len(corpus.all),
    )
    found = corpus.steer(np.arange(len(corpus.all) + len(ABSENT)), only=False)
    filled = np.unique(found[found >= len(corpus.all)])
    yield "share of six unrelated names left empty", 1 - len(filled) / len(ABSENT)
    yield "share of the objects that they take", np.mean(found >= len(corpus.all))


def half(corpus):
    """Both halves of a random division of the classes."""
    features = [corpus.result.features(medium) for medium in corpus.result.info.media]
    for named in np.array_split(np.random.default_rng(0).permutation(corpus.all), 2):
        found, others = corpus.steer(named, only=False), ~np.isin(corpus.truth, named)
        for row, labels in {"all names": corpus.by_all_names, "half": found}.items():
            yield (
                f"their F1 with {row}",
                f1_score(corpus.truth, labels, labels=named, average="macro"),
            )
        media = [it[others] for it in features if np.isfinite(it[others, 0]).any()]
        alone = mediakin.ConsensusClustering(random_state=0).fit_predict(media)
        yield "the others' ARI alone", adjusted_rand_score(corpus.truth[others], alone)
        for row, labels in {"all names": corpus.by_all_names, "half": found}.items():
            yield (
                f"the others' ARI with {row}",
                adjusted_rand_score(corpus.truth[others], labels[others]),
            )


def examples(corpus):
    for draw in range(DRAWS):
        order = np.random.default_rng(draw).permutation(len(corpus.truth))
        rows = np.concatenate([order[corpus.truth[order] == it][:PER_CLASS] for it in corpus.all])
        given = ExampleRows(rows, corpus.truth[rows])
        for row, by_name, only in [
            ("examples, only categories", False, True),
            ("with names too", True, True),
            ("examples, other clusters allowed", False, False),
        ]:
            found = corpus.steer(corpus.all, only=only, examples=given, by_name=by_name)
            yield row, np.delete(found == corpus.truth, rows).mean()


def corrections(corpus):
    """With k given. Clusters stand for classes one to one, and random errors are moved."""
    base = mediakin.run(corpus.folder, corpus.scratch / "k", k=len(corpus.all))
    table = np.zeros((len(corpus.all),) * 2)
    np.add.at(table, (corpus.truth, base.labels), 1)
    right = linear_sum_assignment(-table)[1][corpus.truth]
    wrong = base.labels != right
    for draw in range(DRAWS):
        result = base.save(corpus.scratch / f"corrected-{draw}")
        rows = np.random.default_rng(draw).permutation(np.flatnonzero(wrong))[:CORRECTIONS]
        for cluster in np.unique(right[rows]):
            result = result.move([base.ids[row] for row in rows[right[rows] == cluster]], cluster)
        before = np.delete(wrong, rows)
        after = np.delete(mediakin.add(result, refit=True).labels != right, rows)
        yield "other errors", before.sum()
        yield "share mended", np.sum(before & ~after) / before.sum()
        yield "the same, less new errors", 1 - after.sum() / before.sum()


def scale(corpora: Path, scratch: Path, count: int) -> None:
    """Titles joined in pairs. The first run takes minutes, unless the features are cached."""
    corpus = Corpus(corpora / "stackoverflow", scratch)
    titles = np.array([it.text for it in corpus.result.collection.objects()])
    groups, rng = [titles[corpus.truth == it] for it in corpus.all], np.random.default_rng(0)
    texts = [" ".join(rng.choice(groups[at % len(groups)], 2)) for at in range(count)]
    result = mediakin.run(texts, scratch / "large", categories=corpus.names[:10])
    started = time.perf_counter()
    result = mediakin.add(result, refit=True, categories=corpus.names[5:])
    print(f"{count:,} objects: {time.perf_counter() - started:.1f} s, {result.info.seconds},")
    print(f"and {result.info.items_encoded + result.info.items_from_cache} items encoded")


PARTS = {
    "names": (names, EIGHT),
    "pictures": (names, PICTURES + RECORDINGS),
    "half": (half, EIGHT),
    "examples": (examples, TEXT_AND_IMAGE),
    "corrections": (corrections, TEXT_AND_IMAGE),
}


def print_table(title, scores, corpora):
    columns = {name: [name] for name in corpora}
    columns["tuned on"] = [name for name in corpora if name in TUNED_ON]
    columns["set aside"] = [name for name in corpora if name not in TUNED_ON]
    columns["mean"] = corpora
    print(f"\n| {title} |", " | ".join(columns), "|\n" + "|---" * (len(columns) + 1) + "|")
    for row, by_corpus in scores.items():
        means = (np.mean([np.mean(by_corpus[it]) for it in own]) for own in columns.values())
        cells = (f"{mean:.{3 * int(mean <= 1)}f}" for mean in means)
        print(f"| {row} |", " | ".join(cells), "|", flush=True)


def main() -> None:
    parser = argument_parser(__doc__)
    parser.add_argument("--parts", nargs="+", choices=[*PARTS, "scale"], default=[*PARTS])
    parser.add_argument("--objects", type=int, default=100_000, help="for the part `scale`")
    arguments, loaded = parser.parse_args(), {}
    with tempfile.TemporaryDirectory() as scratch:
        for part in arguments.parts:
            if part == "scale":
                scale(arguments.corpora, Path(scratch), arguments.objects)
                continue
            (measure, corpora), scores = PARTS[part], defaultdict(lambda: defaultdict(list))
            for name in corpora:
                if name not in loaded:
                    loaded[name] = Corpus(arguments.corpora / name, Path(scratch))
                for row, score in measure(loaded[name]):
                    scores[row][name].append(score)
            print_table(part, scores, corpora)


if __name__ == "__main__":
    main()
