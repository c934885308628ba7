"""The peers' scores, as JSON, on each corpus whose features lie in FOLDER.

usage: clusterers.py FOLDER SEEDS

The peers get every help: missing media are imputed, and their outliers go to the nearest cluster.
"""

import json
import sys
import warnings
from collections import defaultdict
from pathlib import Path

import numpy as np
from evoc import EVoC
from hdbscan import HDBSCAN
from sklearn.cluster import KMeans
from sklearn.impute import KNNImputer
from sklearn.metrics import adjusted_rand_score
from sklearn.neighbors import KNeighborsClassifier
from sklearn.preprocessing import StandardScaler, normalize
from umap import UMAP


def joint_features(stored):
    media = []
    for medium in set(stored) - {"truth"}:
        values = stored[medium]
        present = ~np.isnan(values[:, 0])
        # A medium that few objects have would mostly be imputed, which only harms the peers.
        if present.mean() >= 0.5:
            if medium == "audio":
                values = StandardScaler().fit_transform(values)
            values[present] = normalize(values[present])
            media.append((medium, values))
    joint = np.hstack([values for _, values in sorted(media, key=lambda pair: pair[0])])
    return normalize(KNNImputer().fit_transform(joint)).astype(np.float32)


def without_outliers(labels, points):
    placed = labels >= 0
    if placed.any() and not placed.all():
        nearest = KNeighborsClassifier(1).fit(points[placed], labels[placed])
        labels[~placed] = nearest.predict(points[~placed])
    return labels


def clusterings(points, k, seed):
    # UMAP and HDBSCAN are set as BERTopic sets them.
    reduced = UMAP(15, 5, "cosine", min_dist=0.0, random_state=seed).fit_transform(points)
    yield "k-means, k given", KMeans(k, n_init=10, random_state=seed).fit_predict(points)
    yield "UMAP and k-means, k given", KMeans(k, n_init=10, random_state=seed).fit_predict(reduced)
    dense = HDBSCAN(min_cluster_size=10).fit_predict(reduced)
    yield "UMAP and HDBSCAN (BERTopic), k found", without_outliers(dense, reduced)
    yield "EVoC, k found", without_outliers(EVoC(random_state=seed).fit_predict(points), points)


warnings.simplefilter("ignore")
scores = defaultdict(lambda: defaultdict(list))
for path in Path(sys.argv[1]).glob("*.npz"):
    with np.load(path) as stored:
        points, truth = joint_features(stored), stored["truth"]
    for seed in range(int(sys.argv[2])):
        for method, labels in clusterings(points, len(set(truth)), seed):
            scores[method][path.stem].append(adjusted_rand_score(truth, labels))
print(json.dumps(scores))
