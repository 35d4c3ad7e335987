"""Running one function on many batches in other processes, for the long builds.

`multiprocessing` will not do: it either forks a caller that may have threads, or imports the
caller's main module again.
"""

import gc
import marshal
import os
import subprocess
import sys
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, suppress
from importlib import import_module
from typing import IO, Any

Arguments = tuple[Any, ...]
Work = Callable[..., Iterator[Any]]

_MAX_WORKERS = 4  # the one process that writes to SQLite keeps up with no more
_MAX_HELD_BYTES = 32 << 20
_MARSHAL_VERSION = 2  # later ones look for shared objects, which takes longer
_LENGTH_BYTES = 8


def in_workers(
    work: Work, batches: Iterable[Arguments]
) -> Iterator[tuple[Arguments, Iterator[Any]]]:
    """Each batch, in order, with what `work(*batch)` yields. Take all of that before the next.

    If a worker fails, its results end early, and the caller must do the rest. Batches and results
    must be what `marshal` can carry.
    """
    # One more than the cores, since a worker idles while its results are taken.
    limit = min((os.cpu_count() or 1) + 1, _MAX_WORKERS)
    busy: deque[tuple[_Worker, Arguments]] = deque()
    with ExitStack() as started:
        for batch in batches:
            if len(busy) < limit:
                worker = _Worker(work)
                started.callback(worker.stop)
            else:
                worker, oldest = busy.popleft()
                yield oldest, worker.results()
            worker.start(batch)
            busy.append((worker, batch))
        for worker, batch in busy:
            yield batch, worker.results()


class _Worker:
    """Another Python, which runs `work` on each batch that it is sent."""

    def __init__(self, work: Work) -> None:
        argv = [sys.executable, "-P", "-m", __name__, work.__module__, work.__name__]
        self._process = subprocess.Popen(
            argv, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL
        )
        assert self._process.stdin and self._process.stdout
        self._requests = self._process.stdin
        self._replies = self._process.stdout

    def start(self, batch: Arguments) -> None:
        with suppress(BrokenPipeError):  # it has failed, and will give no results
            self._requests.write(_encode(batch))
            self._requests.flush()

    def results(self) -> Iterator[Any]:
        return _read_values(self._replies)

    def stop(self) -> None:
        with suppress(BrokenPipeError), self._process:  # closes the pipes, and waits
            self._process.kill()


def _encode(value: Any) -> bytes:
    data = marshal.dumps(value, _MARSHAL_VERSION)
    return len(data).to_bytes(_LENGTH_BYTES) + data


def _read_values(pipe: IO[bytes]) -> Iterator[Any]:
    """Values, up to a length of 0 or the death of the other process."""
    while length := int.from_bytes(pipe.read(_LENGTH_BYTES)):
        data = pipe.read(length)
        if len(data) < length:
            return
        yield marshal.loads(data)


def _serve(work: Work, requests: IO[bytes], replies: IO[bytes]) -> None:
    """Results are held back because a pipe takes few, and the caller is busy with another's."""
    for batch in _read_values(requests):
        held = []
        produced_bytes = 0
        for result in work(*batch):
            held.append(_encode(result))
            produced_bytes += len(held[-1])
            if produced_bytes > _MAX_HELD_BYTES:
                replies.writelines(held)
                held.clear()
        replies.writelines([*held, bytes(_LENGTH_BYTES)])
        replies.flush()


if __name__ == "__main__":
    gc.set_threshold(100_000)
    _serve(getattr(import_module(sys.argv[1]), sys.argv[2]), sys.stdin.buffer, sys.stdout.buffer)
