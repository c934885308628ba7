"""What flipkart's columns say about its clusters, and how often chance seems to say something."""

import csv
import tempfile
import time
from pathlib import Path

import numpy as np

import mediakin
from benchmarks.corpora import argument_parser, read_labels, read_rows
from mediakin.api.result import Result
from mediakin.explanation.crosstab import crosstab
from mediakin.explanation.explaining import explain_clusters
from mediakin.explanation.observations import FALSE_ALARMS, Observations, copy_groups
from mediakin.result.model import Model
from mediakin.result.records import Cluster
from mediakin.tables.column import coded, make_column

SHUFFLES = 300
PLANTED, TRIALS = 30, 10
LARGE, LARGE_CLUSTERS = 100_000, 100


def write_listings(corpus: Path, manifest: Path) -> Path:
    departments = read_labels(corpus)
    with (corpus / "metadata.csv").open(encoding="utf-8", newline="") as file:
        cells = {row["id"]: row for row in csv.DictReader(file)}
    rows = [
        cells[it["id"]]
        | {"text": it["text"], "image": it["images"][0]}
        | {"department": departments[it["id"]]}
        for it in read_rows(corpus)
    ]
    with manifest.open("w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, list(rows[0]))
        writer.writeheader()
        writer.writerows(rows)
    return manifest


def false_alarms(result: Result, rng: np.random.Generator) -> bool:
    observed, count = Observations.of(result), len(result.ids)
    groups = copy_groups(Model(result.collection).findings())
    passed = True
    for title, shared in (("by object", np.arange(count)), ("by group of copies", groups)):
        alarms = 0
        for _ in range(SHUFFLES):
            columns = {
                name: column.take(rng.permutation(count)[shared])
                for name, column in result.columns.items()
            }
            explained = explain_clusters(result.clusters, observed, columns).clusters
            alarms += any(it.traits or it.trends for it in explained)
        print(f"All columns shuffled {title}: {alarms} of {SHUFFLES} shuffles explain anything")
        passed &= alarms <= 2 * FALSE_ALARMS * SHUFFLES
    return passed


def misfiled(result: Result, rng: np.random.Generator) -> None:
    true = result.columns["department"]
    before = {it.id for it in crosstab(result, true, len(result.ids)).misfiled}
    found = others = 0
    for _ in range(TRIALS):
        rows, codes = rng.choice(len(result.ids), PLANTED, replace=False), true.codes.copy()
        codes[rows] = (codes[rows] + rng.integers(1, len(true.texts), PLANTED)) % len(true.texts)
        column = make_column("department", "string", codes, true.texts)
        listed = {it.id for it in crosstab(result, column, len(result.ids)).misfiled}
        planted = {result.ids[row] for row in rows}
        found, others = found + len(listed & planted), others + len(listed - planted - before)
    shuffled = crosstab(result, true.take(rng.permutation(len(result.ids))), 0).misfiled_total
    print(
        f"Misfiled: {len(before)} as the shop has them, {shuffled} when shuffled. Of {PLANTED} "
        f"planted, {found / TRIALS:.1f} are found, with {others / TRIALS:.1f} further ones"
    )


def speed(result: Result, rng: np.random.Generator) -> None:
    """Each large cluster draws its objects' cells from one real cluster."""
    labels = rng.integers(LARGE_CLUSTERS, size=LARGE)
    members = [np.flatnonzero(result.labels == it.id) for it in result.clusters]
    rows = np.array([rng.choice(members[label % len(members)]) for label in labels])
    columns = {name: column.take(rows) for name, column in result.columns.items()}
    columns["code"] = make_column("code", "string", *coded(map("A{}".format, range(LARGE))))
    clusters = [Cluster(at, "", size, ()) for at, size in enumerate(np.bincount(labels).tolist())]
    started = time.process_time()
    explain_clusters(clusters, Observations(labels, LARGE_CLUSTERS, np.arange(LARGE)), columns)
    print(
        f"{LARGE:,} objects, {LARGE_CLUSTERS} clusters and {len(columns)} columns: "
        f"{time.process_time() - started:.1f} CPU s"
    )


def main() -> None:
    corpus, rng = (
        argument_parser(__doc__).parse_args().corpora / "flipkart",
        np.random.default_rng(0),
    )
    with tempfile.TemporaryDirectory() as scratch:
        result = mediakin.run(write_listings(corpus, Path(scratch, "a.csv")), Path(scratch, "out"))
        for cluster in result.explain(["brand", "retail_price", "discounted_price"]).clusters:
            print(cluster.name, *cluster.traits, sep="\n    ")
        passed = false_alarms(result, rng)
        misfiled(result, rng)
        speed(result, rng)
    if not passed:
        raise SystemExit("Missed: false alarms")


if __name__ == "__main__":
    main()
