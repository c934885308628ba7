"""Named fuzzy clusters from objects that mix text, images, audio and video."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from mediakin.api import add, load, run
    from mediakin.clustering.consensus import ConsensusClustering
    from mediakin.errors import MediakinError
    from mediakin.methods.estimators.fuzzy import FuzzyCMeans, KernelFuzzyCMeans
    from mediakin.methods.estimators.media import TwoStageClustering, VoteClustering
    from mediakin.methods.estimators.stars import BestStar, Cliques, FullStars, Stars
    from mediakin.result.reader import Result

__version__ = "0.1.0"
__all__ = [
    "BestStar",
    "Cliques",
    "ConsensusClustering",
    "FullStars",
    "FuzzyCMeans",
    "KernelFuzzyCMeans",
    "MediakinError",
    "Result",
    "Stars",
    "TwoStageClustering",
    "VoteClustering",
    "add",
    "load",
    "run",
]

# Loaded on first use, so that a worker or `mediakin --help` does not pay for scikit-learn.
_HOMES = {
    "ConsensusClustering": "mediakin.clustering.consensus",
    "MediakinError": "mediakin.errors",
    "Result": "mediakin.result.reader",
    "BestStar": "mediakin.methods.estimators.stars",
    "Cliques": "mediakin.methods.estimators.stars",
    "FullStars": "mediakin.methods.estimators.stars",
    "FuzzyCMeans": "mediakin.methods.estimators.fuzzy",
    "KernelFuzzyCMeans": "mediakin.methods.estimators.fuzzy",
    "Stars": "mediakin.methods.estimators.stars",
    "TwoStageClustering": "mediakin.methods.estimators.media",
    "VoteClustering": "mediakin.methods.estimators.media",
    "add": "mediakin.api",
    "load": "mediakin.api",
    "run": "mediakin.api",
}


def __getattr__(name: str) -> object:
    if name not in _HOMES:
        raise AttributeError(f"module 'mediakin' has no attribute {name!r}")
    return getattr(import_module(_HOMES[name]), name)


def __dir__() -> list[str]:
    return __all__
