"""The clusters' sizes over time, and which of them are rising or new."""

import datetime
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from mediakin.explanation.observations import Contrast, Observations
from mediakin.explanation.records import Period, Timeline, Trend
from mediakin.explanation.traits import DECIMALS
from mediakin.numeric.blocks import Ints
from mediakin.tables.column import Column
from mediakin.tables.conditions import zone_of

MOST_PERIODS = 40  # three years by month still fit a line of a terminal
STRAY = 0.02  # the share at each end that may lie far off, as from a camera whose clock was not set
RECENT_SHARES = (0.1, 0.25, 0.5)  # the latest objects, which are compared with the earlier ones


class _Unit(NamedTuple):
    """In NumPy's units, which count from 1970."""

    code: str
    length: int = 1
    offset: int = 0


_UNITS: dict[Period, _Unit] = {
    "hour": _Unit("h"),
    "day": _Unit("D"),
    "week": _Unit("D", 7, 4),  # the first Monday was 5 January
    "month": _Unit("M"),
    "quarter": _Unit("M", 3),
    "year": _Unit("Y"),
}


class Periods:
    """The shortest of which few enough hold a column's dates. The column must have some."""

    def __init__(self, column: Column) -> None:
        self._column, self._rows = column, np.flatnonzero(column.present)
        clock = local_clock(column.values[self._rows], zone_of(column))
        has_times = (clock != clock.astype("M8[D]")).any()
        for period, unit in list(_UNITS.items())[0 if has_times else 1 :]:
            numbers = (clock.astype(f"M8[{unit.code}]").astype(int) - unit.offset) // unit.length
            first, last = np.quantile(numbers, [STRAY, 1 - STRAY], method="nearest")
            if last - first < MOST_PERIODS or period == "year":
                self._numbers = np.union1d(np.arange(first, last + 1), numbers)
                if len(self._numbers) <= 2 * MOST_PERIODS:
                    break
        self._period = period
        self._last_usual = int(np.searchsorted(self._numbers, last))
        self._bins = np.zeros(len(column.codes), np.int64)
        self._bins[self._rows] = np.searchsorted(self._numbers, numbers)
        starts = (self._numbers * unit.length + unit.offset).astype(f"M8[{unit.code}]")
        self.starts = [str(start) + (":00" if period == "hour" else "") for start in starts]

    def timeline(self, observed: Observations, cluster_ids: list[int]) -> Timeline:
        sizes = observed.counts(self._rows, self._bins, len(self.starts)).tolist()
        by_id = dict(zip(cluster_ids, sizes, strict=True))
        return Timeline(self._column.name, self._period, self.starts, by_id)

    def trends(self, observed: Observations, level: float) -> Iterator[tuple[int, Trend]]:
        """A cluster rises if it grows both in its share and in its own size, and still lasts."""
        width = len(self.starts)
        table = observed.counts(observed.independent(self._column.present), self._bins, width)
        since = table[:, ::-1].cumsum(axis=1)[:, ::-1]
        everyone = since.sum(axis=0)
        if width < 2:
            return
        distances = np.abs(everyone[1:, None] / everyone[0] - RECENT_SHARES)
        cuts = np.unique(distances.argmin(axis=0) + 1)
        recent = Contrast(since[:, cuts], everyone[cuts], since[:, :1], everyone[0])
        real = recent.is_real(level / (len(cuts) * np.count_nonzero(since[:, 0])))
        sizes = observed.counts(self._rows, self._bins, width)
        for cluster in np.flatnonzero(real.any(axis=1)).tolist():
            best = np.where(real[cluster], recent.effect[cluster], 0).argmax()
            if recent.share[cluster, -1] <= recent.elsewhere[cluster, best]:
                continue
            if trend := self._trend(sizes[cluster], sizes.sum(axis=0), int(cuts[best])):
                yield cluster, trend

    def _trend(self, own: Ints, everyone: Ints, cut: int) -> Trend | None:
        start = int(np.searchsorted(own.cumsum(), STRAY * own.sum(), side="right"))
        is_new = everyone[:start].sum() >= (1 - max(RECENT_SHARES)) * everyone.sum()
        cut = start if is_new else cut
        recent = own[cut : max(cut, self._last_usual) + 1]
        share, before = (own[it].sum() / everyone[it].sum() for it in np.s_[cut:, :cut])
        if share <= before or recent.mean() <= own[:cut].mean():
            return None
        return Trend(
            column=self._column.name,
            kind="new" if is_new else "rising",
            since=self.starts[cut],
            share=round(float(share), DECIMALS),
            share_before=round(float(before), DECIMALS),
        )


def local_clock(moments: np.ndarray, zone: datetime.tzinfo | None) -> np.ndarray:
    """From UTC to the zone's clock, so that a day or month is the one that a filter means."""
    if zone in (None, datetime.UTC):
        return moments
    hours, positions = np.unique(moments.astype("M8[h]").astype(int), return_inverse=True)
    # Within the years that every platform converts.
    seconds = np.clip(hours * 3600, 24 * 3600, 2**34).tolist()
    offsets = [datetime.datetime.fromtimestamp(it, zone).utcoffset() for it in seconds]
    return np.asarray(moments + np.array(offsets, "m8[us]")[positions])
