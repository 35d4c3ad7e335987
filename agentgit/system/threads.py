"""Runs a function on many items in threads, for work that mostly waits for a child process."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from typing import TypeVar

_THREADS = 2  # each may run a git of 100 MB or more
_MOST_AHEAD = 6

_Item = TypeVar("_Item")
_Result = TypeVar("_Result")


def in_threads(work: Callable[[_Item], _Result], items: Iterable[_Item]) -> Iterator[_Result]:
    """The results in the order of `items`. Unlike `Executor.map`, it holds only a few at a time."""
    pool = ThreadPoolExecutor(_THREADS)
    started: deque[Future[_Result]] = deque()
    try:
        for item in items:
            started.append(pool.submit(work, item))
            if len(started) > _MOST_AHEAD:
                yield started.popleft().result()
        while started:
            yield started.popleft().result()
    finally:
        pool.shutdown(cancel_futures=True)
