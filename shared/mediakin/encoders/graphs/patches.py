"""A picture's pixels to the tokens of a vision transformer."""

import numpy as np
import onnx_ir as ir
from numpy.typing import ArrayLike

from mediakin.encoders.graphs.graph import Graph, Value
from mediakin.encoders.graphs.weights import Affine


def embed_patches(
    graph: Graph, convolution: Affine, grid: int, mean: ArrayLike, deviation: ArrayLike
) -> Value:
    """The graph's input of (side, side, 3) bytes to (1, grid², width).

    The model expects (pixel / 255 - mean) / deviation, which is folded into the weights.
    """
    width, _, patch, _ = convolution.weight.shape
    weight = convolution.weight.transpose(0, 2, 3, 1) / np.asarray(deviation)
    bias = convolution.bias - (weight * np.asarray(mean)).sum(axis=(1, 2, 3))
    pixels = graph.op("Reshape", graph.input, [grid, patch, grid, patch * 3])
    pixels = graph.op("Transpose", pixels, perm=[0, 2, 1, 3])
    pixels = graph.op("Cast", graph.op("Reshape", pixels, [1, grid**2, -1]), to=ir.DataType.FLOAT)
    # In floats: rounded weights no longer cancel on flat colour, which drawings are full of.
    tokens = graph.op("MatMul", pixels, weight.reshape(width, -1).T / 255)
    return graph.op("Add", tokens, bias)
