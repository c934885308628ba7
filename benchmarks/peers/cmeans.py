"""scikit-fuzzy's seconds per iteration, by the clock and of CPU.

usage: cmeans.py POINTS.npy K
"""

import sys
import time

import numpy as np
from skfuzzy.cluster import cmeans

points, k = np.load(sys.argv[1]), int(sys.argv[2])


def seconds(iterations):
    started = time.perf_counter(), time.process_time()
    cmeans(points.T, k, m=1.1, error=0, maxiter=iterations, seed=0)
    return np.subtract((time.perf_counter(), time.process_time()), started)


seconds(1)  # to warm up
print(*(seconds(6) - seconds(1)) / 5)
