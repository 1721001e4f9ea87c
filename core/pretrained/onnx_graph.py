"""A BERT encoder as an ONNX graph, built from its weights without PyTorch."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import onnx
import safetensors.numpy
from onnx import TensorProto, helper, numpy_helper

from core.pretrained import hub

_OPSET, _IR_VERSION = 17, 8  # The oldest that have LayerNormalization.


def mean_states(name: str, layers: Sequence[int]) -> bytes:
    """Return a graph from unpadded (texts, pieces) `ids` to `means`: the mean states after each of
    the `layers`, side by side."""
    settings = hub.load_settings(name, "config.json")
    graph = _Bert(safetensors.numpy.load_file(hub.fetch(name, "model.safetensors")), settings)
    states = [graph.embedded("ids")]
    for number in range(max(layers)):
        states.append(graph.layer(states[-1], f"encoder.layer.{number}"))
    means = [graph.op("ReduceMean", states[n], axes=[1], keepdims=0) for n in layers]
    graph.nodes.append(helper.make_node("Concat", means, ["means"], axis=1))

    width = len(layers) * settings["hidden_size"]
    ids = helper.make_tensor_value_info("ids", TensorProto.INT64, ["texts", "pieces"])
    output = helper.make_tensor_value_info("means", TensorProto.FLOAT, ["texts", width])
    whole = helper.make_graph(graph.nodes, name, [ids], [output], graph.constants)
    opsets = [helper.make_opsetid("", _OPSET)]
    return bytes(
        helper.make_model(whole, opset_imports=opsets, ir_version=_IR_VERSION).SerializeToString()
    )


class _Bert:
    """Each method adds nodes to the graph, and returns the name of their result."""

    def __init__(self, weights: Mapping[str, np.ndarray], settings: Mapping[str, Any]) -> None:
        assert (settings["model_type"], settings["hidden_act"]) == ("bert", "gelu")
        self._weights, self._epsilon = weights, settings["layer_norm_eps"]
        self._width, self._heads = settings["hidden_size"], settings["num_attention_heads"]
        self.nodes: list[onnx.NodeProto] = []
        self.constants: list[TensorProto] = []

    def op(self, kind: str, *inputs: object, **attributes: Any) -> str:
        names = [own if isinstance(own, str) else self._constant(own) for own in inputs]
        self.nodes.append(helper.make_node(kind, names, [f"x{len(self.nodes)}"], **attributes))
        return self.nodes[-1].output[0]

    def _constant(self, value: object) -> str:
        array = np.asarray(value)
        array = array.astype(np.float32 if array.dtype.kind == "f" else np.int64, copy=False)
        self.constants.append(numpy_helper.from_array(array, f"c{len(self.constants)}"))
        return self.constants[-1].name

    def embedded(self, ids: str) -> str:
        words, places, kinds = (
            self._weights[f"embeddings.{n}_embeddings.weight"]
            for n in ("word", "position", "token_type")
        )
        length = self.op("Shape", ids, start=1)
        x = self.op(
            "Add", self.op("Gather", words, ids), self.op("Slice", places + kinds[0], [0], length)
        )
        return self._normalised(x, "embeddings")

    def layer(self, x: str, at: str) -> str:
        attended = self._dense(
            self._attention(x, f"{at}.attention.self"), f"{at}.attention.output.dense"
        )
        x = self._normalised(self.op("Add", x, attended), f"{at}.attention.output")
        hidden = self._gelu(self._dense(x, f"{at}.intermediate.dense"))
        return self._normalised(
            self.op("Add", x, self._dense(hidden, f"{at}.output.dense")), f"{at}.output"
        )

    def _attention(self, x: str, at: str) -> str:
        def by_head(name: str, order: list[int]) -> str:
            split = self.op("Reshape", self._dense(x, f"{at}.{name}"), [0, 0, self._heads, -1])
            return self.op("Transpose", split, perm=order)

        scores = self.op("MatMul", by_head("query", [0, 2, 1, 3]), by_head("key", [0, 2, 3, 1]))
        weights = self.op("Softmax", self.op("Div", scores, (self._width / self._heads) ** 0.5))
        mixed = self.op("MatMul", weights, by_head("value", [0, 2, 1, 3]))
        return self.op("Reshape", self.op("Transpose", mixed, perm=[0, 2, 1, 3]), [0, 0, -1])

    def _gelu(self, x: str) -> str:
        gate = self.op("Add", self.op("Erf", self.op("Div", x, 2**0.5)), 1.0)
        return self.op("Mul", self.op("Mul", x, gate), 0.5)

    def _dense(self, x: str, at: str) -> str:
        weight, bias = self._weights[f"{at}.weight"], self._weights[f"{at}.bias"]
        return self.op("Add", self.op("MatMul", x, weight.T), bias)

    def _normalised(self, x: str, at: str) -> str:
        scale, bias = (self._weights[f"{at}.LayerNorm.{name}"] for name in ("weight", "bias"))
        return self.op("LayerNormalization", x, scale, bias, epsilon=self._epsilon)
