"""Whether confidence tells right from wrong, and whether disagreement finds swapped photos."""

import json
import random
import tempfile
from pathlib import Path

import numpy as np
from sklearn.metrics import roc_auc_score
from sklearn.metrics.cluster import contingency_matrix

import mediakin
from benchmarks.corpora import TEXT_AND_IMAGE, argument_parser, read_labels, read_rows

SWAPPED_SHARE = 0.05


def main() -> None:
    corpora = argument_parser(__doc__).parse_args().corpora.resolve()
    print("| Error rate | Confident half | Other half | Ratio |\n|---|---|---|---|")
    with tempfile.TemporaryDirectory() as scratch:
        for name in TEXT_AND_IMAGE:
            sure, unsure = error_rates(corpora / name, Path(scratch))
            print(f"| {name} | {sure:.3f} | {unsure:.3f} | {sure / unsure:.2f} |")
        print(f"\nAUC for swapped photos: {swap_auc(corpora / 'flipkart', Path(scratch)):.3f}")


def error_rates(corpus: Path, scratch: Path) -> tuple[float, float]:
    """An object is wrong if its label is not the commonest in its cluster."""
    labels = read_labels(corpus)
    result = mediakin.run(corpus, scratch / "result", preset="fast", k=len(set(labels.values())))
    truth = np.unique([labels[object_id] for object_id in result.ids], return_inverse=True)[1]
    wrong = contingency_matrix(truth, result.labels).argmax(axis=0)[result.labels] != truth
    sure, unsure = np.array_split(wrong[np.argsort(-result.memberships.max(axis=1))], 2)
    return sure.mean(), unsure.mean()


def swap_auc(corpus: Path, scratch: Path) -> float:
    labels, rng = read_labels(corpus), random.Random(0)
    rows = read_rows(corpus)
    swapped: set[str] = set()
    while len(swapped) < SWAPPED_SHARE * len(rows):
        one, other = rng.sample([row for row in rows if row["id"] not in swapped], 2)
        if labels[one["id"]] != labels[other["id"]]:
            one["images"], other["images"] = other["images"], one["images"]
            swapped |= {one["id"], other["id"]}
    manifest = scratch / "swapped.jsonl"
    manifest.write_text("\n".join(map(json.dumps, rows)), encoding="utf-8")
    found = mediakin.run(manifest, scratch / "result", preset="fast").assignments
    return roc_auc_score(
        [row.id in swapped for row in found], [row.disagreement or 0 for row in found]
    )


if __name__ == "__main__":
    main()
