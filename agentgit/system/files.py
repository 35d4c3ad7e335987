"""Small private files: atomic writes, and state kept as JSON."""

import json
import os
from contextlib import suppress
from typing import Any


def write_atomically(path: str, data: bytes, mode: int = 0o666) -> None:
    """Replace a file, so that a reader sees all of the old content or all of the new."""
    os.makedirs(os.path.dirname(path), exist_ok=True)
    draft = f"{path}.{os.urandom(4).hex()}.tmp"
    try:
        with open(os.open(draft, os.O_WRONLY | os.O_CREAT | os.O_EXCL, mode), "wb") as file:
            file.write(data)
        os.replace(draft, path)
    except BaseException:
        remove(draft)
        raise


def remove(path: str) -> None:
    """Delete a file, if it is there."""
    with suppress(FileNotFoundError):
        os.unlink(path)


def remove_tree(path: str) -> None:
    """Delete a file, or a folder with all that it holds. Symbolic links are not followed.

    `shutil.rmtree` would load three compression libraries into every hook.
    """
    if os.path.islink(path) or not os.path.isdir(path):
        remove(path)
        return
    with suppress(FileNotFoundError):
        for name in os.listdir(path):
            remove_tree(os.path.join(path, name))
        os.rmdir(path)


def read_state(path: str) -> dict[str, Any]:
    """Read a JSON object that the caller can do without. A missing or damaged file is empty."""
    try:
        with open(path, "rb") as file:
            state = json.loads(file.read())
    except (OSError, ValueError, RecursionError):
        return {}
    return state if isinstance(state, dict) else {}


def write_state(path: str, state: dict[str, Any]) -> None:
    write_atomically(path, json.dumps(state).encode())
