"""What a result keeps of its search for copies, so that an addition compares only what is new."""

import msgspec
import numpy as np

from mediakin.collection.features import Slots
from mediakin.numeric.blocks import Ints
from mediakin_services.mapper.copies.matching import Matches, first_uses

DIGEST_CHARACTERS = 32  # 128 bits tell any number of contents apart


class Searched(msgspec.Struct, frozen=True):
    """One medium's. Its different contents are numbered in the order in which they first occur."""

    # What was compared: "texts", "thumbnails" or "items". A change to its sketches needs a new
    # name, so that stored results are searched afresh.
    basis: str
    last_slot: int  # of the objects that were searched
    # For each use, in the order of the objects: the object, its item, and the content's number.
    slots: Slots
    positions: Ints
    used: Ints
    # For each content.
    digests: np.ndarray
    sketches: np.ndarray  # by which candidates are found; none wide if features serve for that
    matches: Matches

    @classmethod
    def nothing(cls, basis: str = "") -> "Searched":
        none = np.empty(0, np.int64)
        return cls(basis, -1, none, none, none, none.astype("S"), none, Matches.pending(0))

    def among(self, slots: Slots) -> "Searched":
        """Less the other objects. Groups that lose a content's first use are matched again."""
        stays = np.isin(self.slots, slots)
        if stays.all():
            return self
        originals, similarities, groups = self.matches
        broken = np.isin(groups, groups[~stays[first_uses(self.used)]])
        used = self.used[stays]
        kept = used[np.sort(first_uses(used))]
        numbers = np.zeros(len(groups), np.int64)
        numbers[kept] = np.arange(len(kept))
        matches = Matches(
            np.where(broken, numbers, numbers[originals])[kept],
            np.where(broken, np.nan, similarities)[kept],
            np.where(broken, numbers, numbers[groups])[kept],
        )
        uses = self.slots[stays], self.positions[stays], numbers[used]
        contents = self.digests[kept], self.sketches[kept], matches
        return Searched(self.basis, self.last_slot, *uses, *contents)
