"""A labelled corpus, split into objects to fit on and objects to find."""

from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np

import mediakin
from benchmarks.corpora import read_labels, read_rows
from mediakin.numeric.blocks import normalise
from mediakin.search.index import Index
from tests.support.collections import write_manifest

COLUMNS = {"text": "text", "image": "images", "audio": "audio"}
QUERIES = 60  # per corpus, where a part does not use them all
LIST_LENGTH = 20


class Split:
    """A result fitted on four objects in five. The fifth is added with each medium on its own.

    Those additions have ids such as `image:0005`.
    """

    def __init__(self, corpus: Path, work: Path, preset: str, with_lists: bool = False) -> None:
        self.labels = read_labels(corpus)
        rows = read_rows(corpus)
        self.fitted = [row for number, row in enumerate(rows) if number % 5]
        self.texts = {row["id"]: row["text"] for row in rows if row.get("text")}
        self.folder = work / f"{corpus.name}-{preset}{'-lists' * with_lists}"
        if not self.folder.exists() or len(mediakin.load(self.folder).info.additions) == 0:
            self._build(rows[::5], preset, with_lists)
        self.result = mediakin.load(self.folder)
        if Index(self.result.collection).space.objects > len(self.fitted):
            raise SystemExit(f"The index of {self.folder} has learnt from the left-out objects.")
        self.left_out = {
            medium: [name for name in self.result.ids if name.startswith(f"{medium}:")]
            for medium in COLUMNS
        }

    def _build(self, left_out: list[dict], preset: str, with_lists: bool) -> None:
        manifest = self.folder.with_suffix(".jsonl")
        result = mediakin.run(write_manifest(manifest, self.fitted), self.folder, preset=preset)
        if with_lists:  # those of an engine that is always right
            entries = [{"query": self.labels[row["id"]], "id": row["id"]} for row in self.fitted]
            lists = [
                entry
                for label in sorted(set(self.labels.values()))
                for entry in [entry for entry in entries if entry["query"] == label][:LIST_LENGTH]
            ]
            result.import_lists(write_manifest(manifest, lists))
            mediakin.add(self.folder, refit=True)
        apart = [
            {"id": f"{medium}:{row['id']}", column: row[column]}
            for row in left_out
            for medium, column in COLUMNS.items()
            if row.get(column)
        ]
        mediakin.add(self.folder, write_manifest(manifest, apart))

    def label(self, name: str) -> str:
        return self.labels[name.rpartition(":")[2]]

    def ranking(self, only: str, **query: object) -> list[str]:
        hits = self.result.search(**query, only=only, n=len(self.result.ids))
        return [hit.id for hit in hits if hit.id.startswith(f"{only}:")]

    def precision(self, ranking: Iterable[str], examples: Sequence[str]) -> float:
        """Average precision by class. NaN if nothing is left to find."""
        right = np.array([self.label(name) == self.label(examples[0]) for name in ranking])
        return (
            (right.cumsum() / np.arange(1, len(right) + 1))[right].mean() if right.any() else np.nan
        )

    def trios(self) -> list[list[str]]:
        """Ids of three left-out objects of one class, each with a text and a picture."""
        names = sorted(set.intersection(*map(self._originals, ("text", "image"))))
        rng, trios = np.random.default_rng(0), []
        for name in rng.permutation(names).tolist():
            mates = [other for other in names if self.label(other) == self.label(name)]
            if len(mates) > 3:
                mates.remove(name)
                trios.append([name, *rng.choice(mates, 2, replace=False).tolist()])
        return trios[:QUERIES]

    def by_examples(self, media: Sequence[str], **options: object) -> float:
        """Finding the other left-out pictures from one example of each of these media."""
        scores = []
        for trio in self.trios():
            like = [f"{medium}:{name}" for medium, name in zip(media, trio, strict=False)]
            scores.append(self._without(trio, self.ranking("image", like=like, **options)))
        return np.nanmean(scores)

    def by_cosine(self, vectors: np.ndarray, medium: str) -> float:
        """The same from one example, by plain vectors with a row per object."""
        rows = {name: row for row, name in enumerate(self.result.ids)}
        pictures = np.array(self.left_out["image"])
        candidates = normalise(vectors[[rows[name] for name in pictures]])
        scores = [
            self._without(
                trio, pictures[np.argsort(-candidates @ vectors[rows[f"{medium}:{trio[0]}"]])]
            )
            for trio in self.trios()
        ]
        return np.nanmean(scores)

    def _without(self, trio: list[str], ranking: Iterable[str]) -> float:
        return self.precision([n for n in ranking if n.partition(":")[2] not in trio], trio)

    def _originals(self, medium: str) -> set[str]:
        return {name.partition(":")[2] for name in self.left_out[medium]}
