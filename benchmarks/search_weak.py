"""Whether search says that nothing matches well when, and only when, nothing does."""

import tempfile
from pathlib import Path
from unittest.mock import patch

import numpy as np

from benchmarks.corpora import argument_parser, read_labels
from benchmarks.search_queries import Results, class_name
from mediakin.api.result import Result
from mediakin.search.closeness import GOOD_COSINES

# Model-written. They should be in no corpus, but news and clip art come near to some.
ABSENT = (
    *("a dentist at work", "a wedding dress", "knitting a scarf", "a flooded basement"),
    *("beekeeping", "a traffic jam at night", "an octopus's ink", "a medieval tournament"),
    *("how to prune roses", "a crowded library", "sourdough starter", "an ice sculpture"),
    *("a hot air balloon race", "changing a flat tyre", "a coal mine", "a tattoo studio"),
    *("origami", "a ballet rehearsal", "the Byzantine empire", "an X-ray of a hand"),
    *("a sauna", "a volcano erupting", "a chess tournament", "graffiti on a train"),
    *("a lullaby", "a shipwreck", "sheep shearing", "a courtroom", "a spider web", "asdfgh"),
)
# The limits were chosen on corel1k, tuxpaint, agnews and sib200.
PICTURES = ("corel1k", "tuxpaint", "caltech101", "openclipart", "flipkart", "labelme8")
TEXTS = ("agnews", "flipkart", "stackoverflow", "banking77", "sib200", "cn-news")


def shares(result: Result, labels: dict[str, str], medium: str) -> tuple[float, float]:
    """Of the class names, those with a good hit of their class. Of `ABSENT`, those with none."""

    def good(query: str) -> set[str]:
        return {labels[hit.id] for hit in result.search(query, only=medium) if not hit.weak}

    present = [label in good(class_name(label)) for label in set(labels.values())]
    return np.mean(present), np.mean([not good(query) for query in ABSENT])


def main() -> None:
    parser = argument_parser(__doc__)
    parser.add_argument("--work", type=Path, help="a folder that keeps the results between calls")
    parser.add_argument("--preset", default="default")
    parser.add_argument("--only", nargs="+", default=[*PICTURES, *TEXTS], metavar="CORPUS")
    parser.add_argument("--factors", nargs="+", type=float, default=[1], help="for the limits")
    arguments = parser.parse_args()
    print("| Corpus | Encoder | Limit | Classes found well | Absent subjects called weak |")
    print("|---|---|---|---|---|")
    with tempfile.TemporaryDirectory() as scratch:
        results = Results(arguments.corpora, arguments.work or Path(scratch), arguments.preset)
        for medium, make, names in (
            ("image", results.corpus, PICTURES),
            ("text", results.texts, TEXTS),
        ):
            for name in filter(arguments.only.__contains__, names):
                result, labels = make(name), read_labels(arguments.corpora / name)
                encoder = result.collection.survey.encoders[medium]
                for limit in GOOD_COSINES[encoder] * np.array(arguments.factors):
                    with patch.dict(GOOD_COSINES, {encoder: limit}):
                        present, absent = shares(result, labels, medium)
                    print(f"| {name} | {encoder} | {limit:.3f} | {present:.2f} | {absent:.2f} |")


if __name__ == "__main__":
    main()
