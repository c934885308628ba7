"""Cluster HTML files by trafilatura's text, MiniLM and k-means.

usage: main_text.py FOLDER TRIALS

TRIALS is a JSON list of `paths`, `k` and `seed`. Prints each trial's labels as JSON.
"""

import json
import sys
from pathlib import Path

import trafilatura
from sentence_transformers import SentenceTransformer
from sklearn.cluster import KMeans

trials = json.loads(Path(sys.argv[2]).read_bytes())
paths = sorted({path for trial in trials for path in trial["paths"]})
texts = [trafilatura.extract(Path(sys.argv[1], path).read_bytes()) or "" for path in paths]
model = SentenceTransformer("sentence-transformers/all-MiniLM-L6-v2")
points = dict(zip(paths, model.encode(texts, normalize_embeddings=True), strict=True))
labels = [
    KMeans(trial["k"], n_init=10, random_state=trial["seed"])
    .fit_predict([points[path] for path in trial["paths"]])
    .tolist()
    for trial in trials
]
print(json.dumps(labels))
