"""A published convolutional model with most of its arithmetic in int8, as in `encoders.graphs`."""

from pathlib import Path

import numpy as np
import onnx_ir as ir
from onnx_ir.passes.common import IdentityEliminationPass, RemoveUnusedNodesPass

from mediakin.encoders.graphs.graph import LARGEST_WEIGHT, RUNTIME_OPERATORS, quantise

# With fewer channels, or for attention's small matrices, converting costs what it saves.
FEWEST_CHANNELS, FEWEST_COLUMNS = 192, 1000


def quantised(path: Path) -> bytes:
    model = ir.load(path)
    IdentityEliminationPass()(model)
    model.opset_imports[RUNTIME_OPERATORS] = 1
    for add in [node for node in model.graph if node.op_type == "Add"]:
        products, bias = (value for value in add.inputs if value)
        layer = products.producer()
        if layer and layer.op_type in ("Conv", "MatMul") and bias.const_value:
            tape = ir.tape.Tape(model.graph)
            if output := _with_bias(tape, layer, bias.const_value.numpy().ravel()):
                add.outputs[0].replace_all_uses_with(output)
    RemoveUnusedNodesPass()(model)
    model.graph.sort()
    return bytes(ir.to_proto(model).SerializeToString())


def _with_bias(tape: ir.tape.Tape, layer: ir.Node, bias: np.ndarray) -> ir.Value | None:
    """The layer and its bias as one operation, where that is faster."""
    given, weights = layer.inputs
    assert weights
    assert weights.const_value
    matrix = weights.const_value.numpy()

    def constant(name: str, array: np.ndarray) -> ir.Value:
        return tape.initializer(ir.tensor(np.ascontiguousarray(array)), f"{weights.name}.{name}")

    def linear(rows: ir.Value | None, matrix: np.ndarray) -> ir.Value:
        integers, scales = quantise(matrix, LARGEST_WEIGHT)
        factors = constant("integers", integers.T), constant("scales", scales)
        inputs = [rows, *factors, None, constant("bias", bias)]
        return tape.op("DynamicQuantizeMatMul", inputs, domain=RUNTIME_OPERATORS)

    if layer.op_type == "MatMul":
        return linear(given, matrix.T) if matrix.shape[1] >= FEWEST_COLUMNS else None
    if matrix.shape[2:] != (1, 1) or min(matrix.shape[:2]) < FEWEST_CHANNELS:
        return tape.op("Conv", [given, weights, constant("bias", bias)], dict(layer.attributes))
    # ONNX Runtime cancels these transpositions between one such layer and the next.
    rows = tape.op("Transpose", [given], {"perm": [0, 2, 3, 1]})
    return tape.op("Transpose", [linear(rows, matrix[:, :, 0, 0])], {"perm": [0, 3, 1, 2]})
