"""With k given, the share of clusters whose name says what they hold.

A name is right if MiniLM puts it nearer to the name of its cluster's majority class than to that
of any other class.
"""

import tempfile
from collections import Counter

import numpy as np

import mediakin
from benchmarks.corpora import argument_parser, read_labels
from mediakin.encoders.catalogue import load


def main() -> None:
    parser = argument_parser(__doc__)
    parser.add_argument("--only", nargs="+", default=["corel1k", "caltech101"], metavar="CORPUS")
    parser.add_argument("--seeds", type=int, default=1, help="how many, from 0")
    parser.add_argument("--preset", default="default")
    parser.add_argument("--show", action="store_true", help="print the names of every level")
    arguments = parser.parse_args()

    rows = []
    for corpus in (arguments.corpora / name for name in arguments.only):
        labels, judged = read_labels(corpus), []
        for seed in range(arguments.seeds):
            with tempfile.TemporaryDirectory() as out:
                k = len(set(labels.values()))
                result = mediakin.run(corpus, out, k=k, seed=seed, preset=arguments.preset)
                judged += judge([(row.name, labels[row.id]) for row in result.assignments])
                for level in result.hierarchy if arguments.show else ():
                    print(f"{corpus.name}:", " | ".join(cluster.name for cluster in level))
        rows.append(f"| {corpus.name} | {k} | {np.mean(judged):.0%} |")
    print("| Corpus | Clusters | Named rightly |", "|---|---|---|", *rows, sep="\n")


def judge(objects: list[tuple[str, str]]) -> list[bool]:
    """For each cluster, from each object's cluster name and class."""
    embed = load("minilm").embed
    classes = sorted({label for _, label in objects})
    vectors = np.array([embed(label.replace("_", " ")) for label in classes])
    majority: dict[str, str] = {}
    for (name, label), _ in Counter(objects).most_common():
        majority.setdefault(name, label)
    return [classes[(vectors @ embed(name)).argmax()] == label for name, label in majority.items()]


if __name__ == "__main__":
    main()
