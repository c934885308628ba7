"""The text clusterer's stages. What is particular to text lies in `mediakin.encoders.text`."""

from mediakin.pipeline.encoding import encode_batch as encode
from mediakin.pipeline.fitting import fit_encoder
from mediakin.pipeline.voting import cluster

__all__ = ["cluster", "encode", "fit_encoder"]
