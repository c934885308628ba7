"""Cluster HTML files by trafilatura's text, MiniLM and k-means.

usage: main_text.py FOLDER TRIALS

TRIALS is a JSON list of `paths`, `k` and `seed`. Prints each trial's labels as JSON.
"""

import json
import sys
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import trafilatura


def main_text(path):
    return trafilatura.extract(path.read_bytes()) or ""


def main():
    trials = json.loads(Path(sys.argv[2]).read_bytes())
    paths = sorted({path for trial in trials for path in trial["paths"]})
    with ProcessPoolExecutor() as pool:
        texts = list(pool.map(main_text, [Path(sys.argv[1], path) for path in paths]))

    # Imported late, so that the pool's processes do not load PyTorch.
    from sentence_transformers import SentenceTransformer
    from sklearn.cluster import KMeans

    model = SentenceTransformer("sentence-transformers/all-MiniLM-L6-v2")
    points = dict(zip(paths, model.encode(texts, normalize_embeddings=True), strict=True))
    labels = [
        KMeans(trial["k"], n_init=10, random_state=trial["seed"])
        .fit_predict([points[path] for path in trial["paths"]])
        .tolist()
        for trial in trials
    ]
    print(json.dumps(labels))


if __name__ == "__main__":
    main()
