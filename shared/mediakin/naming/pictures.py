"""Names for pictures that have no text: the everyday subjects that SigLIP sees in them."""

from importlib.resources import files

import numpy as np
from numpy.typing import NDArray

from mediakin.arrayfile import read_array, write_array
from mediakin.encoders.declaration import fingerprint
from mediakin.encoders.phrases import TEXT_TOWER, embed_phrases
from mediakin.settings import CacheSettings, from_environment
from mediakin.store import Store

NAME_SUBJECTS = 2
# A second subject joins the name if it trails the first by less than this share of the first's
# lead over the usual subject.
CLOSE_SECOND = 0.15
# Some phrases are near every picture. This share of a phrase's mean over the clusters is taken off.
BACKGROUND = 0.3


def depicted(centres: NDArray[np.float32]) -> list[str]:
    """A name for each row, which is the mean of a cluster's SigLIP vectors."""
    subjects = (files(__package__) / "subjects.txt").read_text(encoding="utf-8").splitlines()
    scores = centres @ _vectors(subjects).T
    scores -= BACKGROUND * scores.mean(axis=0)
    names = []
    for row in scores:
        best = np.argsort(-row, kind="stable")[:NAME_SUBJECTS]
        close = row[best] >= row.max() - CLOSE_SECOND * (row.max() - np.median(row))
        names.append(", ".join(subjects[index] for index in best[close]))
    return names


def _vectors(subjects: list[str]) -> NDArray[np.float32]:
    """Made once per machine, since they take seconds."""
    phrases = [f"a picture of {subject.lower()}." for subject in subjects]
    models = Store(from_environment(CacheSettings).cache / "models")
    key = f"subjects-{fingerprint(TEXT_TOWER.fingerprint, *phrases)}.npy"
    if not models.exists(key):
        write_array(models, key, embed_phrases(phrases))
    return read_array(models, key)
