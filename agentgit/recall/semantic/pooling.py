"""Makes one vector of a text's token states, in the way that the model was trained for."""

import json
import os
from collections.abc import Callable, Sequence

import numpy as np

from agentgit.recall.semantic.bert_graph import Floats
from agentgit.recall.semantic.models import POOLING_FILE

MEAN = ["mean"]
# In the order in which sentence-transformers joins them.
_MODES: dict[str, Callable[[Floats], Floats]] = {
    "cls": lambda states: states[0],
    "max": lambda states: states.max(axis=0),
    "mean": lambda states: states.mean(axis=0),
    "mean_sqrt_len": lambda states: states.sum(axis=0) / np.sqrt(len(states)),
    "weightedmean": lambda states: np.average(states, 0, np.arange(1, len(states) + 1)),
    "lasttoken": lambda states: states[-1],
}


def pooling_modes(folder: str) -> list[str]:
    """Returns the modes that the model's folder names; the mean, if it has no such file."""
    try:
        with open(os.path.join(folder, POOLING_FILE), "rb") as file:
            config = json.load(file)
    except FileNotFoundError:
        return MEAN
    # The file either names its modes, or has a flag for each.
    named = config.get("pooling_mode") or [
        key for key, is_on in config.items() if key.startswith("pooling_mode_") and is_on
    ]
    modes = {
        name.removeprefix("pooling_mode_").removesuffix("_tokens").removesuffix("_token")
        for name in ([named] if isinstance(named, str) else named)
    }
    if not modes or not modes <= _MODES.keys():
        raise ValueError(f"{POOLING_FILE} names no pooling that is known here")
    return [mode for mode in _MODES if mode in modes]


def pooled(states: Floats, modes: Sequence[str]) -> Floats:
    return np.concatenate([_MODES[mode](states) for mode in modes])
