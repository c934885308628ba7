"""Classification on labelled corpora, beside logistic regression on the same features."""

import os
import sys
import tempfile
import time
import tracemalloc
from collections import defaultdict
from functools import cache, cached_property
from pathlib import Path
from types import SimpleNamespace

import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import StratifiedKFold
from threadpoolctl import threadpool_limits

import mediakin
from benchmarks.corpora import TEXT_AND_IMAGE, argument_parser, read_labels
from benchmarks.measure import measure
from mediakin.classification.records import SIZES
from mediakin.numeric.blocks import normalise
from mediakin.options import TrainingOptions
from mediakin.storage.spreadsheet import write_csv
from mediakin_services.classifier import members as pool
from mediakin_services.classifier import predictions
from mediakin_services.classifier.committee import choices, elect
from mediakin_services.classifier.examples import arrange
from mediakin_services.classifier.rules import RULES
from mediakin_services.classifier.views import make_views

MEDIA = ("text", "image")
PER_CLASS = 5
DRAWS = 5
FLIPPED = 0.05
SCALE_OBJECTS, SCALE_CLASSES = 100_000, 100
# The baseline is credited with the better of these on each corpus.
STRENGTHS = (1, 10)


class Corpus:
    def __init__(self, folder: Path, out: Path, preset: str) -> None:
        self.name, self.out = folder.name, out
        result = mediakin.run(folder, out, preset=preset)
        labels = read_labels(folder)
        self.ids = result.ids
        self.labels = np.array([labels[object_id] for object_id in result.ids])
        self.features = {medium: result.features(medium) for medium in MEDIA}

    @cached_property
    def views(self):
        return dict(make_views(self.features, [False] * len(MEDIA), seed=0))

    @cached_property
    def joined(self):
        centred = (values - np.nanmean(values, axis=0) for values in self.features.values())
        return np.hstack([normalise(np.nan_to_num(values)) for values in centred])

    def folds(self):
        return StratifiedKFold(5, shuffle=True, random_state=0).split(self.labels, self.labels)

    def few(self):
        for draw in range(DRAWS):
            order = np.random.default_rng(draw).permutation(len(self.labels))
            own = [order[self.labels[order] == name][:PER_CLASS] for name in np.unique(self.labels)]
            yield np.concatenate(own), np.setdiff1d(order, np.concatenate(own))

    def baseline(self, train, test, strength):
        model = LogisticRegression(C=strength, max_iter=1000)
        return model.fit(self.joined[train], self.labels[train]).score(
            self.joined[test], self.labels[test]
        )


class Training:
    """The classifier's stages in one process. The labels of `test` are used only to score."""

    def __init__(self, corpus, train, test, labels=None, members=None):
        self.corpus, self.test = corpus, test
        given = corpus.labels[train] if labels is None else labels
        self.examples = arrange(train, given.tolist(), seed=0)
        self.members = members or pool.member_names("blend", MEDIA)
        self.held_out, self.predicted = {}, {}
        for member in self.members:
            view = corpus.views[pool.view_of(member)]
            self.held_out[member] = pool.held_out_scores(member, view, self.examples, 0)
            self.predicted[member] = pool.member_scores(member, view, self.examples, test, 0)

    def committee(self, members=None, **settings):
        return elect(
            members or self.members, self.held_out.get, self.examples, TrainingOptions(**settings)
        )

    def right(self, scores):
        names = np.array([*self.examples.classes, ""])  # an abstention takes the last
        return names[choices(scores)] == self.corpus.labels[self.test]

    def accuracy(self, members=None, **settings):
        return self.right(self.committee(members, **settings).shares(self.predicted.get)).mean()


def against_baseline(corpus, splits):
    splits = list(splits)
    for train, test in splits:
        training = Training(corpus, train, test)
        committee = training.committee()
        shares = committee.shares(training.predicted.get)
        held_out = committee.held_out_shares(training.held_out.get, training.examples)
        right, truth = training.right(shares), corpus.labels[test]
        yield "mediakin", right.mean()
        yield (
            "its mean over the classes",
            np.mean([right[truth == name].mean() for name in set(truth)]),
        )
        yield (
            "the accuracy that it reported",
            predictions.held_out_accuracy(held_out, training.examples),
        )
        yield "its mean confidence", shares.max(axis=1).mean()
    baselines = [[corpus.baseline(*split, strength) for split in splits] for strength in STRENGTHS]
    yield "logistic regression", np.mean(baselines, axis=1).max()


def five_fold(corpus):
    return against_baseline(corpus, corpus.folds())


def few_labels(corpus):
    return against_baseline(corpus, corpus.few())


def advice(corpus):
    """Labelling the suggested objects against as many at random; finding flipped labels."""
    rng = np.random.default_rng(0)
    for train, test in corpus.few():
        training = Training(corpus, train, test)
        shares = training.committee().shares(training.predicted.get)
        suggested = predictions.worth_labelling(shares, test, corpus.views["shared"])
        chance = rng.choice(test, len(suggested), replace=False)
        rest = np.setdiff1d(test, [*suggested, *chance])
        for name, more in {"suggested": suggested, "random": chance}.items():
            grown = Training(corpus, np.concatenate([train, more]), rest)
            yield f"accuracy after {len(more)} {name} labels", grown.accuracy()

    rows, labels = np.arange(len(corpus.labels)), corpus.labels.copy()
    flipped = rng.choice(rows, int(FLIPPED * len(rows)), replace=False)
    labels[flipped] = [rng.choice(np.setdiff1d(corpus.labels, [old])) for old in labels[flipped]]
    training = Training(corpus, rows, rows[:0], labels=labels)
    held_out = training.committee().held_out_shares(training.held_out.get, training.examples)
    first = training.examples.rows[predictions.doubtful(held_out, training.examples)[:20]]
    yield "flipped, of the first 20 suspects", np.isin(first, flipped).mean()


def paper(corpus):
    """Fusion is given the pool's kinds on the joined features, and its best is chosen likewise."""
    voters = pool.member_names("r0", MEDIA)
    _, corpus.views["fused"] = next(make_views({"fused": corpus.joined}, [False], seed=0))
    fused = pool.member_names("r0", ["fused"])
    rules, alone = defaultdict(lambda: defaultdict(list)), defaultdict(lambda: defaultdict(list))
    for train, test in corpus.folds():
        training = Training(corpus, train, test, members=[*voters, *fused])
        for rule in RULES:
            for size in SIZES[::2]:
                rules[rule][size].append(training.accuracy(voters, method=rule, size=size))
        for view in (*MEDIA, "fused"):
            own = pool.member_names("r0", [view])
            best = own[training.committee(own, method="r0", size=3).accuracies.argmax()]
            alone["best member"][view].append(training.right(training.predicted[best]).mean())
            for member in own:
                alone["mean member"][view].append(training.right(training.predicted[member]).mean())
    print_table("members", rules, mean=False)
    print_table("alone", alone, mean=False)


def cost(corpus):
    """The whole command, with four fifths of the objects labelled."""
    train, _ = next(corpus.folds())
    labels = corpus.out.with_suffix(".csv")
    with labels.open("wb") as file:
        write_csv(file, ["id", "label"], ((corpus.ids[row], corpus.labels[row]) for row in train))
    command = [sys.executable, "-m", "mediakin_services.cli", "classify", corpus.out]
    before = sum(os.times()[2:4])
    usage = measure([*command, "--labels", labels])
    print(
        f"{corpus.name}: {usage.seconds:.1f} s, {sum(os.times()[2:4]) - before:.1f} CPU s, "
        f"{usage.peak_megabytes:.0f} MB\n"
    )


def scale():
    """Made-up features, half of them labelled. All members run in this one process."""
    rng = np.random.default_rng(0)
    truth = rng.integers(SCALE_CLASSES, size=SCALE_OBJECTS)
    features = {
        medium: rng.standard_normal((SCALE_CLASSES, 384), np.float32)[truth]
        + 5 * rng.standard_normal((SCALE_OBJECTS, 384), np.float32)
        for medium in MEDIA
    }
    tracemalloc.start()
    started = time.process_time()
    views = dict(make_views(features, [False] * len(MEDIA), seed=0))
    corpus = SimpleNamespace(views=views, labels=truth.astype(str))
    accuracy = Training(corpus, *np.array_split(np.arange(SCALE_OBJECTS), 2)).accuracy()
    print(
        f"{SCALE_OBJECTS:,} objects in {SCALE_CLASSES} classes: accuracy {accuracy:.3f}, "
        f"{time.process_time() - started:.0f} CPU s, "
        f"{tracemalloc.get_traced_memory()[1] / 2**20:.0f} MB beside the features\n"
    )
    tracemalloc.stop()


ON_EACH = {"folds": five_fold, "few": few_labels, "advice": advice}
ON_LABELME = {"paper": paper, "cost": cost}


def print_table(title, table, mean=True):
    columns = [*next(iter(table.values())), *["mean"] * mean]
    print(f"| {title} |", " | ".join(map(str, columns)), "|")
    print("|---" * (len(columns) + 1) + "|")
    for name, row in table.items():
        cells = [np.mean(values) for values in row.values()]
        print(f"| {name} |", *(f"{cell:.3f} |" for cell in cells + [np.mean(cells)] * mean))
    print(flush=True)


def main() -> None:
    parser = argument_parser(__doc__)
    parts = [*ON_EACH, *ON_LABELME, "scale"]
    parser.add_argument("--parts", nargs="+", choices=parts, default=parts)
    parser.add_argument("--only", nargs="+", default=TEXT_AND_IMAGE, metavar="CORPUS")
    parser.add_argument("--preset", default="default")
    arguments = parser.parse_args()

    with tempfile.TemporaryDirectory() as scratch, threadpool_limits(1):

        @cache
        def corpus(name):
            return Corpus(arguments.corpora / name, Path(scratch, name), arguments.preset)

        for part in arguments.parts:
            if part in ON_EACH:
                table = defaultdict(lambda: defaultdict(list))
                for name in arguments.only:
                    for row, value in ON_EACH[part](corpus(name)):
                        table[row][name].append(value)
                print_table(part, table)
            elif part in ON_LABELME:
                ON_LABELME[part](corpus("labelme8"))
            else:
                scale()


if __name__ == "__main__":
    main()
