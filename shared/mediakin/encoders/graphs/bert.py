"""BERT sentence encoders: token ids (1, length) to the mean of their states (1, width)."""

import numpy as np

from mediakin.encoders.graphs.graph import Graph
from mediakin.encoders.graphs.transformer import Layer, post_norm
from mediakin.encoders.graphs.weights import Weights

EPSILON = 1e-12


def build(weights: Weights) -> Graph:
    graph = Graph(np.int64, [1, "length"])
    embeddings = weights.under("embeddings")
    tokens = graph.look_up(embeddings["word_embeddings.weight"], graph.input)
    first_sentence = embeddings["token_type_embeddings.weight"][0]
    tokens = graph.add_positions(tokens, embeddings["position_embeddings.weight"] + first_sentence)
    tokens = graph.norm(tokens, embeddings.affine("LayerNorm"), EPSILON)
    for layer in weights.numbered("encoder.layer"):
        tokens = post_norm(graph, tokens, _layer(layer))
    return graph.finish(graph.op("ReduceMean", tokens, [1], keepdims=0))


def _layer(weights: Weights) -> Layer:
    return Layer(
        query=weights.affine("attention.self.query"),
        key=weights.affine("attention.self.key"),
        value=weights.affine("attention.self.value"),
        attended=weights.affine("attention.output.dense"),
        attention_norm=weights.affine("attention.output.LayerNorm"),
        widen=weights.affine("intermediate.dense"),
        narrow=weights.affine("output.dense"),
        feed_forward_norm=weights.affine("output.LayerNorm"),
        heads=12,
        epsilon=EPSILON,
    )
