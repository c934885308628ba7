"""SigLIP's two towers, which map pictures and sentences into one space."""

import math
from dataclasses import replace

import numpy as np

from mediakin.encoders.graphs.graph import Graph, Value
from mediakin.encoders.graphs.patches import embed_patches
from mediakin.encoders.graphs.transformer import Layer, attend, feed_forward, pre_norm
from mediakin.encoders.graphs.weights import Affine, Weights
from mediakin.numeric.blocks import Floats

EPSILON = 1e-6
PATCH = 16
POSITIONS = "embeddings.position_embedding.weight"


def build_image(weights: Weights, side: int) -> Graph:
    """A picture's bytes (side, side, 3) to (1, width)."""
    weights = weights.under("vision_model")
    graph = Graph(np.uint8, [side, side, 3])
    projection = weights.affine("embeddings.patch_embedding")
    tokens = embed_patches(graph, projection, side // PATCH, mean=0.5, deviation=0.5)
    tokens = graph.add_positions(tokens, pick_positions(weights[POSITIONS], side // PATCH))
    tokens = _encode(graph, tokens, weights)
    tokens = graph.norm(tokens, weights.affine("post_layernorm"), EPSILON)
    head = _pooling_layer(weights)
    pooled = attend(graph, graph.op("Identity", weights["head.probe"]), tokens, head)
    normed = graph.norm(pooled, head.feed_forward_norm, EPSILON)
    pooled = graph.op("Add", pooled, feed_forward(graph, normed, head))
    return graph.finish(graph.op("Flatten", pooled))


def build_text(weights: Weights) -> Graph:
    """Token ids (1, length), padded as in training, to (1, width)."""
    weights = weights.under("text_model")
    graph = Graph(np.int64, [1, "length"])
    tokens = graph.look_up(weights["embeddings.token_embedding.weight"], graph.input)
    tokens = graph.add_positions(tokens, weights[POSITIONS])
    last = graph.op("Gather", _encode(graph, tokens, weights), np.array(-1), axis=1)
    last = graph.norm(last, weights.affine("final_layer_norm"), EPSILON)
    return graph.finish(graph.linear(last, weights.affine("head")))


def pick_positions(positions: Floats, grid: int) -> Floats:
    """The position embeddings of evenly spread rows and columns, for a square of grid × grid.

    Interpolated ones, which the model has never seen, give far worse features.
    """
    trained = math.isqrt(len(positions))
    kept = np.linspace(0, trained - 1, grid).round().astype(int)
    picked: Floats = positions[(kept[:, None] * trained + kept).ravel()]
    return picked


def _encode(graph: Graph, tokens: Value, tower: Weights) -> Value:
    for layer in tower.numbered("encoder.layers"):
        tokens = pre_norm(graph, tokens, _layer(layer))
    return tokens


def _layer(weights: Weights) -> Layer:
    return Layer(
        query=weights.affine("self_attn.q_proj"),
        key=weights.affine("self_attn.k_proj"),
        value=weights.affine("self_attn.v_proj"),
        attended=weights.affine("self_attn.out_proj"),
        attention_norm=weights.affine("layer_norm1"),
        widen=weights.affine("mlp.fc1"),
        narrow=weights.affine("mlp.fc2"),
        feed_forward_norm=weights.affine("layer_norm2"),
        heads=12,
        epsilon=EPSILON,
        gelu="tanh",
        outliers=True,
    )


def _pooling_layer(tower: Weights) -> Layer:
    head = tower.under("head")
    packed = (np.split(head[f"attention.in_proj_{part}"], 3) for part in ("weight", "bias"))
    query, key, value = map(Affine, *packed)
    return replace(
        _layer(tower.under("encoder.layers.0")),
        query=query,
        key=key,
        value=value,
        attended=head.affine("attention.out_proj"),
        widen=head.affine("mlp.fc1"),
        narrow=head.affine("mlp.fc2"),
        feed_forward_norm=head.affine("layernorm"),
    )
