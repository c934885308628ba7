import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays

from mediakin.encoders.graphs.graph import LARGEST_WEIGHT, Graph, quantise
from mediakin.encoders.graphs.weights import Affine
from mediakin.encoders.onnx_model import OnnxSession

values = st.integers(-(10**6), 10**6).map(lambda value: value / 1024)


def run(folder, operation, rows, layer):
    graph = Graph(np.float32, list(rows.shape))
    graph.finish(operation(graph, graph.input, layer)).save(folder / "model.onnx", "tensors")
    return OnnxSession(folder)(rows.astype(np.float32))


@given(arrays(np.float32, array_shapes(min_dims=2, max_dims=2), elements=values))
def test_quantised_weights_are_within_half_a_step_and_cannot_saturate(matrix):
    integers, scales = quantise(matrix, LARGEST_WEIGHT)
    assert np.all(np.abs(integers * scales[:, None] - matrix) <= 0.501 * scales[:, None])
    assert 2 * 255 * int(np.abs(integers).max()) <= np.iinfo(np.int16).max


@pytest.mark.parametrize("operation", [Graph.linear, Graph.linear_by_row])
def test_the_largest_products_are_summed_exactly(operation, tmp_path):
    layer = Affine(np.repeat([[1.0], [-1.0]], 256, axis=1), np.array([0.5, 0.25]))
    output = run(tmp_path, operation, np.ones((3, 256)), layer)
    np.testing.assert_allclose(output, [[256.5, -255.75]] * 3, rtol=1e-5)


def test_scaling_by_row_keeps_small_rows_beside_a_huge_one(tmp_path):
    random = np.random.default_rng(0)
    rows = random.normal(size=(4, 64)) * [[1000], [1], [1], [0]]
    layer = Affine(random.normal(size=(32, 64)) / 8, random.normal(size=32))
    output = run(tmp_path, Graph.linear_by_row, rows, layer)
    np.testing.assert_allclose(output[1:], rows[1:] @ layer.weight.T + layer.bias, atol=0.05)
