"""Small private files: atomic writes, JSON state, caches, and locks that die with their holder."""

from __future__ import annotations

import fcntl  # POSIX only: no portable lock is released when its holder is killed
import marshal
import os
import time

from agentgit.errors import AgentGitError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from agentgit.model.record import Json


def write_atomically(path: str, data: bytes, mode: int = 0o666) -> None:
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
    try:  # noqa: SIM105 - contextlib is slow to import
        os.unlink(path)
    except FileNotFoundError:
        pass


def read_state(path: str) -> Json:
    """A JSON object that we can do without: a missing or damaged file reads as empty."""
    import json  # late, since it loads `re`, which the pre-commit hook puts off

    try:
        with open(path, "rb") as file:
            state = json.loads(file.read())
    except (OSError, ValueError, RecursionError):
        return {}
    return state if isinstance(state, dict) else {}


def write_state(path: str, state: Json) -> None:
    import json

    write_atomically(path, json.dumps(state).encode())


def read_cache(path: str) -> Json:
    """As `read_state`, for what can be worked out again. `marshal` costs nothing to import."""
    try:
        with open(path, "rb") as file:
            cached = marshal.loads(file.read())
    except (OSError, EOFError, ValueError, TypeError):
        return {}
    return cached if isinstance(cached, dict) else {}


def write_cache(path: str, cached: Json) -> None:
    try:  # noqa: SIM105 - contextlib is slow to import
        write_atomically(path, marshal.dumps(cached))
    except OSError:  # a cache that cannot be written only costs time
        pass


class BusyError(AgentGitError):
    """A lock stayed taken for longer than we would wait."""


class Lock:
    """Exclusive between processes. Its holder may enter it again."""

    def __init__(self, path: str, patience: float = 120) -> None:
        self._path, self._patience = path, patience
        self._depth = 0

    def __enter__(self) -> None:
        if not self._depth:
            os.makedirs(os.path.dirname(self._path), exist_ok=True)
            self._fd = os.open(self._path, os.O_RDONLY | os.O_CREAT, 0o666)
            give_up = time.monotonic() + self._patience
            while not self._try():
                if time.monotonic() > give_up:
                    os.close(self._fd)
                    raise BusyError(f"another agentgit holds {self._path}; try again shortly")
                time.sleep(0.005)
        self._depth += 1

    def __exit__(self, *_: object) -> None:
        self._depth -= 1
        if not self._depth:
            os.close(self._fd)

    def _try(self) -> bool:
        try:
            fcntl.flock(self._fd, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            return False
        return True
