"""The papers' experiments, rebuilt on the nearest real data, beside the default method."""

import os
import sys
import tempfile
import time
from collections import defaultdict
from dataclasses import replace
from pathlib import Path
from urllib.parse import unquote

import numpy as np
from sklearn.metrics import adjusted_rand_score

import mediakin
from benchmarks.corpora import argument_parser, read_labels, read_sections
from benchmarks.measure import measure
from benchmarks.nginx import serving
from mediakin.encoders.catalogue import describe
from mediakin.methods.catalogue import load_method
from mediakin.methods.cmeans import step
from mediakin.methods.papers.similarity import FuzzyGrade
from mediakin.methods.papers.star_partition import fit_stars
from mediakin.methods.papers.star_rules import best_star, cliques, full_stars, stars
from mediakin.numeric.metrics import crisp, hubert_gamma, topic_scores
from mediakin.options import Options
from mediakin.result.model import channels
from mediakin.tables.labels import read_label_sets

SITE = "gimp-help-en"
SIZES = (30, 50, 90, 480)
DRAWS = 3
THRESHOLDS = (0, 0.05, 0.1, 0.15, 0.2, 0.5, 1)
RULES = {"stars": stars, "cliques": cliques, "best-star": best_star, "full-stars": full_stars}


class Encoded:
    """A collection under one preset. Samples of it share the vocabularies fitted on the whole."""

    def __init__(self, source, scratch, preset, **options):
        self.result = mediakin.run(source, tempfile.mkdtemp(dir=scratch), preset=preset, **options)
        self.rows = {object_id: row for row, object_id in enumerate(self.result.ids)}

    def medium(self, medium, ids, *blocks):
        """With `blocks`, only those kinds of feature."""
        collection = self.result.collection
        slots = self.result.slots[[self.rows[object_id] for object_id in ids]]
        (channel,) = channels(collection, (medium,), np.sort(slots), Options())
        features = channel.features[slots.argsort().argsort()]
        if blocks:
            features = features[:, describe(collection.survey.encoders[medium]).columns(*blocks)]
        return replace(channel, features=features)


def clustered(method, media, voters=(), **options):
    _, partition, points = load_method(method).fit(media, Options(**options), voters)
    return partition.memberships(points).argmax(axis=1)


def draw(labels, count, seed):
    """Ids, as evenly over the labels as their numbers allow."""
    turns, seen = {}, defaultdict(int)
    for object_id in np.random.default_rng(seed).permutation(sorted(labels)).tolist():
        turns[object_id] = seen[labels[object_id]] = seen[labels[object_id]] + 1
    return sorted(turns, key=turns.get)[:count]


def print_table(title, rows):
    """`rows` gives, for each heading, the values to average under each column."""
    columns = list(next(iter(rows.values())))
    print(f"\n| {title} |", " | ".join(columns), "|")
    print("|---" * (len(columns) + 1) + "|")
    for heading, cells in rows.items():
        means = (f"{np.mean(cells[name]):.{0 if name == 'Clusters' else 2}f}" for name in columns)
        print(f"| {heading} |", " | ".join(means), "|", flush=True)


def new_table():
    return defaultdict(lambda: defaultdict(list))


def ensemble_on_site(arguments, scratch):
    sections = read_sections(arguments.corpora, SITE)
    sizes = list(sections.values())
    sections = {path: name for path, name in sections.items() if sizes.count(name) >= 20}
    with serving(SITE) as (url, _):
        listed = Path(scratch, "urls.txt")
        listed.write_text("\n".join(url + path for path in sections), encoding="utf-8")
        crawl = {"delay": 0, "same_host_only": True, "allow_hosts": [url.split("/")[2]]}
        both = [Encoded(listed, scratch, preset, **crawl) for preset in ("classic", "fast")]
    paths = {page: unquote(page.removeprefix(url)) for page in both[0].rows}
    five_approaches(SITE, *both, {page: sections[path] for page, path in paths.items()})


def ensemble_on_flipkart(arguments, scratch):
    corpus = arguments.corpora / "flipkart"
    both = [Encoded(corpus, scratch, preset) for preset in ("classic", "fast")]
    five_approaches(corpus.name, *both, read_labels(corpus))


def five_approaches(name, classic, fast, labels):
    """Oviedo and Ortega. An object without a picture is in one further cluster for "Image"."""
    table, k = new_table(), len(set(labels.values()))
    for size in SIZES:
        for seed in range(DRAWS):
            ids = draw(labels, size, seed)
            media = [classic.medium("text", ids), classic.medium("image", ids, "rgb", "caption")]
            learnt = [fast.medium(medium, ids) for medium in ("text", "image")]
            fit = {"k": k, "seed": seed}
            voters = [load_method("vote").fit_voter(each, Options(**fit)) for each in media]
            found = {
                "Text": voters[0].labels(media[0].features),
                "Image": voters[1].labels(media[1].features),
                "Joint": clustered("vote-joint", media, voters, **fit),
                "Average": clustered("vote-average", media, voters, **fit),
                "Weighted, as printed": clustered("vote-printed", media, voters, **fit),
                "`vote`": clustered("vote", media, voters, **fit),
                "`vote-inverse`": clustered("vote-inverse", media, voters, **fit),
                "Default method": clustered("consensus", media, voters, **fit),
                "Default method, learnt": clustered("consensus", learnt, **fit),
            }
            for approach, clusters in found.items():
                table[size][approach].append(hubert_gamma([labels[i] for i in ids], clusters))
    print_table(f"Γ on {name}", table)


def two_stage_on_corel(arguments, scratch):
    """Cho, Na, Choi and Lee."""
    corpus = arguments.corpora / "corel1k"
    classic, fast = (Encoded(corpus, scratch, preset) for preset in ("classic", "fast"))
    labels, table = read_labels(corpus), new_table()
    kinds = {"global": ("hsv", "wavelet", "moments"), "local": ("words",)}
    for seed in range(DRAWS):
        ids = draw(labels, 100, seed)
        found = {}
        for kind, blocks in (kinds | {"both": sum(kinds.values(), ())}).items():
            media = [classic.medium("image", ids, *blocks)]
            found[f"{kind}, k-means"] = clustered("two-stage", media, k=10, seed=seed)
            found[f"{kind}, mean shift"] = clustered("two-stage", media, seed=seed)
        found["default method, both"] = clustered("consensus", media, seed=seed)
        learnt = [fast.medium("image", ids)]
        found["default method, learnt"] = clustered("consensus", learnt, seed=seed)
        for name, clusters in found.items():
            add_macro_scores(table[name], [{labels[i]} for i in ids], crisp(clusters))
    print_table("100 Corel images", table)


def add_macro_scores(row, truth, members):
    scores = topic_scores(truth, members)
    row["Clusters"].append(members.shape[1])
    row["Precision"].append(scores.macro_precision)
    row["Recall"].append(scores.macro_recall)
    row["F"].append(scores.macro_f)
    return scores


def stars_on_reuters(arguments, scratch):
    """Wives, Loh and de Oliveira. As there, a story without a topic is wrong wherever it is."""
    corpus = arguments.corpora / "reuters722"
    classic, fast = (Encoded(corpus, scratch, preset) for preset in ("classic", "fast"))
    ids, topics = classic.result.ids, read_label_sets(corpus / "labels.csv")
    grade = FuzzyGrade(classic.medium("text", ids).terms())
    found = {
        f"{name}, {threshold}": fit_stars(rule, grade, threshold)[0].memberships()
        for name, rule in RULES.items()
        for threshold in THRESHOLDS
    }
    assert fast.result.ids == ids
    found["default method"] = crisp(classic.result.labels)
    found["default method, learnt"] = crisp(fast.result.labels)
    table = new_table()
    for name, members in found.items():
        scores = add_macro_scores(table[name], [topics.get(i, ()) for i in ids], members)
        table[name]["Micro precision"].append(scores.micro_precision)
        table[name]["Micro recall"].append(scores.micro_recall)
        in_company = members[:, (members != 0).sum(axis=0) > 1].sum(axis=1) > 0
        table[name]["Not alone"].append(in_company.mean())
    print_table("reuters722, threshold", table)


def whole_corpora(arguments, scratch):
    table = new_table()
    for name, method, k in (("labelme8", "vote", 8), ("corel1k", "two-stage", None)):
        labels = read_labels(arguments.corpora / name)
        classic = Encoded(arguments.corpora / name, scratch, "classic", method=method, k=k)
        ids = classic.result.ids
        media = [classic.medium(medium, ids) for medium in classic.result.info.media]
        found = {"Method": classic.result.labels, "Default": clustered("consensus", media, k=k)}
        for column, clusters in found.items():
            score = adjusted_rand_score([labels[i] for i in ids], clusters)
            table[f"{name}, `{method}`, k {'given' if k else 'found'}"][column].append(score)
    print_table("ARI with the classic preset", table)


def cmeans_speed(arguments, scratch):
    points = np.random.default_rng(0).standard_normal((100_000, 384), np.float32)
    norms, centres = np.einsum("ij,ij->i", points, points), points[:20]
    seconds = []
    for _ in range(10):
        started = time.perf_counter(), time.process_time()
        centres = step(points, norms, centres, 1.1)
        seconds.append(np.subtract((time.perf_counter(), time.process_time()), started))
    ours = np.median(seconds, axis=0)
    print(f"\nOne c-means iteration, 100,000 × 384, k = 20: {ours[0]:.3f} s, {ours[1]:.3f} of CPU")
    if arguments.peer_python:
        np.save(stored := Path(scratch, "points.npy"), points)
        command = [
            arguments.peer_python,
            Path(__file__).with_name("peers") / "cmeans.py",
            stored,
            20,
        ]
        # Its best of one BLAS thread and of all, by the clock and by CPU.
        settings = ({"OPENBLAS_NUM_THREADS": "1"}, {})
        runs = [measure(command, os.environ | each).output.split() for each in settings]
        theirs = np.array(runs, float).min(axis=0)
        print(f"scikit-fuzzy: {theirs.round(3)}, which is {(theirs / ours).round(1)} times as long")


def best_star_speed(arguments, scratch):
    run = [sys.executable, "-m", "mediakin_services.cli", "run", arguments.corpora / "reuters8"]
    print("\n| reuters8, features cached | best-star | Default method |\n|---|---|---|")
    for preset in ("classic", "fast"):
        command = [*run, "--out", Path(scratch, "timed"), "--preset", preset, "--method"]
        # The first run fills the caches.
        runs = [measure([*command, method]) for method in ("best-star", "best-star", "consensus")]
        print(f"| {preset} preset | {runs[1].seconds:.1f} s | {runs[2].seconds:.1f} s |")


PARTS = {
    "site": ensemble_on_site,
    "flipkart": ensemble_on_flipkart,
    "corel": two_stage_on_corel,
    "reuters": stars_on_reuters,
    "corpora": whole_corpora,
    "cmeans": cmeans_speed,
    "best-star": best_star_speed,
}


def main() -> None:
    parser = argument_parser(__doc__)
    parser.add_argument("--only", nargs="+", choices=PARTS, default=list(PARTS))
    arguments = parser.parse_args()
    for part in arguments.only:
        with tempfile.TemporaryDirectory() as scratch:
            PARTS[part](arguments, scratch)


if __name__ == "__main__":
    main()
