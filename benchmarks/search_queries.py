"""What the benchmarks of search by words share."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

import mediakin
from benchmarks.corpora import read_rows
from mediakin.api.result import Result
from tests.support.collections import write_manifest

MOST_TEXTS = 1500


class Results:
    """Each is made once, and kept in `work`."""

    def __init__(self, corpora: Path, work: Path, preset: str = "default") -> None:
        self.corpora, self.work, self._preset = corpora, work.absolute(), preset
        self.work.mkdir(exist_ok=True)

    def corpus(self, name: str) -> Result:
        return self.of(self.corpora / name / "objects.jsonl", name)

    def texts(self, name: str) -> Result:
        """Of a corpus's first texts alone."""
        rows = [{"id": key, "text": text} for key, text in texts_of(self.corpora / name).items()]
        return self.of(write_manifest(self.work / f"{name}-texts.jsonl", rows[:MOST_TEXTS]))

    def of(self, source: Path, name: str = "") -> Result:
        out = self.work / f"{name or source.stem}-{self._preset}"
        if (out / "run.json").exists():
            return mediakin.load(out)
        return mediakin.run(source, out, preset=self._preset, workers=1)


def texts_of(corpus: Path) -> dict[str, str]:
    return {row["id"]: row["text"] for row in read_rows(corpus) if row.get("text")}


def class_name(label: str) -> str:
    return label.replace("_", " ")


def average_precision(right: Sequence[bool]) -> float:
    found = np.flatnonzero(right)
    return float(np.mean(np.arange(1, len(found) + 1) / (found + 1)))
