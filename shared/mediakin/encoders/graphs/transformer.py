"""The transformer layer that every model here is made of. Tokens are (1, length, width)."""

from dataclasses import dataclass

from mediakin.encoders.graphs.graph import Graph, Value
from mediakin.encoders.graphs.weights import Affine


@dataclass(frozen=True)
class Layer:
    query: Affine
    key: Affine
    value: Affine
    attended: Affine
    attention_norm: Affine
    widen: Affine
    narrow: Affine
    feed_forward_norm: Affine
    heads: int
    epsilon: float
    gelu: str = "none"  # or "tanh", as ONNX names the approximations
    outliers: bool = False  # whether a few tokens dwarf the rest inside the feed-forward part


def pre_norm(graph: Graph, tokens: Value, layer: Layer) -> Value:
    normed = graph.norm(tokens, layer.attention_norm, layer.epsilon)
    tokens = graph.op("Add", tokens, attend(graph, normed, normed, layer))
    normed = graph.norm(tokens, layer.feed_forward_norm, layer.epsilon)
    return graph.op("Add", tokens, feed_forward(graph, normed, layer))


def post_norm(graph: Graph, tokens: Value, layer: Layer, *biases: Value) -> Value:
    tokens = graph.op("Add", tokens, attend(graph, tokens, tokens, layer, *biases))
    tokens = graph.norm(tokens, layer.attention_norm, layer.epsilon)
    tokens = graph.op("Add", tokens, feed_forward(graph, tokens, layer))
    return graph.norm(tokens, layer.feed_forward_norm, layer.epsilon)


def attend(graph: Graph, asking: Value, tokens: Value, layer: Layer, *biases: Value) -> Value:
    """A bias of (heads, length, length), if given, is added to the attention scores."""
    mixed = graph.op(
        "Attention",
        graph.linear(asking, layer.query),
        graph.linear(tokens, layer.key),
        graph.linear(tokens, layer.value),
        *biases,
        q_num_heads=layer.heads,
        kv_num_heads=layer.heads,
    )
    return graph.linear(mixed, layer.attended)


def feed_forward(graph: Graph, tokens: Value, layer: Layer) -> Value:
    wide = graph.op("Gelu", graph.linear(tokens, layer.widen), approximate=layer.gelu)
    linear = graph.linear_by_row if layer.outliers else graph.linear
    return linear(wide, layer.narrow)
