"""The image clusterer's stages. What is particular to image lies in `mediakin.encoders.image`."""

from mediakin.pipeline.encoding import encode
from mediakin.pipeline.fitting import fit_encoder
from mediakin.pipeline.voting import cluster

__all__ = ["cluster", "encode", "fit_encoder"]
