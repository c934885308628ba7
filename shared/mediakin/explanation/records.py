"""What is found, as Python, the command line and the gateway give it."""

import re
from typing import Literal

import msgspec

Period = Literal["hour", "day", "week", "month", "quarter", "year"]
DEFAULT_MISFILED = 100
_DETAIL = re.compile(r"T.*|\.0+$")  # a time of day, or a fraction of nothing


class Trait(msgspec.Struct, frozen=True, kw_only=True):
    """A value, or a range of numbers or dates, that is more common in a cluster than elsewhere."""

    column: str
    value: str | None = None  # of a category
    missing: bool = False  # that they have no value
    low: str | None = None  # of a range, which includes both ends
    high: str | None = None
    median: str | None = None  # of the whole cluster, for a range
    median_elsewhere: str | None = None
    count: int  # of the cluster's objects
    share: float  # of those that have a value in this column, unless `missing`
    share_elsewhere: float
    effect: float  # Cohen's h between the shares: 0.2 is small, 0.8 large
    where: tuple[str, ...]  # conditions that give these objects

    def __str__(self) -> str:
        shares = f"{self.share:.0%}, and {self.share_elsewhere:.0%} elsewhere"
        if self.value is not None:
            return f"{self.column} is {self.value}: {shares}"
        if self.missing:
            return f"{self.column} is missing: {shares}"
        low, high, median, elsewhere = (
            _DETAIL.sub("", str(it))
            for it in (self.low, self.high, self.median, self.median_elsewhere)
        )
        if low == high and self.low != self.high:
            low, high = str(self.low), str(self.high)  # within one day
        span = low if low == high else f"{low} to {high}"
        return f"{self.column} is {span}: {shares} (median {median}, and {elsewhere} elsewhere)"


class Trend(msgspec.Struct, frozen=True, kw_only=True):
    """A cluster's share of the objects from the period `since` on, and before it."""

    column: str
    kind: Literal["new", "rising"]
    since: str
    share: float
    share_before: float

    def __str__(self) -> str:
        shares = f"{self.share:.0%} of the objects, and {self.share_before:.0%} before"
        return f"{self.kind} by {self.column} since {self.since}: {shares}"


class ClusterExplanation(msgspec.Struct, frozen=True):
    id: int
    name: str
    size: int
    traits: list[Trait]  # the largest effect first
    trends: list[Trend]

    @property
    def sentences(self) -> tuple[str, ...]:
        return tuple(map(str, (*self.traits, *self.trends)))


class Timeline(msgspec.Struct, frozen=True):
    """The clusters' sizes over one column of dates."""

    column: str
    period: Period
    starts: list[str]  # of the periods. Empty ones are left out between stray dates
    sizes: dict[int, list[int]]  # by cluster, for each period


class Explanation(msgspec.Struct, frozen=True):
    columns: list[str]  # those that were examined
    clusters: list[ClusterExplanation]
    timelines: list[Timeline]


class CrossRow(msgspec.Struct, frozen=True):
    id: int  # of the cluster
    name: str
    counts: dict[str, int]  # by value, the most common first, and none that is 0
    missing: int


class Misfiled(msgspec.Struct, frozen=True):
    """An object whose nearest others mostly have another value."""

    id: str
    cluster: int
    value: str
    suggested: str
    support: float  # the share of its neighbours that have the suggested value


class Crosstab(msgspec.Struct, frozen=True):
    column: str
    totals: dict[str, int]  # by value, the most common first
    clusters: list[CrossRow]
    misfiled_total: int
    misfiled: list[Misfiled]  # the surest first
