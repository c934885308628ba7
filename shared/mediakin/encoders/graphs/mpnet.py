"""MPNet sentence encoders: token ids (1, length) to the mean of their states (1, width).

MPNet is BERT with a learned bias on attention, which depends on the distance between two tokens.
"""

import numpy as np
from numpy.typing import NDArray

from mediakin.encoders.graphs.graph import Graph
from mediakin.encoders.graphs.transformer import Layer, post_norm
from mediakin.encoders.graphs.weights import Weights

EPSILON = 1e-5
FIRST_POSITION = 2  # the two before it stand for padding


def build(weights: Weights) -> Graph:
    graph = Graph(np.int64, [1, "length"])
    embeddings = weights.under("embeddings")
    positions = embeddings["position_embeddings.weight"][FIRST_POSITION:]
    tokens = graph.look_up(embeddings["word_embeddings.weight"], graph.input)
    tokens = graph.add_positions(tokens, positions)
    tokens = graph.norm(tokens, embeddings.affine("LayerNorm"), EPSILON)
    length = graph.op("Shape", graph.input, start=1)
    square = graph.op("Concat", length, length, axis=0)
    buckets = graph.op("Slice", _distance_buckets(len(positions)), [0, 0], square)
    bias = graph.op("Gather", weights["encoder.relative_attention_bias.weight"].T, buckets, axis=1)
    for layer in weights.numbered("encoder.layer"):
        tokens = post_norm(graph, tokens, _layer(layer), bias)
    return graph.finish(graph.op("ReduceMean", tokens, [1], keepdims=0))


def _distance_buckets(length: int) -> NDArray[np.int64]:
    """Sixteen buckets each way: one for each distance under 8, then two for each doubling."""
    offsets = np.arange(length) - np.arange(length)[:, None]
    edges = [*range(1, 8), *(8 * 2 ** (step / 2) for step in range(8))]
    buckets: NDArray[np.int64] = np.digitize(np.abs(offsets), edges) + 16 * (offsets > 0)
    return buckets


def _layer(weights: Weights) -> Layer:
    return Layer(
        query=weights.affine("attention.attn.q"),
        key=weights.affine("attention.attn.k"),
        value=weights.affine("attention.attn.v"),
        attended=weights.affine("attention.attn.o"),
        attention_norm=weights.affine("attention.LayerNorm"),
        widen=weights.affine("intermediate.dense"),
        narrow=weights.affine("output.dense"),
        feed_forward_norm=weights.affine("output.LayerNorm"),
        heads=12,
        epsilon=EPSILON,
        outliers=True,
    )
