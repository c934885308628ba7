"""Adjusted Rand index on labelled corpora, beside the peers on the same features."""

import json
import subprocess
import sys
import tempfile
from collections import defaultdict
from pathlib import Path

import numpy as np
from sklearn.metrics import adjusted_rand_score

import mediakin
from benchmarks.corpora import (
    CHOSEN_ON,
    HARD_TO_COUNT,
    LABELLED,
    SET_ASIDE,
    TEXT_AND_IMAGE,
    argument_parser,
    read_labels,
)

PEERS = Path(__file__).parent / "peers" / "clusterers.py"
MEANS = {
    "The six with text and pictures": TEXT_AND_IMAGE,
    "The five whose k is hard to find": HARD_TO_COUNT,
    "The twelve chosen on": CHOSEN_ON,
    "The six set aside": SET_ASIDE,
}

# By method, then by corpus, a score per seed.
Scores = dict[str, dict[str, list[float]]]


def main() -> None:
    parser = argument_parser(__doc__)
    parser.add_argument("--only", nargs="+", default=list(LABELLED), metavar="CORPUS")
    parser.add_argument("--seeds", type=int, default=3, help="how many, from 0")
    parser.add_argument("--preset", default="default")
    parser.add_argument("--degrade", choices=["missing", "junk"], help="by tools/degrade.py")
    parser.add_argument("--alone", action="store_true", help="also score each medium alone")
    arguments = parser.parse_args()

    scores: Scores = defaultdict(lambda: defaultdict(list))
    with tempfile.TemporaryDirectory() as scratch:
        for name in arguments.only:
            corpus = arguments.corpora / name
            source = degraded(corpus, arguments.degrade, Path(scratch)) or corpus
            for method, score in score_mediakin(source, corpus, Path(scratch), arguments):
                scores[method][name].append(score)
        if arguments.peer_python:
            command = [arguments.peer_python, PEERS, scratch, str(arguments.seeds)]
            printed = subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout
            scores.update(json.loads(printed))
    print_table(scores, arguments.only)


def degraded(corpus: Path, condition: str | None, scratch: Path) -> Path | None:
    if condition is None:
        return None
    manifest = scratch / f"{corpus.name}.jsonl"
    tool = corpus.parents[1] / "tools" / "degrade.py"
    subprocess.run([sys.executable, tool, condition, corpus, manifest], check=True)
    return manifest


def score_mediakin(source, corpus, scratch, arguments):
    """Yield (method, score) for each run, and leave the features in `scratch` for the peers."""
    labels = read_labels(corpus)
    k = len(set(labels.values()))

    def run(**options):
        result = mediakin.run(source, scratch / "result", preset=arguments.preset, **options)
        if len(result.ids) < len(labels):
            print(f"{corpus.name}: {len(labels) - len(result.ids)} objects left out")
        return result, [labels[object_id] for object_id in result.ids]

    for seed in range(arguments.seeds):
        result, truth = run(seed=seed)
        yield "mediakin, k found", adjusted_rand_score(truth, result.labels)
        result, truth = run(seed=seed, k=k)
        yield "mediakin, k given", adjusted_rand_score(truth, result.labels)
        features = {medium: result.features(medium) for medium in result.info.media}
        for medium, values in features.items():
            if arguments.alone and len(features) > 1 and not np.isnan(values).any():
                alone = mediakin.ConsensusClustering(k, random_state=seed).fit_predict([values])
                yield f"mediakin, k given, {medium} alone", adjusted_rand_score(truth, alone)
    np.savez(scratch / f"{corpus.name}.npz", truth=truth, **features)


def print_table(scores: Scores, corpora: list[str]) -> None:
    rows = {name: [name] for name in corpora}
    rows |= {mean: names for mean, names in MEANS.items() if set(names) <= set(corpora)}
    print("| ARI |", " | ".join(scores), "|")
    print("|---" * (len(scores) + 1) + "|")
    for row, names in rows.items():
        cells = [
            f"{np.mean([by_corpus[name] for name in names]):.3f}"
            if all(name in by_corpus for name in names)
            else ""
            for by_corpus in scores.values()
        ]
        print(f"| {row} |", " | ".join(cells), "|")


if __name__ == "__main__":
    main()
