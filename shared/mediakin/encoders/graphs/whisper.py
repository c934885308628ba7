"""Whisper's encoder: a log-mel spectrogram (1, 80, frames) to (layers + 1, frames / 2, width).

A clip keeps its true length, of up to 3,000 frames. The output stacks what `transformers` calls
the hidden states: the embedded frames, then each layer's output, the last after the final norm.
"""

import numpy as np

from mediakin.encoders.graphs.graph import Graph
from mediakin.encoders.graphs.transformer import Layer, pre_norm
from mediakin.encoders.graphs.weights import Weights

EPSILON = 1e-5
HEAD_WIDTH = 64


def build(weights: Weights) -> Graph:
    weights = weights.under("model.encoder")
    graph = Graph(np.float32, [1, 80, "frames"])
    frames = graph.input
    for name, stride in [("conv1", 1), ("conv2", 2)]:
        frames = graph.op("Conv", frames, *weights.affine(name), pads=[1, 1], strides=[stride])
        frames = graph.op("Gelu", frames)
    tokens = graph.op("Transpose", frames, perm=[0, 2, 1])
    states = [graph.add_positions(tokens, weights["embed_positions.weight"])]
    for layer in weights.numbered("layers"):
        states.append(pre_norm(graph, states[-1], _layer(layer)))
    states[-1] = graph.norm(states[-1], weights.affine("layer_norm"), EPSILON)
    return graph.finish(graph.op("Concat", *states, axis=0))


def _layer(weights: Weights) -> Layer:
    query = weights.affine("self_attn.q_proj")
    return Layer(
        query=query,
        key=weights.affine("self_attn.k_proj"),
        value=weights.affine("self_attn.v_proj"),
        attended=weights.affine("self_attn.out_proj"),
        attention_norm=weights.affine("self_attn_layer_norm"),
        widen=weights.affine("fc1"),
        narrow=weights.affine("fc2"),
        feed_forward_norm=weights.affine("final_layer_norm"),
        heads=len(query.bias) // HEAD_WIDTH,
        epsilon=EPSILON,
    )
