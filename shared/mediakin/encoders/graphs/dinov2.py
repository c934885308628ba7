"""DINOv2: a picture's bytes (side, side, 3) to (1, width)."""

import math

import numpy as np

from mediakin.encoders.graphs.graph import Graph
from mediakin.encoders.graphs.patches import embed_patches
from mediakin.encoders.graphs.rotation import Rotation
from mediakin.encoders.graphs.transformer import Layer, pre_norm
from mediakin.encoders.graphs.weights import Affine, Weights
from mediakin.numeric.blocks import Floats

EPSILON = 1e-6
PATCH = 14
MEAN, DEVIATION = (0.485, 0.456, 0.406), (0.229, 0.224, 0.225)


def build(weights: Weights, side: int) -> Graph:
    graph = Graph(np.uint8, [side, side, 3])
    grid = side // PATCH
    embeddings = weights.under("embeddings")
    final_norm = weights.affine("layernorm")
    rotation = Rotation(len(final_norm.bias))
    class_token = embeddings["cls_token"] @ rotation.matrix
    positions = embeddings["position_embeddings"][0] @ rotation.matrix
    projection = rotation.writing(embeddings.affine("patch_embeddings.projection"))
    patches = embed_patches(graph, projection, grid, MEAN, DEVIATION)
    patches = graph.op("Add", patches, _resample(positions[1:], grid))
    tokens = graph.op("Concat", class_token + positions[0], patches, axis=1)
    for layer in weights.numbered("encoder.layer"):
        tokens = pre_norm(graph, tokens, rotation.layer(_layer(layer)))
    tokens = graph.norm(tokens, rotation.plain_norm, EPSILON)
    # The class token tells what is shown and the patches' mean in what setting. Their sum clusters
    # better than the class token does with half as many pixels again.
    subject = graph.op("Gather", tokens, np.array(0), axis=1)
    patches = graph.op("Slice", tokens, [1], [1 + grid**2], [1])
    setting = graph.op("ReduceMean", patches, [1], keepdims=0)
    back = rotation.matrix.T * final_norm.weight
    units = [
        graph.op("LpNormalization", graph.op("Gemm", vector, back, final_norm.bias))
        for vector in (subject, setting)
    ]
    return graph.finish(graph.op("Add", *units))


def _resample(positions: Floats, grid: int) -> Floats:
    """The position embeddings of a square of patches, for a square of grid × grid."""
    trained = math.isqrt(len(positions))
    centres = (np.arange(grid) + 0.5) * trained / grid - 0.5
    distance = np.abs(centres[:, None] - np.arange(trained))
    # PyTorch's bicubic kernel, which unlike Pillow's does not smooth as it shrinks.
    near = (1.25 * distance - 2.25) * distance**2 + 1
    far = -0.75 * (distance - 1) * (distance - 2) ** 2
    kernel = np.select([distance < 1, distance < 2], [near, far])
    return np.kron(kernel, kernel) @ positions


def _layer(weights: Weights) -> Layer:
    return Layer(
        query=weights.affine("attention.attention.query"),
        key=weights.affine("attention.attention.key"),
        value=weights.affine("attention.attention.value"),
        attended=_scaled(weights.affine("attention.output.dense"), weights["layer_scale1.lambda1"]),
        attention_norm=weights.affine("norm1"),
        widen=weights.affine("mlp.fc1"),
        narrow=_scaled(weights.affine("mlp.fc2"), weights["layer_scale2.lambda1"]),
        feed_forward_norm=weights.affine("norm2"),
        heads=6,
        epsilon=EPSILON,
    )


def _scaled(linear: Affine, scales: Floats) -> Affine:
    return Affine(linear.weight * scales[:, None], linear.bias * scales)
