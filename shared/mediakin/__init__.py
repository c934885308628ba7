"""Named fuzzy clusters from objects that mix text, images, audio and video."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from mediakin.api import add, load, run
    from mediakin.clustering.consensus import ConsensusClustering
    from mediakin.errors import MediakinError
    from mediakin.result.reader import Result

__version__ = "0.1.0"
__all__ = ["ConsensusClustering", "MediakinError", "Result", "add", "load", "run"]

# Loaded on first use, so that a worker or `mediakin --help` does not pay for scikit-learn.
_HOMES = {
    "ConsensusClustering": "mediakin.clustering.consensus",
    "MediakinError": "mediakin.errors",
    "Result": "mediakin.result.reader",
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
