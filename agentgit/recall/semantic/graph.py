"""A BERT encoder as an ONNX graph, made from the weights that every model on the hub has.

Many publish no ONNX file, and exporting one takes torch.
"""

from __future__ import annotations

import json
import struct
from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

from agentgit.model.record import Json

Floats = NDArray[np.float32]
_FLOAT, _INT32 = 1, 6  # TensorProto.DataType
_FUSED = "com.microsoft"  # ONNX Runtime's own operators
_STORED_AS = {"F32": "<f4", "F16": "<f2"}
INPUTS = ("ids", "types", "mask")


def read_weights(path: str) -> dict[str, Floats]:
    """A safetensors file: the length of a JSON header, the header, then raw tensors."""
    data = np.memmap(path, np.uint8, "r")
    start = 8 + int.from_bytes(bytes(data[:8]), "little")
    weights = {}
    for name, tensor in json.loads(bytes(data[8:start])).items():
        if stored := _STORED_AS.get(tensor.get("dtype")):
            first, last = tensor["data_offsets"]
            values = data[start + first : start + last].view(stored).reshape(tensor["shape"])
            weights[name.removeprefix("bert.")] = np.asarray(values, np.float32)
    return weights


class Graph:
    """From `INPUTS` to each token's last hidden state. The weights stay outside the `model`."""

    def __init__(self, config: Json, weights: dict[str, Floats]) -> None:
        if (config["model_type"], config["hidden_act"]) != ("bert", "gelu"):
            raise ValueError("it is not a BERT model")
        self._weights, self._epsilon = weights, float(config["layer_norm_eps"])
        self._nodes: list[bytes] = []
        self.constants: dict[str, Floats] = {}
        tables = (f"embeddings.{t}_embeddings.weight" for t in ("word", "position", "token_type"))
        given = ["ids", "types", *map(self._weight, tables), *self._affine("embeddings.LayerNorm")]
        state = self._node("EmbedLayerNormalization", given, outputs=2, epsilon=self._epsilon)
        for number in range(config["num_hidden_layers"]):
            state = self._layer(f"encoder.layer.{number}.", state, config["num_attention_heads"])
        graph = [(1, node) for node in self._nodes] + [(2, b"bert")]
        graph += [(5, _outside(name, values)) for name, values in self.constants.items()]
        graph += [(11, _typed(name, _INT32)) for name in INPUTS] + [(12, _typed(state, _FLOAT))]
        opsets = [(8, _message([(1, domain), (2, v)])) for domain, v in (("", 14), (_FUSED, 1))]
        self.model = _message([(1, 8), (7, _message(graph)), *opsets])

    def _layer(self, at: str, state: str, heads: int) -> str:
        parts = [f"{at}attention.self.{part}" for part in ("query", "key", "value")]
        joined = [
            self._constant(np.concatenate([self._weights[f"{part}.{end}"] for part in parts]).T)
            for end in ("weight", "bias")
        ]
        attended = self._node("Attention", [state, *joined, "mask"], num_heads=heads)
        state = self._add_and_norm(f"{at}attention.output", attended, state)
        wide = self._product(state, f"{at}intermediate.dense")
        wide = self._node("BiasGelu", [wide, self._weight(f"{at}intermediate.dense.bias")])
        return self._add_and_norm(f"{at}output", wide, state)

    def _add_and_norm(self, at: str, value: str, residual: str) -> str:
        given = [self._product(value, f"{at}.dense"), residual, *self._affine(f"{at}.LayerNorm")]
        given.append(self._weight(f"{at}.dense.bias"))
        return self._node("SkipLayerNormalization", given, epsilon=self._epsilon)

    def _product(self, value: str, dense: str) -> str:
        return self._node("MatMul", [value, self._constant(self._weights[f"{dense}.weight"].T)])

    def _affine(self, at: str) -> list[str]:
        return [self._weight(f"{at}.weight"), self._weight(f"{at}.bias")]

    def _weight(self, name: str) -> str:
        return self._constant(self._weights[name])

    def _constant(self, values: Floats) -> str:
        name = f"constant{len(self.constants)}"
        self.constants[name] = np.ascontiguousarray(values)
        return name

    def _node(self, operator: str, given: list[str], outputs: int = 1, **attributes: float) -> str:
        made = [f"value{len(self._nodes)}.{n}" for n in range(outputs)]
        fields: list[Field] = [*((1, name) for name in given), *((2, name) for name in made)]
        fields += [(4, operator), (7, "" if operator == "MatMul" else _FUSED)]
        for name, value in attributes.items():
            place, kind = (2, 1) if isinstance(value, float) else (3, 2)
            fields.append((5, _message([(1, name), (place, value), (20, kind)])))
        self._nodes.append(_message(fields))
        return made[0]


# A protocol buffer's field: its number in onnx.proto, and its value.
Field = tuple[int, int | float | str | bytes]


def _outside(name: str, values: Floats) -> bytes:
    """A tensor whose content is handed to the session apart."""
    location = _message([(1, "location"), (2, name)])
    sizes = [(1, size) for size in values.shape]
    return _message([*sizes, (2, _FLOAT), (8, name), (13, location), (14, 1)])


def _typed(name: str, element: int) -> bytes:
    return _message([(1, name), (2, _message([(1, _message([(1, element)]))]))])


def _message(fields: Iterable[Field]) -> bytes:
    parts = []
    for number, value in fields:
        if isinstance(value, int):
            parts += [_varint(number << 3), _varint(value)]
        elif isinstance(value, float):
            parts += [_varint(number << 3 | 5), struct.pack("<f", value)]
        else:
            data = value.encode() if isinstance(value, str) else value
            parts += [_varint(number << 3 | 2), _varint(len(data)), data]
    return b"".join(parts)


def _varint(number: int) -> bytes:
    return bytes([number]) if number < 128 else bytes([number & 127 | 128]) + _varint(number >> 7)
