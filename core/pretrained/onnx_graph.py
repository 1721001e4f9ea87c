"""A BERT encoder as an ONNX graph, built from its weights without PyTorch."""

from collections.abc import Mapping, Sequence
from typing import Any, Literal

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper
from safetensors import safe_open

from core.pretrained import hub

_RUNTIME = "com.microsoft"  # The domain of onnxruntime's own fused operators.
_OPSETS, _IR_VERSION = {"": 17, _RUNTIME: 1}, 8  # The oldest that have LayerNormalization.
# AVX2 adds two products of bytes in 16 bits, which weights of a full 8 bits would overflow.
_LARGEST_WEIGHT, _LARGEST_EMBEDDING = 63, 127
_GELU_DIP, _ZERO_AFTER_GELU = 0.17, 24  # GELU is never below −0.17, which needs few of the bytes.
_ROWS_AT_ONCE = 8192

_Role = Literal["attention", "widening", "narrowing"]  # Of a dense layer.


def mean_states(name: str, layers: Sequence[int], bits: int) -> bytes:
    """Return a graph from one text's (1, pieces) `ids` to `means`: the mean states after each of
    the `layers`, side by side. In 8 bits, the dense layers multiply integers."""
    settings = hub.load_settings(name, "config.json")
    with safe_open(hub.fetch(name, "model.safetensors"), "numpy") as weights:
        bert = (_QuantisedBert if bits == 8 else _Bert)(weights, settings)
        states = [bert.embedded("ids")]
        for number in range(max(layers)):
            states.append(bert.layer(states[-1], f"encoder.layer.{number}"))
    means = [bert.op("ReduceMean", states[n], axes=[0]) for n in layers]

    graph, width = bert.model.graph, len(layers) * settings["hidden_size"]
    graph.node.append(helper.make_node("Concat", means, ["means"], axis=1))
    graph.input.append(helper.make_tensor_value_info("ids", TensorProto.INT64, [1, "pieces"]))
    graph.output.append(helper.make_tensor_value_info("means", TensorProto.FLOAT, [1, width]))
    return bytes(bert.model.SerializeToString())


class _Bert:
    """Each method adds nodes to the graph, and returns the name of their result."""

    def __init__(self, weights: Any, settings: Mapping[str, Any]) -> None:
        assert (settings["model_type"], settings["hidden_act"]) == ("bert", "gelu")
        self._weights, self._epsilon = weights, settings["layer_norm_eps"]
        self._width, self._heads = settings["hidden_size"], settings["num_attention_heads"]
        opsets = [helper.make_opsetid(*opset) for opset in _OPSETS.items()]
        self.model = onnx.ModelProto(ir_version=_IR_VERSION, opset_import=opsets)
        self.model.graph.name = "encoder"

    def op(self, kind: str, *inputs: object, **attributes: Any) -> str:
        names = [own if isinstance(own, str) else self._constant(own) for own in inputs]
        result = f"x{len(self.model.graph.node)}"
        self.model.graph.node.append(helper.make_node(kind, names, [result], **attributes))
        return result

    def _constant(self, value: object) -> str:
        name = f"c{len(self.model.graph.initializer)}"
        self.model.graph.initializer.append(numpy_helper.from_array(np.asarray(value), name))
        return name

    def _read(self, name: str) -> np.ndarray:
        return np.asarray(self._weights.get_tensor(name), np.float32)

    def embedded(self, ids: str) -> str:
        places, kinds = (
            self._read(f"embeddings.{n}_embeddings.weight") for n in ("position", "token_type")
        )
        words = self._looked_up("embeddings.word_embeddings.weight", self.op("Squeeze", ids, [0]))
        added = self.op("Slice", places + kinds[0], [0], self.op("Shape", ids, start=1))
        return self._normalised(self.op("Add", words, added), "embeddings")  # (pieces, width)

    def layer(self, x: str, at: str) -> str:
        attended = self._attention(x, f"{at}.attention.self")
        attended = self._dense(attended, "attention", f"{at}.attention.output.dense")
        x = self._normalised(self.op("Add", x, attended), f"{at}.attention.output")
        hidden = self._dense(x, "widening", f"{at}.intermediate.dense")
        change = self._dense(
            self.op("Gelu", hidden, domain=_RUNTIME), "narrowing", f"{at}.output.dense"
        )
        return self._normalised(self.op("Add", x, change), f"{at}.output")

    def _attention(self, x: str, at: str) -> str:
        size = self._width // self._heads
        together = self._dense(x, "attention", f"{at}.query", f"{at}.key", f"{at}.value")
        by_head = self.op("Reshape", together, [-1, 3, self._heads, size])
        by_head = self.op("Transpose", by_head, perm=[1, 2, 0, 3])
        q, k, v = (self.op("Gather", by_head, n) for n in range(3))  # (heads, pieces, size)
        scores = self.op("FusedMatMul", q, k, transB=1, alpha=size**-0.5, domain=_RUNTIME)
        mixed = self.op("MatMul", self.op("Softmax", scores), v)
        return self.op("Reshape", self.op("Transpose", mixed, perm=[1, 0, 2]), [-1, self._width])

    def _dense(self, x: str, role: _Role, *layers: str) -> str:
        """Apply dense layers to one input, with their outputs side by side."""
        weight, bias = (
            np.concatenate([self._read(f"{at}.{name}") for at in layers])
            for name in ("weight", "bias")
        )
        return self._affine(x, weight, bias, role)

    def _normalised(self, x: str, at: str) -> str:
        scale, bias = (self._read(f"{at}.LayerNorm.{name}") for name in ("weight", "bias"))
        return self.op("LayerNormalization", x, scale, bias, epsilon=self._epsilon)

    def _looked_up(self, table: str, ids: str) -> str:
        return self.op("Gather", self._read(table), ids)

    def _affine(self, x: str, weight: np.ndarray, bias: np.ndarray, role: _Role) -> str:
        return self.op("Gemm", x, weight, bias, transB=1)


class _QuantisedBert(_Bert):
    """Each row of weights has a scale of its own. Attention's inputs are scaled by their range
    in the text, so the graph takes one text at a time: in a batch, the others would change it."""

    def _looked_up(self, table: str, ids: str) -> str:
        stored = self._weights.get_slice(table)  # A multilingual one has 380 MB.
        rows = stored.get_shape()[0]
        parts = (stored[n : min(n + _ROWS_AT_ONCE, rows)] for n in range(0, rows, _ROWS_AT_ONCE))
        quantised = [_quantised(part, _LARGEST_EMBEDDING) for part in parts]
        integers, scales = map(np.concatenate, zip(*quantised, strict=True))
        found = self.op("Cast", self.op("Gather", integers, ids), to=TensorProto.FLOAT)
        return self.op("Mul", found, self.op("Gather", scales[:, None], ids))

    def _affine(self, x: str, weight: np.ndarray, bias: np.ndarray, role: _Role) -> str:
        integers, scales = _quantised(weight, _LARGEST_WEIGHT)
        if role == "attention":
            return self.op(
                "DynamicQuantizeMatMul", x, integers.T, scales, "", bias, domain=_RUNTIME
            )
        # In the feed-forward layers a few pieces have huge numbers, so each has a scale of its own.
        if role == "widening":
            zero, largest = 128, self.op("ReduceMax", self.op("Abs", x), axes=[1])
        else:
            zero = _ZERO_AFTER_GELU
            least = np.float32(_GELU_DIP * (255 - zero) / zero)
            largest = self.op("Max", self.op("ReduceMax", x, axes=[1]), least)
        steps = self.op("Div", largest, np.float32(255 - zero))  # (pieces, 1)
        zeros = self.op("Expand", np.uint8(zero), self.op("Shape", x, end=1))
        rounded = self.op("QuantizeLinear", x, self.op("Reshape", steps, [-1]), zeros, axis=0)
        operands = rounded, integers.T, np.float32(1), scales, np.uint8(zero)
        products = self.op("MatMulIntegerToFloat", *operands, domain=_RUNTIME)
        return self.op("Add", self.op("Mul", products, steps), bias)


def _quantised(rows: np.ndarray, largest: int) -> tuple[np.ndarray, np.ndarray]:
    """Return integers from −`largest` to `largest`, and the scale that restores each row."""
    scales = (np.abs(rows).max(axis=1) / largest).clip(min=1e-12).astype(np.float32)
    return np.rint(rows / scales[:, None]).astype(np.int8), scales
