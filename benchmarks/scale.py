"""ConsensusClustering beside EVoC on synthetic features, k not given. Run it on an idle machine.

GENERATOR is a Python file whose `synthetic_features(n, k)` returns (list of arrays, labels).
"""

import argparse
import json
import runpy
import sys
import tempfile
from pathlib import Path

import numpy as np
from sklearn.metrics import adjusted_rand_score
from sklearn.metrics.cluster import contingency_matrix

from benchmarks.measure import measure

RUNNER = Path(__file__).parent / "peers" / "scale_run.py"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("generator", type=Path)
    parser.add_argument("--peer-python", type=Path, help="an interpreter that has evoc")
    parser.add_argument("--objects", type=int, nargs="+", default=[100_000, 1_000_000])
    parser.add_argument("--clusters", type=int, nargs="+", default=[50, 130])
    arguments = parser.parse_args()
    generate = runpy.run_path(str(arguments.generator))["synthetic_features"]
    pythons = {"mediakin": sys.executable, "EVoC": arguments.peer_python}

    print("| Objects | True k | Method | Seconds | Ratio | Peak / input | k | ARI | Recovered |")
    print("|---" * 9 + "|")
    for count in arguments.objects:
        for k in arguments.clusters:
            with tempfile.TemporaryDirectory() as scratch:
                truth, megabytes = store(*generate(count, k), Path(scratch))
                ours = None
                for method, python in pythons.items():
                    if python is None:
                        continue
                    usage = measure([python, RUNNER, method, scratch])
                    seconds = json.loads(usage.output)["seconds"]
                    ours = ours or seconds
                    labels = np.load(Path(scratch, "labels.npy"))
                    print(
                        f"| {count:,} | {k} | {method} | {seconds:.1f} | {seconds / ours:.1f} "
                        f"| {usage.peak_megabytes / megabytes:.2f} | {labels.max() + 1} "
                        f"| {adjusted_rand_score(truth, labels):.3f} "
                        f"| {recovered(truth, labels)} |",
                        flush=True,
                    )


def store(media: list[np.ndarray], truth: np.ndarray, folder: Path) -> tuple[np.ndarray, float]:
    """Each method loads the arrays in a process of its own, so its peak is not the generator's."""
    for number, features in enumerate(media):
        np.save(folder / f"medium-{number}.npy", features)
    return truth, sum(features.nbytes for features in media) / 2**20


def recovered(truth: np.ndarray, labels: np.ndarray) -> int:
    """How many true clusters share more than half of their objects, both ways, with a found one."""
    table = contingency_matrix(truth, labels)
    matches = (2 * table > table.sum(axis=0)) & (2 * table > table.sum(axis=1, keepdims=True))
    return int(matches.sum())


if __name__ == "__main__":
    main()
