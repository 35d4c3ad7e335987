"""Finds a model's files: in a folder, in the Hugging Face cache, or by downloading them."""

import os
from contextlib import suppress
from importlib.machinery import PathFinder
from typing import NamedTuple

from agentgit.errors import AgentGitError
from agentgit.git.repo import Repo


class ModelChoice(NamedTuple):
    setting: str  # in git's configuration
    default: str  # the hub's name for the model that is used without that setting


EMBEDDER = ModelChoice("agent.embeddingmodel", "sentence-transformers/all-MiniLM-L6-v2")
RERANKER = ModelChoice("agent.rerankmodel", "cross-encoder/ms-marco-MiniLM-L6-v2")
FILES = ("config.json", "model.safetensors", "tokenizer.json")
POOLING_FILE = "1_Pooling/config.json"  # a model may lack it
_PACKAGES = ("onnxruntime", "onnx", "safetensors", "tokenizers", "numpy", "huggingface_hub")


class UnavailableError(AgentGitError):
    """The extra or a model is missing. Search goes on without it."""


def model_folder(repo: Repo, choice: ModelChoice, download: bool) -> str:
    """Returns the folder that holds the chosen model's `FILES`."""
    if not all(PathFinder.find_spec(package) for package in _PACKAGES):
        raise UnavailableError(
            "install agentgit[semantic] from its source to search by meaning too"
        )
    name = repo.setting(choice.setting) or choice.default
    if name.startswith(("/", "~", ".")):
        folder = os.path.join(repo.root or "", os.path.expanduser(name))
        if not _holds_a_model(folder):
            raise UnavailableError(f"{folder} must hold {', '.join(FILES)}")
        return folder
    cached = _cached_folder(name)
    if cached and _holds_a_model(cached):
        is_complete = choice == RERANKER or name == choice.default or _knows_its_pooling(cached)
        if is_complete or not download:
            return cached
    if not download:
        raise UnavailableError("--mode hybrid downloads a model to search by meaning too")
    return _download(name)


def _holds_a_model(folder: str) -> bool:
    return all(os.path.isfile(os.path.join(folder, name)) for name in FILES)


def _knows_its_pooling(snapshot: str) -> bool:
    """The hub's cache holds the file, or else notes that the model has none."""
    snapshots, commit = os.path.split(snapshot)
    noted_absent = os.path.join(os.path.dirname(snapshots), ".no_exist", commit)
    return any(os.path.exists(f"{folder}/{POOLING_FILE}") for folder in (snapshot, noted_absent))


def _cached_folder(name: str) -> str | None:
    """Follows the cache's documented layout, since the hub's client takes 0.2 s to import."""
    caches = os.environ.get("XDG_CACHE_HOME") or "~/.cache"
    home = os.environ.get("HF_HOME") or f"{caches}/huggingface"
    hub = os.environ.get("HF_HUB_CACHE") or f"{home}/hub"
    model = os.path.join(os.path.expanduser(hub), f"models--{name.replace('/', '--')}")
    try:
        with open(os.path.join(model, "refs", "main"), encoding="ascii") as file:
            return os.path.join(model, "snapshots", file.read().strip())
    except (OSError, ValueError):
        return None


def _download(name: str) -> str:
    try:
        # Imported late: it belongs to an optional extra.
        from huggingface_hub import errors, hf_hub_download

        paths = [str(hf_hub_download(name, file)) for file in FILES]
        with suppress(errors.EntryNotFoundError):
            hf_hub_download(name, POOLING_FILE)
    except Exception as error:  # its errors share no base class with those of its HTTP client
        raise UnavailableError(f"{name} could not be downloaded ({type(error).__name__})") from None
    return os.path.dirname(paths[0])
