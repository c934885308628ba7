"""Cluster HTML files by trafilatura's text, MiniLM and k-means. Prints each seed's labels as JSON.

usage: main_text.py K SEEDS FILE...
"""

import json
import sys
from pathlib import Path

import trafilatura
from sentence_transformers import SentenceTransformer
from sklearn.cluster import KMeans

k, seeds = map(int, sys.argv[1:3])
texts = [trafilatura.extract(Path(name).read_bytes()) or "" for name in sys.argv[3:]]
model = SentenceTransformer("sentence-transformers/all-MiniLM-L6-v2")
points = model.encode(texts, normalize_embeddings=True)
runs = [KMeans(k, n_init=10, random_state=seed).fit_predict(points) for seed in range(seeds)]
print(json.dumps([labels.tolist() for labels in runs]))
