"""Turning the space in which a pre-norm transformer keeps its tokens, at no cost when it runs.

A few channels hold values so large that the others round to nothing in 8 bits. A rotation spreads
them over all channels, and the layers' weights undo it, so in exact arithmetic nothing changes.
"""

from dataclasses import replace

import numpy as np
from scipy.fft import dct

from mediakin.encoders.graphs.transformer import Layer
from mediakin.encoders.graphs.weights import Affine
from mediakin.numeric.blocks import Floats


class Rotation:
    def __init__(self, width: int) -> None:
        # The cosine transform takes the diagonal to the first axis, and a mirror takes it back.
        # A token so keeps its mean as well as its length, which is all that a layer norm sees.
        normal = np.eye(width)[0] - width**-0.5
        mirror = np.eye(width) - 2 * np.outer(normal, normal) / (normal @ normal)
        # Mixed signs keep the mirror from gathering the first channels into one again.
        signs = np.sign(np.cos(np.arange(width) ** 2))
        self.matrix: Floats = (dct(np.eye(width), norm="ortho") * signs) @ mirror
        self.plain_norm = Affine(np.ones(width), np.zeros(width))

    def writing(self, linear: Affine) -> Affine:
        """The layer or convolution that gives the output of `linear`, turned."""
        return Affine(np.tensordot(self.matrix.T, linear.weight, 1), linear.bias @ self.matrix)

    def reading(self, norm: Affine, linear: Affine) -> Affine:
        """What `norm` and then `linear` do, for turned tokens that have passed `plain_norm`."""
        weight = (linear.weight * norm.weight) @ self.matrix
        return Affine(weight, linear.bias + linear.weight @ norm.bias)

    def layer(self, layer: Layer) -> Layer:
        return replace(
            layer,
            attention_norm=self.plain_norm,
            query=self.reading(layer.attention_norm, layer.query),
            key=self.reading(layer.attention_norm, layer.key),
            value=self.reading(layer.attention_norm, layer.value),
            attended=self.writing(layer.attended),
            feed_forward_norm=self.plain_norm,
            widen=self.reading(layer.feed_forward_norm, layer.widen),
            narrow=self.writing(layer.narrow),
        )
