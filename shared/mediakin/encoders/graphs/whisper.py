"""Whisper: its encoder's states as features, and its encoder and decoder for transcription.

The encoder reads a log-mel spectrogram (1, 80, frames) at its true length, of up to 3,000 frames.
Two frames make a token.
"""

from dataclasses import replace

import numpy as np

from mediakin.encoders.graphs.graph import Graph, Value
from mediakin.encoders.graphs.transformer import Layer, feed_forward, pre_norm
from mediakin.encoders.graphs.weights import Weights

EPSILON = 1e-5
HEAD_WIDTH = 64


def build(weights: Weights) -> Graph:
    """To (layers + 1, tokens, width), which `transformers` calls the hidden states.

    They are the embedded frames, then each layer's output, the last after the final norm.
    """
    weights = weights.under("model.encoder")
    graph = Graph(np.float32, [1, 80, "frames"])
    states = [graph.add_positions(_embed(graph, weights), weights["embed_positions.weight"])]
    for layer in weights.numbered("layers"):
        states.append(pre_norm(graph, states[-1], _layer(layer)))
    states[-1] = graph.norm(states[-1], weights.affine("layer_norm"), EPSILON)
    return graph.finish(graph.op("Concat", *states, axis=0))


def build_encoder(weights: Weights) -> Graph:
    """To each decoder layer's keys and values, (2 × layers, heads, tokens, HEAD_WIDTH).

    Each token has one of the `positions`, so a few can stand for a long silence.
    """
    encoder = weights.under("model.encoder")
    graph = Graph(np.float32, [1, 80, "frames"])
    positions = graph.add_input("positions", np.int64, ["tokens"])
    places = graph.op("Gather", encoder["embed_positions.weight"], positions)
    tokens = graph.op("Add", _embed(graph, encoder), places)
    for each in encoder.numbered("layers"):
        tokens = pre_norm(graph, tokens, replace(_layer(each), outliers=True))
    tokens = graph.norm(tokens, encoder.affine("layer_norm"), EPSILON)
    layers = [_layer(each, "encoder_attn") for each in weights.numbered("model.decoder.layers")]
    heard = [
        graph.op("Transpose", _by_head(graph, graph.linear(tokens, part), layer), perm=[0, 2, 1, 3])
        for layer in layers
        for part in (layer.key, layer.value)
    ]
    return graph.finish(graph.op("Concat", *heard, axis=0))


def build_decoder(weights: Weights) -> Graph:
    """One step, from a token (1, 1) to one vector: its keys and values, then the next's logits.

    `heardN` is row N of the encoder's output, and `saidN` that row of the earlier steps' output.
    """
    weights = weights.under("model.decoder")
    vocabulary = weights.affine("embed_tokens")
    graph = Graph(np.int64, [1, 1])
    layers = weights.numbered("layers")
    rows, width = range(2 * len(layers)), vocabulary.weight.shape[1]
    shape: list[int | str] = [1, width // HEAD_WIDTH, "tokens", HEAD_WIDTH]
    heard = [graph.add_input(f"heard{row}", np.float32, shape) for row in rows]
    said = [graph.add_input(f"said{row}", np.float32, [1, "steps", width]) for row in rows]

    step = graph.op("Shape", said[0], start=1, end=2)
    place = graph.op("Gather", weights["embed_positions.weight"], step)
    token = graph.op("Add", graph.look_up(vocabulary.weight, graph.input), place)
    outputs = []
    for number, each in enumerate(layers):
        pair = slice(2 * number, 2 * number + 2)
        own = _layer(each)
        normed = graph.norm(token, own.attention_norm, EPSILON)
        outputs += [graph.linear(normed, part) for part in (own.key, own.value)]
        so_far = (
            graph.op("Concat", *it, axis=1) for it in zip(said[pair], outputs[pair], strict=True)
        )
        query = graph.linear(normed, own.query)
        mixed = graph.op("Attention", query, *so_far, q_num_heads=own.heads, kv_num_heads=own.heads)
        token = graph.op("Add", token, graph.linear(mixed, own.attended))

        cross = _layer(each, "encoder_attn")
        query = graph.linear(graph.norm(token, cross.attention_norm, EPSILON), cross.query)
        query = graph.op("Reshape", query, [1, cross.heads, 1, HEAD_WIDTH])
        mixed = graph.op("Reshape", graph.op("Attention", query, *heard[pair]), [1, 1, width])
        token = graph.op("Add", token, graph.linear(mixed, cross.attended))

        normed = graph.norm(token, own.feed_forward_norm, EPSILON)
        token = graph.op("Add", token, feed_forward(graph, normed, own))
    logits = graph.linear(graph.norm(token, weights.affine("layer_norm"), EPSILON), vocabulary)
    return graph.finish(graph.op("Concat", *outputs, logits, axis=2))


def _embed(graph: Graph, weights: Weights) -> Value:
    frames = graph.input
    for name, stride in [("conv1", 1), ("conv2", 2)]:
        frames = graph.op("Conv", frames, *weights.affine(name), pads=[1, 1], strides=[stride])
        frames = graph.op("Gelu", frames)
    return graph.op("Transpose", frames, perm=[0, 2, 1])


def _by_head(graph: Graph, tokens: Value, layer: Layer) -> Value:
    return graph.op("Reshape", tokens, [1, -1, layer.heads, HEAD_WIDTH])


def _layer(weights: Weights, attention: str = "self_attn") -> Layer:
    query = weights.affine(f"{attention}.q_proj")
    return Layer(
        query=query,
        key=weights.affine(f"{attention}.k_proj"),
        value=weights.affine(f"{attention}.v_proj"),
        attended=weights.affine(f"{attention}.out_proj"),
        attention_norm=weights.affine(f"{attention}_layer_norm"),
        widen=weights.affine("fc1"),
        narrow=weights.affine("fc2"),
        feed_forward_norm=weights.affine("final_layer_norm"),
        heads=len(query.bias) // HEAD_WIDTH,
        epsilon=EPSILON,
    )
