"""Named fuzzy clusters from objects that mix text, images, audio and video."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from mediakin.api.result import Result
    from mediakin.api.running import add, load, run
    from mediakin.errors import MediakinError
    from mediakin.methods.estimators.consensus import ConsensusClustering
    from mediakin.methods.estimators.fuzzy import FuzzyCMeans, KernelFuzzyCMeans
    from mediakin.methods.estimators.media import TwoStageClustering, VoteClustering
    from mediakin.methods.estimators.stars import BestStar, Cliques, FullStars, Stars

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
    "api.result": ["Result"],
    "api.running": ["add", "load", "run"],
    "errors": ["MediakinError"],
    "methods.estimators.consensus": ["ConsensusClustering"],
    "methods.estimators.fuzzy": ["FuzzyCMeans", "KernelFuzzyCMeans"],
    "methods.estimators.media": ["TwoStageClustering", "VoteClustering"],
    "methods.estimators.stars": ["BestStar", "Cliques", "FullStars", "Stars"],
}


def __getattr__(name: str) -> object:
    for home, names in _HOMES.items():
        if name in names:
            return getattr(import_module(f"mediakin.{home}"), name)
    raise AttributeError(f"module 'mediakin' has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
