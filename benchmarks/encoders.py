"""What each text and image encoder costs an item, and how well k-means clusters its features."""

import io
import time
from pathlib import Path

import numpy as np
from sklearn.cluster import KMeans
from sklearn.metrics import adjusted_rand_score
from sklearn.preprocessing import normalize
from threadpoolctl import threadpool_limits

from benchmarks.corpora import TEXT_AND_IMAGE, argument_parser, read_labels, read_rows
from mediakin.encoders import catalogue


def labelled_items(corpus: Path, medium: str) -> list[tuple[bytes, str]]:
    labels = read_labels(corpus)
    rows = read_rows(corpus)
    if medium == "text":
        texts = {row["id"]: row.get("text", "").strip() for row in rows}
        return [(texts[key].encode(), label) for key, label in labels.items() if texts[key]]
    pictures = {row["id"]: Path(row["images"][0]) for row in rows}
    return [(pictures[key].read_bytes(), label) for key, label in labels.items()]


def cost_and_quality(name: str, corpus: Path) -> tuple[float, float]:
    """CPU milliseconds an item, with decoding, and the adjusted Rand index over five seeds."""
    contents, labels = zip(*labelled_items(corpus, catalogue.describe(name).medium), strict=True)
    encoder = catalogue.load(name)
    started = time.process_time()
    items = [encoder.encode(io.BytesIO(content)) for content in contents]
    milliseconds = 1000 * (time.process_time() - started) / len(items)
    features = np.array([np.average(i.vectors, 0, np.ptp(i.spans, axis=1).clip(1)) for i in items])
    features = normalize(features - features.mean(axis=0))
    runs = (KMeans(len(set(labels)), n_init=3, random_state=seed) for seed in range(5))
    scores = [adjusted_rand_score(labels, run.fit_predict(features)) for run in runs]
    return milliseconds, float(np.mean(scores))


def main() -> None:
    parser = argument_parser(__doc__)
    parser.add_argument("--encoders", nargs="+", default=["minilm", "siglip-160"])
    parser.add_argument("--only", nargs="+", default=TEXT_AND_IMAGE, metavar="CORPUS")
    arguments = parser.parse_args()
    print("| Encoder | Corpus | ms an item | ARI |\n|---|---|---|---|")
    with threadpool_limits(1):
        for name in arguments.encoders:
            for corpus in arguments.only:
                milliseconds, quality = cost_and_quality(name, arguments.corpora / corpus)
                print(f"| {name} | {corpus} | {milliseconds:.1f} | {quality:.2f} |", flush=True)


if __name__ == "__main__":
    main()
