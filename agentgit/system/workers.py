"""Running one function on many batches in other processes, for the long builds.

`multiprocessing` will not do: it either forks a caller that may have threads, or imports the
caller's main module again.
"""

from __future__ import annotations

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

Job = tuple[Any, ...]
Work = Callable[..., Iterator[Any]]

_MOST_WORKERS = 4  # the one process that writes to SQLite keeps up with no more
_MOST_HELD_BYTES = 32 << 20
_MARSHAL_VERSION = 2  # later ones look for shared objects, which takes longer
_LENGTH_BYTES = 8


def in_workers(work: Work, jobs: Iterable[Job]) -> Iterator[tuple[Job, Iterator[Any]]]:
    """Each job, in order, with the pieces that `work(*job)` yields. Take them all before the next.

    If a worker fails, its pieces end early, and the caller must do the rest. Jobs and pieces
    must be what `marshal` can carry.
    """
    # One more than the cores, since a worker idles while its pieces are taken.
    most = min((os.cpu_count() or 1) + 1, _MOST_WORKERS)
    busy: deque[tuple[_Worker, Job]] = deque()
    with ExitStack() as started:
        for job in jobs:
            if len(busy) < most:
                worker = _Worker(work)
                started.callback(worker.stop)
            else:
                worker, oldest = busy.popleft()
                yield oldest, worker.pieces()
            worker.start(job)
            busy.append((worker, job))
        for worker, job in busy:
            yield job, worker.pieces()


class _Worker:
    def __init__(self, work: Work) -> None:
        argv = [sys.executable, "-P", "-m", __name__, work.__module__, work.__name__]
        self._process = process = subprocess.Popen(
            argv, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL
        )
        assert process.stdin and process.stdout
        self._jobs, self._pieces = process.stdin, process.stdout

    def start(self, job: Job) -> None:
        with suppress(BrokenPipeError):  # it has failed, and will give no pieces
            self._jobs.write(_packed(job))
            self._jobs.flush()

    def pieces(self) -> Iterator[Any]:
        return _unpacked(self._pieces)

    def stop(self) -> None:
        with suppress(BrokenPipeError), self._process:  # closes the pipes, and waits
            self._process.kill()


def _packed(value: object) -> bytes:
    data = marshal.dumps(value, _MARSHAL_VERSION)  # type: ignore[arg-type]
    return len(data).to_bytes(_LENGTH_BYTES) + data


def _unpacked(pipe: IO[bytes]) -> Iterator[Any]:
    """Values, up to a length of 0 or the death of the other process."""
    while length := int.from_bytes(pipe.read(_LENGTH_BYTES)):
        if len(data := pipe.read(length)) < length:
            return
        yield marshal.loads(data)


def _serve(work: Work, jobs: IO[bytes], pieces: IO[bytes]) -> None:
    """Pieces are held back because a pipe takes few, and the caller is busy with another's."""
    for job in _unpacked(jobs):
        held, size = [], 0
        for piece in work(*job):
            held.append(_packed(piece))
            if (size := size + len(held[-1])) > _MOST_HELD_BYTES:
                pieces.writelines(held)
                held.clear()
        pieces.writelines([*held, bytes(_LENGTH_BYTES)])
        pieces.flush()


if __name__ == "__main__":
    gc.set_threshold(100_000)
    _serve(getattr(import_module(sys.argv[1]), sys.argv[2]), sys.stdin.buffer, sys.stdout.buffer)
