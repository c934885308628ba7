"""Cluster the arrays in FOLDER, write labels.npy there, and print the seconds that it took.

usage: scale_run.py mediakin|EVoC FOLDER

Each method first clusters a few rows, so that neither is timed importing or compiling. EVoC's
outliers go to the nearest cluster centre, outside its time.
"""

import json
import sys
import time
from pathlib import Path

import numpy as np

WARM_UP_ROWS = 5000

method, folder = sys.argv[1], Path(sys.argv[2])
media = [np.load(path) for path in sorted(folder.glob("medium-*.npy"))]
if method == "EVoC":
    from evoc import EVoC

    features = np.hstack(media)
    features /= np.sqrt(len(media))
    del media
    model, few = EVoC(), features[:WARM_UP_ROWS]
else:
    from mediakin import ConsensusClustering

    features = media
    model, few = ConsensusClustering(), [values[:WARM_UP_ROWS] for values in media]

model.fit_predict(few)
started = time.perf_counter()
labels = model.fit_predict(features)
print(json.dumps({"seconds": time.perf_counter() - started}))

if (outliers := labels < 0).any():
    centres = np.array([features[labels == c].mean(axis=0) for c in range(labels.max() + 1)])
    centres /= np.linalg.norm(centres, axis=1, keepdims=True)
    labels[outliers] = (features[outliers] @ centres.T).argmax(axis=1)
np.save(folder / "labels.npy", labels)
