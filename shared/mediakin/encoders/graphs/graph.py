"""Writing an ONNX graph one operation at a time, with its weights in int8."""

from pathlib import Path
from typing import Any

import numpy as np
import onnx_ir as ir
from numpy.typing import DTypeLike, NDArray

from mediakin.encoders.graphs.weights import Affine
from mediakin.numeric.blocks import Floats

Value = ir.Value
RUNTIME_OPERATORS = "com.microsoft"
# x86 without VNNI adds pairs of uint8 × int8 products in 16 bits, and saturates. Two products of
# 255 × 64 still fit, so with weights this small every processor finds the same exact sums.
LARGEST_WEIGHT = 64


class Graph:
    """A graph of one float output. Its first input is called "input"."""

    def __init__(self, dtype: DTypeLike, shape: list[int | str]) -> None:
        self._inputs: list[Value] = []
        self.input = self.add_input("input", dtype, shape)
        self._tape = ir.tape.Tape()

    def add_input(self, name: str, dtype: DTypeLike, shape: list[int | str]) -> Value:
        self._inputs.append(ir.val(name, ir.DataType.from_numpy(np.dtype(dtype)), shape))
        return self._inputs[-1]

    def op(self, kind: str, *inputs: Value | NDArray[Any] | list[int], **attributes: Any) -> Value:
        """Add a standard operator. Arrays and lists among its inputs become constants."""
        return self._tape.op(kind, [self._value(given) for given in inputs], attributes)

    def linear(self, rows: Value, layer: Affine) -> Value:
        """Multiply in integers, with a scale per output and one for all of `rows`."""
        integers, scales = quantise(layer.weight, LARGEST_WEIGHT)
        inputs = [rows, self._value(integers.T), self._value(scales), None, self._value(layer.bias)]
        return self._tape.op("DynamicQuantizeMatMul", inputs, domain=RUNTIME_OPERATORS)

    def linear_by_row(self, rows: Value, layer: Affine) -> Value:
        """Slower than `linear`, but one token's huge values do not round the others to zero."""
        peaks = self.op("Max", self.op("ReduceMax", self.op("Abs", rows), [-1]), np.array(1e-9))
        unbiased = Affine(layer.weight, np.zeros_like(layer.bias))
        product = self.op("Mul", self.linear(self.op("Div", rows, peaks), unbiased), peaks)
        return self.op("Add", product, layer.bias)

    def norm(self, rows: Value, norm: Affine, epsilon: float) -> Value:
        return self.op("LayerNormalization", rows, norm.weight, norm.bias, epsilon=epsilon)

    def look_up(self, table: Floats, ids: Value) -> Value:
        integers, scales = quantise(table, np.iinfo(np.int8).max)
        rows = self.op("Cast", self.op("Gather", integers, ids), to=ir.DataType.FLOAT)
        return self.op("Mul", rows, self.op("Gather", scales[:, None], ids))

    def add_positions(self, tokens: Value, table: Floats) -> Value:
        """Add the first rows of `table` to (1, length, width) tokens."""
        length = self.op("Shape", tokens, start=1, end=2)
        return self.op("Add", tokens, self.op("Slice", table, [0], length))

    def finish(self, output: Value) -> "Graph":
        output.name, output.dtype = "output", ir.DataType.FLOAT
        self._output = output
        return self

    def save(self, path: Path, tensors_file: str) -> None:
        graph = ir.Graph(
            self._inputs,
            [self._output],
            nodes=self._tape.nodes,
            initializers=self._tape.initializers,
            opset_imports={"": 23, RUNTIME_OPERATORS: 1},
            name="encoder",
        )
        # ONNX Runtime maps external data into memory, so workers share one copy of a large table.
        ir.save(ir.Model(graph, ir_version=11), path, external_data=tensors_file)

    def _value(self, given: Value | NDArray[Any] | list[int]) -> Value:
        if isinstance(given, Value):
            return given
        array = np.asarray(given)
        array = np.asarray(array, np.float32 if array.dtype.kind == "f" else None, order="C")
        return self._tape.initializer(ir.tensor(array), f"constant{len(self._tape.initializers)}")


def quantise(matrix: Floats, largest: int) -> tuple[NDArray[np.int8], Floats]:
    """Integers within ±largest and a scale per row, whose product is close to `matrix`."""
    peaks = np.maximum(matrix.max(axis=1), -matrix.min(axis=1))
    scales = np.where(peaks > 0, peaks / largest, 1)
    integers = np.empty(matrix.shape, np.int8)
    for start in range(0, len(matrix), 4096):  # a whole vocabulary at once would double the memory
        block = slice(start, start + 4096)
        integers[block] = np.rint(matrix[block] / scales[block, None])
    return integers, scales
