"""What a result's JSON files hold."""

import msgspec

from mediakin.medium import Medium
from mediakin.options import Options

FORMAT = "mediakin-result"
FORMAT_VERSION = 1


class Cluster(msgspec.Struct, frozen=True):
    """An entry of clusters.json."""

    id: int
    name: str
    size: int
    terms: tuple[str, ...]
    exemplars: tuple[str, ...]  # object ids, the most telling first


class MediumSummary(msgspec.Struct, frozen=True):
    objects: int  # how many have this medium
    encoder: str
    model: str
    weight: float  # its share in the result; the shares sum to 1
    note: str  # why it counted as it did
    quality: float  # of its own clustering
    votes_with_result: float  # the share of its objects on which its vote is the final cluster
    agreement: dict[Medium, float]  # with each other medium that it meets


class RunInfo(msgspec.Struct, frozen=True, kw_only=True):
    """run.json."""

    format: str = FORMAT
    format_version: int = FORMAT_VERSION
    mediakin_version: str
    sources: tuple[str, ...]
    options: Options
    objects: int
    clusters: int
    skipped: int
    language: str
    media: dict[Medium, MediumSummary]
    quality: dict[str, float]
    items_encoded: int
    items_from_cache: int
    seconds: dict[str, float]  # per stage, summed over its units


class Assignment(msgspec.Struct, frozen=True):
    """A row of assignments.csv."""

    id: str
    cluster: int
    name: str
    confidence: float  # the highest membership
    typicality: float  # how central it is in its cluster, from 0 to 1
    votes: dict[Medium, int]  # the cluster that each of its media would choose alone
