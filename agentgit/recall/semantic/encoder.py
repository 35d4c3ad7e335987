"""Runs a model on ONNX Runtime, to embed texts or to score them against a query."""

import json
import os
from collections.abc import Iterator, Sequence

import numpy as np
import onnxruntime
from safetensors.numpy import load_file
from tokenizers import Tokenizer, Truncation

from agentgit.recall.semantic.bert_graph import INPUTS, BertGraph, Floats
from agentgit.recall.semantic.models import FILES, UnavailableError
from agentgit.recall.semantic.pooling import pooled, pooling_modes
from agentgit.system.cache import Cache

_MAX_TOKENS = 192
_BATCH = 8
_LOG_ERRORS_ONLY = 3
_MAX_LOADED = 2  # an embedder and a reranker


class Encoder:
    """The model in a folder, ready to run."""

    def __init__(self, folder: str, cache: Cache) -> None:
        config_file, weights_file, tokenizer_file = (os.path.join(folder, name) for name in FILES)
        self.pooling = pooling_modes(folder)
        self._weights = _read_weights(weights_file)
        with open(config_file, "rb") as file:
            graph = BertGraph(json.load(file), self._weights)
        self._tokenizer = Tokenizer.from_file(tokenizer_file).compile()
        onnxruntime.disable_telemetry_events()
        options = onnxruntime.SessionOptions()
        options.log_severity_level = _LOG_ERRORS_ONLY
        options.add_session_config_entry("session.intra_op.allow_spinning", "0")
        # The session only borrows these, so they must live as long as it does.
        self._constants = [
            onnxruntime.OrtValue.ortvalue_from_numpy(values) for values in graph.constants.values()
        ]
        options.add_external_initializers(list(graph.constants), self._constants)
        model = _serialized(graph, folder, cache)
        self._session = onnxruntime.InferenceSession(model, options, ["CPUExecutionProvider"])

    def embed(self, texts: Sequence[str]) -> Floats:
        """Returns, for each text, its tokens' states pooled into one vector of unit length."""
        found = {place: pooled(states, self.pooling) for place, states in self._states(texts)}
        vectors = np.stack([found[position] for position in range(len(texts))])
        return np.asarray(vectors / np.linalg.norm(vectors, axis=1, keepdims=True), np.float32)

    def score(self, query: str, texts: Sequence[str]) -> list[float]:
        """Returns how well each text answers the query, as a cross-encoder's logit."""
        if "classifier.weight" not in self._weights:
            raise UnavailableError("the model in agent.rerankModel is no cross-encoder")
        scores = [0.0] * len(texts)
        for position, states in self._states([(query, text) for text in texts]):
            summary = np.tanh(self._dense("pooler.dense", states[0]))
            scores[position] = float(self._dense("classifier", summary)[-1])
        return scores

    def _dense(self, name: str, vector: Floats) -> Floats:
        return self._weights[f"{name}.weight"] @ vector + self._weights[f"{name}.bias"]

    def _states(self, texts: Sequence[str | tuple[str, str]]) -> Iterator[tuple[int, Floats]]:
        """Yields each text's position in `texts`, and the hidden states of its tokens."""
        truncation = Truncation(_MAX_TOKENS)
        encoded = self._tokenizer.encode_batch(texts, padding=None, truncation=truncation)
        # Texts of like length go together, since padding costs as much as words.
        shortest_first = sorted(range(len(texts)), key=lambda position: len(encoded[position]))
        for start in range(0, len(texts), _BATCH):
            batch = shortest_first[start : start + _BATCH]
            longest = len(encoded[batch[-1]])
            inputs = np.zeros((len(INPUTS), len(batch), longest), np.int32)
            for row, position in enumerate(batch):
                tokens = encoded[position]
                inputs[:, row, : len(tokens)] = tokens.ids, tokens.type_ids, tokens.attention_mask
            (states,) = self._session.run(None, dict(zip(INPUTS, inputs, strict=True)))
            for row, position in enumerate(batch):
                yield position, states[row, : len(encoded[position])]


_loaded: dict[str, Encoder] = {}  # by folder, since a server searches many times


def load_encoder(folder: str, cache: Cache) -> Encoder:
    if folder not in _loaded:
        try:
            encoder = Encoder(folder, cache)
        except Exception as error:  # the tokenizer and the runtime raise no narrower class
            cause = str(error).partition("\n")[0][:100]
            raise UnavailableError(f"the model in {folder} cannot be loaded ({cause})") from None
        if len(_loaded) >= _MAX_LOADED:
            del _loaded[next(iter(_loaded))]
        _loaded[folder] = encoder
    return _loaded[folder]


def _read_weights(path: str) -> dict[str, Floats]:
    weights = {}
    for name, values in load_file(path).items():
        weights[name.removeprefix("bert.")] = np.asarray(values, np.float32)
    return weights


def _serialized(graph: BertGraph, folder: str, cache: Cache) -> bytes:
    """Returns the graph as an ONNX model, from the cache if it is there."""
    name = f"onnx {folder}"
    shapes = [values.shape for values in graph.constants.values()]
    key = repr((graph.nodes, shapes))
    if isinstance(cached := cache.get(name, key), bytes):
        return cached
    # Imported late: onnx takes a second to import, which is longer than a whole search.
    from agentgit.recall.semantic.onnx_model import serialize

    model = serialize(graph)
    cache.put(name, key, model)
    return model
