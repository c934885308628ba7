"""A page's text against the article that it holds, beside trafilatura's.

The text is all that the page's object has, with its title. Each page is read alone, so that
nothing is learnt from repeats. Precision and recall count four-word shingles, and are averaged over
pages. Every third page, by name, is held out from tuning.
"""

import gzip
import json
import re
import statistics
import sys
import tempfile
from collections import Counter
from pathlib import Path

import trafilatura

from benchmarks.corpora import argument_parser
from tests.support.ingest import ingest, write_files

GOAL = 0.94
SHINGLE_WORDS = 4


def main() -> None:
    parser = argument_parser(__doc__)
    parser.add_argument("--tuning", action="store_true", help="leave the held-out pages unread")
    arguments = parser.parse_args()
    corpus = arguments.corpora / "articles"
    truth = json.loads((corpus / "truth.json").read_bytes())
    names = sorted(truth)
    parts = {"Tuning": [name for name in names if name not in names[2::3]]}
    if not arguments.tuning:
        parts |= {"Held out": names[2::3], "All": names}
    pages = {
        name: gzip.decompress((corpus / "pages" / f"{name}.html.gz").read_bytes())
        for name in max(parts.values(), key=len)
    }
    ours = {name: object_text(page) for name, page in pages.items()}
    peers = {
        name: trafilatura.extract(page, include_comments=False) for name, page in pages.items()
    }

    print("| Pages | Precision | Recall | F1 | trafilatura's F1 |\n|---|---|---|---|---|")
    for part, chosen in parts.items():
        precision, recall, f1 = scores([(ours[name], truth[name]) for name in chosen])
        peer_f1 = scores([(peers[name] or "", truth[name]) for name in chosen])[2]
        print(
            f"| {part}, {len(chosen)} | {precision:.3f} | {recall:.3f} | {f1:.3f} | {peer_f1:.3f} |"
        )
    sys.exit(0 if f1 >= GOAL else "The goal was missed.")


def object_text(page: bytes) -> str:
    with tempfile.TemporaryDirectory() as scratch:
        folder = write_files(Path(scratch, "in"), {"page.html": page})
        return ingest(scratch, folder).texts["page"]


def scores(pairs: list[tuple[str, str]]) -> tuple[float, float, float]:
    precisions, recalls = [], []
    for text, article in pairs:
        found, wanted = shingles(text), shingles(article)
        shared = (found & wanted).total()
        precisions.append(shared / max(1, found.total()))
        recalls.append(shared / wanted.total())
    means = statistics.mean(precisions), statistics.mean(recalls)
    return *means, statistics.harmonic_mean(means)


def shingles(text: str) -> Counter[tuple[str, ...]]:
    words = re.findall(r"\w+", text)
    return Counter(zip(*(words[start:] for start in range(SHINGLE_WORDS)), strict=False))


if __name__ == "__main__":
    main()
