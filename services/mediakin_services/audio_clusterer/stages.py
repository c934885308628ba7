"""The audio clusterer's stages. What is particular to audio lies in `mediakin.encoders.audio`."""

from mediakin.pipeline.encoding import encode
from mediakin.pipeline.voting import cluster

__all__ = ["cluster", "encode"]
