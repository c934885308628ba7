"""The video clusterer's stages. What is particular to video lies in `mediakin.encoders.video`."""

from mediakin.pipeline.encoding import encode_batch as encode
from mediakin.pipeline.fitting import fit_encoder
from mediakin.pipeline.voting import cluster

__all__ = ["cluster", "encode", "fit_encoder"]
