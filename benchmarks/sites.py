"""Two real sites, crawled on loopback and clustered, beside trafilatura with MiniLM and k-means.

Both cluster the same pages into the same number of clusters: the number of labels, or the number
that mediakin finds. The scores are the mean ARI on the labelled pages. Each set of pages is crawled
once, and refitted for its other settings and seeds.
"""

import json
import statistics
import sys
import tempfile
from collections import defaultdict
from dataclasses import asdict, dataclass
from itertools import product
from pathlib import Path
from urllib.parse import unquote

from sklearn.metrics import adjusted_rand_score

import mediakin
from benchmarks.corpora import argument_parser, read_sections
from benchmarks.measure import measure
from benchmarks.nginx import SITES, serving

PEER = Path(__file__).with_name("peers") / "main_text.py"


@dataclass(frozen=True)
class Trial:
    setting: str
    seed: int
    k: int
    paths: list[str]  # of the pages' files
    labels: list[int]


def main() -> None:
    parser = argument_parser(__doc__)
    parser.add_argument("--site", choices=SITES, action="append", help="default: both")
    parser.add_argument("--seeds", type=int, default=1, help="how many, from 0")
    arguments = parser.parse_args()
    if not arguments.peer_python:
        parser.error("--peer-python is required")
    print("| Site | Pages | Labelled | k | mediakin | trafilatura, MiniLM, k-means |")
    print("|---|---|---|---|---|---|")
    ahead = True
    for site in arguments.site or SITES:
        sections = read_sections(arguments.corpora, site)
        with tempfile.TemporaryDirectory() as scratch:
            trials = run_mediakin(site, sections, arguments.seeds, Path(scratch))
            asked = Path(scratch, "trials.json")
            asked.write_text(json.dumps(list(map(asdict, trials))), encoding="utf-8")
            peer = measure([arguments.peer_python, PEER, SITES[site], asked])
        ahead &= report(site, sections, trials, json.loads(peer.output))
    sys.exit(0 if ahead else "mediakin was not ahead everywhere.")


def run_mediakin(site: str, sections: dict[str, str], seeds: int, scratch: Path) -> list[Trial]:
    trials = []
    with serving(site) as (url, _):
        listed = scratch / "urls.txt"
        listed.write_text("\n".join(url + path for path in sections), encoding="utf-8")
        label_count = len(set(sections.values()))
        sources = {
            "whole": (url, [label_count, None]),
            "labelled pages alone": (listed, [label_count]),
        }
        options = {"delay": 0, "same_host_only": True, "allow_hosts": [url.split("/")[2]]}
        for name, (source, ks) in sources.items():
            out = scratch / name
            for k, seed in product(ks, range(seeds)):
                if out.exists():
                    result = mediakin.add(out, refit=True, k=k, seed=seed)
                else:
                    result = mediakin.run(source, out, k=k, seed=seed, preset="fast", **options)
                paths = [unquote(page.removeprefix(url)) for page in result.ids]
                paths = [path if path.endswith(".html") else f"{path}index.html" for path in paths]
                setting = f"{name}, k {'given' if k else 'found'}"
                labels = result.labels.tolist()
                trials.append(Trial(setting, seed, len(result.clusters), paths, labels))
    return trials


def report(site: str, sections: dict[str, str], trials: list[Trial], peer: list[list[int]]) -> bool:
    rows = defaultdict(list)
    for trial, peer_labels in zip(trials, peer, strict=True):
        scored = [row for row, path in enumerate(trial.paths) if path in sections]
        truth = [sections[trial.paths[row]] for row in scored]
        scores = [
            adjusted_rand_score(truth, [labels[row] for row in scored])
            for labels in (trial.labels, peer_labels)
        ]
        rows[trial.setting].append((len(trial.paths), len(scored), trial.k, *scores))
    ahead = True
    for setting, values in rows.items():
        pages, labelled, k, ours, theirs = map(statistics.mean, zip(*values, strict=True))
        counts = f"{pages} | {labelled} of {len(sections)} | {k:.0f}"
        print(f"| {site}, {setting} | {counts} | {ours:.3f} | {theirs:.3f} |", flush=True)
        ahead &= ours > theirs
    return ahead


if __name__ == "__main__":
    main()
