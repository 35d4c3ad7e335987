"""Lays out a BERT encoder as a graph of ONNX Runtime's operators.

Many models on the hub publish weights but no ONNX file, and exporting one takes torch.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from agentgit.model.record import Json

Floats = NDArray[np.float32]
INPUTS = ("ids", "types", "mask")
STANDARD_DOMAIN = ""
RUNTIME_DOMAIN = "com.microsoft"  # ONNX Runtime's own, fused operators


class Node(NamedTuple):
    operator: str
    domain: str
    inputs: list[str]
    outputs: list[str]
    attributes: dict[str, float]


class BertGraph:
    """The `nodes` that lead from `INPUTS` to `output`, which is each token's last hidden state.

    `constants` holds the weights, by the names that the nodes use.
    """

    def __init__(self, config: Json, weights: dict[str, Floats]) -> None:
        if (config["model_type"], config["hidden_act"]) != ("bert", "gelu"):
            raise ValueError("it is not a BERT model")
        self._weights = weights
        self._epsilon = float(config["layer_norm_eps"])
        self.nodes: list[Node] = []
        self.constants: dict[str, Floats] = {}
        state = self._embeddings()
        for number in range(config["num_hidden_layers"]):
            state = self._layer(f"encoder.layer.{number}", state, config["num_attention_heads"])
        self.output = state

    def _embeddings(self) -> str:
        inputs = ["ids", "types"]
        for table in ("word", "position", "token_type"):
            inputs.append(self._weight(f"embeddings.{table}_embeddings.weight"))
        inputs += self._weight_and_bias("embeddings.LayerNorm")
        return self._node("EmbedLayerNormalization", inputs, outputs=2, epsilon=self._epsilon)

    def _layer(self, layer: str, state: str, heads: int) -> str:
        weight = self._query_key_value(layer, "weight")
        bias = self._query_key_value(layer, "bias")
        attended = self._node("Attention", [state, weight, bias, "mask"], num_heads=heads)
        state = self._add_and_normalize(f"{layer}.attention.output", attended, state)
        wide = self._product(state, f"{layer}.intermediate.dense")
        wide = self._node("BiasGelu", [wide, self._weight(f"{layer}.intermediate.dense.bias")])
        return self._add_and_normalize(f"{layer}.output", wide, state)

    def _query_key_value(self, layer: str, tensor: str) -> str:
        """Joins the three projections into one constant, as the Attention operator takes them."""
        names = [f"{layer}.attention.self.{part}.{tensor}" for part in ("query", "key", "value")]
        return self._constant(np.concatenate([self._weights[name] for name in names]).T)

    def _add_and_normalize(self, module: str, value: str, residual: str) -> str:
        inputs = [self._product(value, f"{module}.dense"), residual]
        inputs += self._weight_and_bias(f"{module}.LayerNorm")
        inputs.append(self._weight(f"{module}.dense.bias"))
        return self._node("SkipLayerNormalization", inputs, epsilon=self._epsilon)

    def _product(self, value: str, module: str) -> str:
        return self._node("MatMul", [value, self._constant(self._weights[f"{module}.weight"].T)])

    def _weight_and_bias(self, module: str) -> list[str]:
        return [self._weight(f"{module}.weight"), self._weight(f"{module}.bias")]

    def _weight(self, name: str) -> str:
        return self._constant(self._weights[name])

    def _constant(self, values: Floats) -> str:
        name = f"constant{len(self.constants)}"
        self.constants[name] = np.ascontiguousarray(values)
        return name

    def _node(self, operator: str, inputs: list[str], outputs: int = 1, **attributes: float) -> str:
        """Adds a node, and returns the name of its first output."""
        names = [f"value{len(self.nodes)}.{number}" for number in range(outputs)]
        domain = STANDARD_DOMAIN if operator == "MatMul" else RUNTIME_DOMAIN
        self.nodes.append(Node(operator, domain, inputs, names, attributes))
        return names[0]
