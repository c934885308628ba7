"""One medium's different contents, and the objects that have each."""

import tempfile
from array import array
from collections.abc import Callable
from itertools import count
from threading import Lock

import numpy as np

from mediakin.collection.features import Slots
from mediakin.numeric.blocks import Ints, in_blocks
from mediakin_services.mapper.copies.matching import Matches, first_uses
from mediakin_services.mapper.copies.searched import DIGEST_CHARACTERS, Searched

# Takes a use: its object's slot, its digest, the content, and its item's position.
Add = Callable[[int, str, bytes, int], None]
# Passes on each use by these objects. False if one of them has only a vector to compare.
Gather = Callable[[Slots, Add], bool]
_UNREAD = -1
_SKETCHED_AT_ONCE = 128


class DistinctContents:
    """Numbered in the order in which they first occur. Exact copies are one content.

    They begin with those of an `earlier` search, which `gather` reads again only when needed.
    """

    def __init__(self, earlier: Searched | None = None, gather: Gather | None = None) -> None:
        self._earlier = earlier = earlier or Searched.nothing()
        self._gather = gather
        self._file = tempfile.TemporaryFile()  # noqa: SIM115  so that memory is no bound
        self._size = 0
        self._lock = Lock()
        self._numbers: dict[bytes, int] = dict(zip(earlier.digests.tolist(), count()))
        self._uses = array("q")  # of the new objects: slot, position and number in turn
        self._extents = array("q", [_UNREAD]) * (2 * len(self))  # offset and length in turn
        self._sketches = earlier.sketches

    def add(self, slot: int, digest: str, content: bytes, position: int = 0) -> None:
        key = digest[:DIGEST_CHARACTERS].encode()
        if key not in self._numbers:
            self._numbers[key] = len(self)
            self._extents += self._write(content)
        self._uses.extend((slot, position, self._numbers[key]))

    def __len__(self) -> int:
        return len(self._numbers)

    @property
    def uses(self) -> Ints:
        """(3, uses): as `slots`, `positions` and `used` of `Searched`."""
        earlier = self._earlier.slots, self._earlier.positions, self._earlier.used
        return np.hstack([earlier, np.array(self._uses).reshape(-1, 3).T])

    @property
    def digests(self) -> np.ndarray:
        return np.array(list(self._numbers), "S")

    @property
    def known(self) -> Matches:
        """The earlier search's matches, with the new contents pending."""
        known = Matches.pending(len(self))
        for column, earlier in zip(known, self._earlier.matches, strict=True):
            column[: len(earlier)] = earlier
        return known

    def sketches(self, sketch: Callable[[list[bytes]], np.ndarray]) -> np.ndarray:
        """A row for each content. `sketch` is asked only for those that have none yet."""
        new = range(len(self._sketches), len(self))
        if new:
            made = in_blocks(
                lambda rows: sketch([self[it] for it in new[rows]]), len(new), _SKETCHED_AT_ONCE
            )
            self._sketches = np.concatenate([self._sketches, made]) if new.start else made
        return self._sketches

    def load(self, *numbers: Ints) -> None:
        """Read those of these contents that only the earlier search has seen."""
        wanted = np.concatenate(numbers)
        unread = wanted[np.array(self._extents)[2 * wanted] == _UNREAD]
        if not (len(unread) and self._gather):
            return
        firsts = first_uses(self._earlier.used)[unread]
        slots, positions = self._earlier.slots[firsts], self._earlier.positions[firsts]
        # Not by digest, since another Python may normalise a text differently.
        places = zip(slots.tolist(), positions.tolist(), strict=True)
        by_place = dict(zip(places, unread.tolist(), strict=True))

        def fill(slot: int, _digest: str, content: bytes, position: int) -> None:
            if (number := by_place.get((slot, position))) is not None:
                self._extents[2 * number : 2 * number + 2] = self._write(content)

        self._file.seek(self._size)
        self._gather(np.unique(slots), fill)

    def __getitem__(self, number: int) -> bytes:
        """A new or loaded one."""
        with self._lock:
            self._file.seek(self._extents[2 * number])
            return self._file.read(self._extents[2 * number + 1])

    def searched(self, last_slot: int, matches: Matches) -> Searched:
        sketches = self._sketches if self._sketches.size else np.empty((len(self), 0))
        slots, positions, used = self.uses
        basis = self._earlier.basis
        return Searched(basis, last_slot, slots, positions, used, self.digests, sketches, matches)

    def close(self) -> None:
        self._file.close()

    def _write(self, content: bytes) -> "array[int]":
        """At the file's end, where `load` returns after any reading."""
        self._size += self._file.write(content)
        return array("q", [self._size - len(content), len(content)])
