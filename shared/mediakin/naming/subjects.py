"""Everyday subjects, and their vectors, which ship with the package as they take minutes to make.

`python -m mediakin.naming.subjects` writes the vectors again.
"""

import logging
import tomllib
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from mediakin.encoders.declaration import fingerprint
from mediakin.encoders.phrases import SIGLIP_TEXT, TextTower
from mediakin.settings import CacheSettings, from_environment
from mediakin.storage.arrayfile import read_array, write_array
from mediakin.storage.store import Store

LIST = Path(__file__).with_suffix(".toml")
VECTORS = Path(__file__).with_suffix(".npz")

_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Broad:
    depth: int  # 0 for a domain, 1 for a group
    rows: slice  # itself, then all that it holds


@dataclass(frozen=True)
class Subjects:
    names: list[str]  # of domains, groups and subjects proper
    broad: list[Broad]

    def within(self, name: str) -> list[str]:
        """The groups and subjects that a broad one holds."""
        own = (each.rows for each in self.broad if self.names[each.rows.start] == name)
        return self.names[next(own, slice(0))][1:]

    @property
    def phrases(self) -> list[str]:
        return list(map(phrase, self.names))

    @property
    def fingerprint(self) -> str:
        return fingerprint(SIGLIP_TEXT.repository, SIGLIP_TEXT.revision, *self.phrases)


def phrase(subject: str) -> str:
    return f"a picture of {subject.lower()}."


@cache
def subjects() -> Subjects:
    names: list[str] = []
    broad = []
    for domain, groups in tomllib.loads(LIST.read_text(encoding="utf-8")).items():
        start = len(names)
        names.append(domain)
        for group, members in groups.items():
            broad.append(Broad(1, slice(len(names), len(names) + 1 + len(members))))
            names += [group, *members]
        broad.append(Broad(0, slice(start, len(names))))
    return Subjects(names, broad)


@cache
def vectors(tower: TextTower = SIGLIP_TEXT) -> NDArray[np.float32]:
    """(subjects, width), each of length 1."""
    if tower != SIGLIP_TEXT:
        return _made_once(tower)
    with np.load(VECTORS) as stored:
        rows: NDArray[np.float32] = stored["mean"] + stored["steps"] * stored["step"]
    return rows


def _made_once(tower: TextTower) -> NDArray[np.float32]:
    """For a user's own model. They are kept beside the built models."""
    models = Store(from_environment(CacheSettings).cache / "models")
    key = f"subjects/{fingerprint(tower.fingerprint, subjects().fingerprint)}.npy"
    if not models.exists(key):
        _log.info("Preparing %s to name pictures, which may take minutes", tower.repository)
        write_array(models, key, tower.embed(subjects().phrases))
    return read_array(models, key)


def write_vectors() -> None:
    """A byte a number. The phrases share a large mean, which is kept apart to spare the bytes."""
    exact = SIGLIP_TEXT.embed(subjects().phrases)
    mean = exact.mean(axis=0)
    step = np.abs(exact - mean).max(axis=0) / 127
    steps = np.round((exact - mean) / step).astype(np.int8)
    np.savez_compressed(VECTORS, mean=mean, step=step, steps=steps, made_of=subjects().fingerprint)


if __name__ == "__main__":
    write_vectors()
