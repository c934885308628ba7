"""Two real sites, crawled on loopback and clustered, beside trafilatura with MiniLM and k-means.

Both cluster the same pages into as many clusters as there are labels, and are scored on the
labelled ones: first the whole site, then a list of the labelled pages alone.
"""

import json
import statistics
import sys
import tempfile
from pathlib import Path
from urllib.parse import unquote

from sklearn.metrics import adjusted_rand_score

import mediakin
from benchmarks.corpora import argument_parser
from benchmarks.measure import measure
from benchmarks.nginx import SITES, serving

PEER = Path(__file__).with_name("peers") / "main_text.py"


def main() -> None:
    parser = argument_parser(__doc__)
    parser.add_argument("--site", choices=SITES, action="append", help="default: both")
    parser.add_argument("--seeds", type=int, default=3, help="the mean ARI is shown")
    arguments = parser.parse_args()
    print("| Site | Pages | Labelled pages found | mediakin | trafilatura, MiniLM, k-means |")
    print("|---|---|---|---|---|")
    met = [
        compare(site, read_sections(arguments.corpora, site), arguments)
        for site in arguments.site or SITES
    ]
    sys.exit(0 if all(met) else "mediakin was not ahead everywhere.")


def read_sections(corpora: Path, site: str) -> dict[str, str]:
    lines = (corpora / "sites" / f"{site}.tsv").read_text(encoding="utf-8").splitlines()
    return dict(line.split("\t") for line in lines)


def compare(site: str, sections: dict[str, str], arguments) -> bool:
    k, ahead = len(set(sections.values())), True
    with serving(site) as (url, _), tempfile.TemporaryDirectory() as scratch:
        listed = Path(scratch, "urls.txt")
        listed.write_text("\n".join(url + path for path in sections), encoding="utf-8")
        for name, source in {"whole": url, "labelled alone": listed}.items():
            runs = [cluster(source, url, k, seed, scratch) for seed in range(arguments.seeds)]
            paths = list(runs[0])
            ours, theirs = mean_ari(runs, sections), float("nan")
            if arguments.peer_python:
                files = [SITES[site] / path for path in paths]
                output = measure([arguments.peer_python, PEER, k, arguments.seeds, *files]).output
                runs = [dict(zip(paths, labels, strict=True)) for labels in json.loads(output)]
                theirs = mean_ari(runs, sections)
            found = f"{len(sections.keys() & paths)} of {len(sections)}"
            print(f"| {site}, {name} | {len(paths)} | {found} | {ours:.3f} | {theirs:.3f} |")
            ahead &= not ours <= theirs
    return ahead


def cluster(source: str | Path, url: str, k: int, seed: int, scratch: str) -> dict[str, int]:
    """Each page's cluster, by the path of its file."""
    result = mediakin.run(
        source,
        out=Path(scratch, "result"),
        k=k,
        seed=seed,
        delay=0,
        same_host_only=True,
        allow_hosts=[url.split("/")[2]],
    )
    paths = [unquote(page.removeprefix(url)) for page in result.ids]
    files = [path if path.endswith(".html") else f"{path}index.html" for path in paths]
    return dict(zip(files, result.labels.tolist(), strict=True))


def mean_ari(runs: list[dict[str, int]], sections: dict[str, str]) -> float:
    paths = [path for path in runs[0] if path in sections]
    truth = [sections[path] for path in paths]
    return statistics.mean(adjusted_rand_score(truth, [run[p] for p in paths]) for run in runs)


if __name__ == "__main__":
    main()
