"""SigLIP's two towers as ONNX graphs. They are the same encoder, with different ends."""

from collections.abc import Callable
from typing import Any

import numpy as np
from onnx import TensorProto, helper, numpy_helper

from curator.scoring.index.archive import INPUT, PATCHES, TEXT_TOKENS, WIDTH

Weights = Callable[[str], np.ndarray]  # by the publisher's name for a tensor

_LAYERS, _HEADS = 12, 12
_RUNTIME_OPERATORS = {"DynamicQuantizeMatMul", "FastGelu", "MultiHeadAttention"}
# Seven bits: without VNNI, a processor adds pairs of products in 16 bits, and eight would saturate.
_LARGEST_WEIGHT = 63
_LEAST_TOKEN_SCALE = np.float32(0.3)  # or a quiet token's share of GELU's dip would use up half the range


class _Builder:
    def __init__(self, weights: Weights, quantized: bool) -> None:
        self._weights, self._quantized = weights, quantized
        self._nodes: list[Any] = []
        self._constants: list[TensorProto] = []

    def _named(self, value: str | np.ndarray | np.generic) -> str:
        if isinstance(value, str):
            return value
        self._constants.append(numpy_helper.from_array(np.asarray(value), f"constant{len(self._constants)}"))
        return self._constants[-1].name

    def node(self, kind: str, *inputs: str | np.ndarray | np.generic, **attributes: Any) -> str:
        """Add an operator, and return the name of its output. Further outputs have a + for each."""
        names, name = list(map(self._named, inputs)), f"value{len(self._nodes)}"
        outputs = [name + "+" * extra for extra in range(attributes.get("num_outputs", 1))]
        domain = "com.microsoft" if kind in _RUNTIME_OPERATORS else ""
        self._nodes.append(helper.make_node(kind, names, outputs, domain=domain, **attributes))
        return name

    def parameters(self, name: str) -> tuple[np.ndarray, np.ndarray]:
        return self._weights(f"{name}.weight"), self._weights(f"{name}.bias")

    def linear(self, x: str, weight: np.ndarray, bias: np.ndarray) -> str:
        """Stored in half precision, which the runtime widens as it loads."""
        matrix = self.node("Cast", weight.T.astype(np.float16), to=TensorProto.FLOAT)
        return self.node("Add", self.node("MatMul", x, matrix), bias)

    def _encoder_linear(self, x: str, weight: np.ndarray, bias: np.ndarray) -> str:
        if not self._quantized:
            return self.linear(x, weight, bias)
        steps = np.abs(weight).max(axis=1) / _LARGEST_WEIGHT
        # A few tokens are a thousand times the rest, so each token is quantized on a scale of its own.
        largest = self.node("ReduceMax", self.node("Abs", x), np.array([-1]))
        scale = self.node("Max", largest, _LEAST_TOKEN_SCALE)
        product = self.node(
            "DynamicQuantizeMatMul",
            self.node("Div", x, scale),
            np.round(weight.T / steps).astype(np.int8),
            steps,
            np.zeros(len(steps), np.int8),
        )
        return self.node("Add", self.node("Mul", product, scale), bias)

    def norm(self, x: str, name: str) -> str:
        return self.node("LayerNormalization", x, *self.parameters(name), epsilon=1e-6)

    def feed_forward(self, x: str, block: str, norm: str, linear: Callable[..., str]) -> str:
        hidden = linear(self.norm(x, f"{block}.{norm}"), *self.parameters(f"{block}.mlp.fc1"))
        output = linear(self.node("FastGelu", hidden), *self.parameters(f"{block}.mlp.fc2"))
        return self.node("Add", x, output)

    def encoder(self, x: str, tower: str) -> str:
        for block in (f"{tower}.encoder.layers.{layer}" for layer in range(_LAYERS)):
            parts = zip(*(self.parameters(f"{block}.self_attn.{part}_proj") for part in "qkv"), strict=True)
            joined = self._encoder_linear(self.norm(x, f"{block}.layer_norm1"), *map(np.concatenate, parts))
            query = self.node("Split", joined, axis=-1, num_outputs=3)
            mixed = self.node("MultiHeadAttention", query, f"{query}+", f"{query}++", num_heads=_HEADS)
            output = self._encoder_linear(mixed, *self.parameters(f"{block}.self_attn.out_proj"))
            x = self.feed_forward(self.node("Add", x, output), block, "layer_norm2", self._encoder_linear)
        return x

    def finished(self, tokens: int, output: str) -> bytes:
        ends = [(INPUT, [1, tokens, WIDTH]), (output, [1, WIDTH])]
        inputs, outputs = ([helper.make_tensor_value_info(n, TensorProto.FLOAT, shape)] for n, shape in ends)
        graph = helper.make_graph(self._nodes, "tower", inputs, outputs, self._constants)
        operators = [helper.make_opsetid("", 18), helper.make_opsetid("com.microsoft", 1)]
        return helper.make_model(graph, opset_imports=operators, ir_version=9).SerializeToString()


def image_tower(weights: Weights, *, quantized: bool) -> bytes:
    """From a picture's patches, each as (channel, row, column), to its vector."""
    graph, head = _Builder(weights, quantized), "vision_model.head"
    kernel, bias = graph.parameters("vision_model.embeddings.patch_embedding")
    positions = weights("vision_model.embeddings.position_embedding.weight")
    x = graph.encoder(graph.linear(INPUT, kernel.reshape(WIDTH, -1), bias + positions), "vision_model")
    x = graph.norm(x, "vision_model.post_layernorm")

    # The head's one query is a constant, so its keys fold into it, and values are made after pooling.
    query, key, value = weights(f"{head}.attention.in_proj_weight").reshape(3, _HEADS, -1, WIDTH)
    query_bias, _, value_bias = weights(f"{head}.attention.in_proj_bias").reshape(3, _HEADS, -1)
    probe = (query @ weights(f"{head}.probe").ravel() + query_bias) / (WIDTH / _HEADS) ** 0.5
    attention = graph.node("Softmax", graph.node("MatMul", x, np.einsum("hd,hdw->wh", probe, key)), axis=1)
    pooled = graph.node("MatMul", graph.node("Transpose", attention, perm=[0, 2, 1]), x)
    values = graph.node("MatMul", graph.node("Transpose", pooled, perm=[1, 0, 2]), value.transpose(0, 2, 1))
    x = graph.node("Add", graph.node("Reshape", values, np.array([1, WIDTH])), value_bias.ravel())
    x = graph.linear(x, *graph.parameters(f"{head}.attention.out_proj"))
    return graph.finished(PATCHES, graph.feed_forward(x, head, "layernorm", graph.linear))


def text_tower(weights: Weights) -> bytes:
    """From a text's rows of the vocabulary to its vector, which is read at the last position."""
    graph = _Builder(weights, quantized=True)
    x = graph.node("Add", INPUT, weights("text_model.embeddings.position_embedding.weight"))
    last = graph.node("Gather", graph.encoder(x, "text_model"), np.array(TEXT_TOKENS - 1), axis=1)
    x = graph.linear(graph.norm(last, "text_model.final_layer_norm"), *graph.parameters("text_model.head"))
    return graph.finished(TEXT_TOKENS, x)
