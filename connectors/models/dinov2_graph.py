"""Writes DINOv2-small (Oquab and others 2023) as an ONNX graph, from its published weights.

Inputs: `patches` [n, 14 * 14 * 3] RGB from 0 to 255, row by row; `rows` [r, 37] and `columns` [c, 37], which
resample the 37 x 37 table of positions to the picture's r x c = n patches.
Output: `tokens` [1, 1 + n, 768], the class token first: the model's own output, then that of its eighth block, which
still tells one animal from its neighbour.
"""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray
from onnx import ModelProto, NodeProto, TensorProto, helper, numpy_helper

WIDTH, HEADS, BLOCKS, TABLE_SIDE = 384, 6, 12, 37
MIDDLE_BLOCK = 8
PIXEL_MEAN = np.array([0.485, 0.456, 0.406], np.float32) * 255
PIXEL_SPREAD = np.array([0.229, 0.224, 0.225], np.float32) * 255
# Without VNNI, x86 adds pairs of products in 16 bits: 2 * 255 * 64 fits and 2 * 255 * 127 does not.
LARGEST_WEIGHT = 64
FUSED = "com.microsoft"

Floats = NDArray[np.float32]


class _Builder:
    def __init__(self, weights: Mapping[str, Floats], quantised: bool) -> None:
        self.weights = weights
        self.quantised = quantised
        self.nodes: list[NodeProto] = []
        self.constants: list[TensorProto] = []

    def node(self, operator: str, *inputs: str | NDArray[Any], **attributes: Any) -> str:
        names = [value if isinstance(value, str) else self.constant(value) for value in inputs]
        output = f"{operator}_{len(self.nodes)}"
        self.nodes.append(helper.make_node(operator, names, [output], **attributes))
        return output

    def constant(self, value: NDArray[Any]) -> str:
        self.constants.append(numpy_helper.from_array(np.ascontiguousarray(value), f"constant_{len(self.constants)}"))
        return self.constants[-1].name

    def layer(self, name: str) -> tuple[Floats, Floats]:
        """A layer's weights, as [inputs, outputs], and its bias."""
        return self.weights[f"{name}.weight"].T, self.weights[f"{name}.bias"]

    def linear(self, x: str, weight: Floats, bias: Floats) -> str:
        if not self.quantised:
            return self.node("Add", self.node("MatMul", x, weight), bias)
        step = np.maximum(np.abs(weight).max(axis=0), 1e-12) / LARGEST_WEIGHT
        whole = np.rint(weight / step).astype(np.int8)
        return self.node("DynamicQuantizeMatMul", x, whole, step, "", bias, domain=FUSED)

    def normalised(self, x: str, name: str) -> str:
        return self.node("LayerNormalization", x, *self.layer(name), epsilon=1e-6)

    def embedded(self) -> str:
        kernel = self.weights["embeddings.patch_embeddings.projection.weight"].transpose(2, 3, 1, 0)
        kernel = kernel / PIXEL_SPREAD[:, None]
        bias = self.weights["embeddings.patch_embeddings.projection.bias"]
        bias = bias - np.einsum("yxco,c->o", kernel, PIXEL_MEAN)
        patches = self.node("Gemm", "patches", kernel.reshape(-1, WIDTH), bias)
        table = self.weights["embeddings.position_embeddings"][0]
        by_row = self.node("MatMul", "rows", table[1:].reshape(TABLE_SIDE, -1))
        by_row = self.node("Reshape", by_row, np.array([-1, TABLE_SIDE, WIDTH]))
        positions = self.node("Reshape", self.node("MatMul", "columns", by_row), np.array([-1, WIDTH]))
        first = self.weights["embeddings.cls_token"][0] + table[:1]
        tokens = self.node("Concat", first, self.node("Add", patches, positions), axis=0)
        return self.node("Unsqueeze", tokens, np.array([0]))

    def added(self, x: str, update: str, layer: str, scale: str) -> str:
        weight, bias = self.layer(layer)
        gain = self.weights[f"{scale}.lambda1"]
        return self.node("Add", x, self.linear(update, weight * gain, bias * gain))

    def block(self, x: str, name: str) -> str:
        y = self.normalised(x, f"{name}.norm1")
        parts = [
            self.linear(y, *self.layer(f"{name}.attention.attention.{part}")) for part in ("query", "key", "value")
        ]
        y = self.node("MultiHeadAttention", *parts, num_heads=HEADS, domain=FUSED)
        x = self.added(x, y, f"{name}.attention.output.dense", f"{name}.layer_scale1")
        y = self.linear(self.normalised(x, f"{name}.norm2"), *self.layer(f"{name}.mlp.fc1"))
        return self.added(x, self.node("Gelu", y, domain=FUSED), f"{name}.mlp.fc2", f"{name}.layer_scale2")


def build(weights: Mapping[str, Floats], quantised: bool) -> ModelProto:
    """The graph for weights named as on the Hugging Face hub; `quantised` multiplies in 8-bit integers."""
    builder = _Builder(weights, quantised)
    x = builder.embedded()
    for index in range(BLOCKS):
        x = builder.block(x, f"encoder.layer.{index}")
        if index + 1 == MIDDLE_BLOCK:
            middle = builder.node("LayerNormalization", x, np.ones(WIDTH, np.float32))
    builder.node("Concat", builder.normalised(x, "layernorm"), middle, axis=2)
    builder.nodes[-1].output[0] = "tokens"
    shapes: dict[str, list[str | int]] = {
        "patches": ["n", 14 * 14 * 3],
        "rows": ["r", TABLE_SIDE],
        "columns": ["c", TABLE_SIDE],
    }
    inputs = [helper.make_tensor_value_info(name, TensorProto.FLOAT, shape) for name, shape in shapes.items()]
    output = helper.make_tensor_value_info("tokens", TensorProto.FLOAT, [1, "t", 2 * WIDTH])
    graph = helper.make_graph(builder.nodes, "dinov2-small", inputs, [output], builder.constants)
    opsets = [helper.make_opsetid("", 17), helper.make_opsetid(FUSED, 1)]
    return helper.make_model(graph, opset_imports=opsets, ir_version=8)
