"""Stops a computation that does not end, such as a regular expression that backtracks."""

import os
import signal
import threading
from collections.abc import Callable
from typing import NoReturn, TypeVar

from agentgit.errors import AgentGitError

Result = TypeVar("Result")


def within_cpu_limit(seconds: float, work: Callable[[], Result]) -> Result:
    """Runs `work`, and raises `TimeoutError` inside it once it has used that much CPU time.

    `work` must have no side effects, and must turn that error into an `AgentGitError`.
    """
    if threading.current_thread() is threading.main_thread():
        return _with_timer(seconds, work)
    _try_in_child(seconds, work)
    return work()


def _with_timer(seconds: float, work: Callable[[], Result]) -> Result:
    def stop(*_: object) -> NoReturn:
        raise TimeoutError

    old_handler = signal.signal(signal.SIGVTALRM, stop)
    signal.setitimer(signal.ITIMER_VIRTUAL, seconds)
    try:
        return work()
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)
        signal.signal(signal.SIGVTALRM, old_handler)


def _try_in_child(seconds: float, work: Callable[[], object]) -> None:
    """Only a main thread can be interrupted, and in a forked child this thread is the main one."""
    reading, writing = os.pipe()
    pid = os.fork()
    if pid == 0:
        try:
            _with_timer(seconds, work)
        except (AgentGitError, TimeoutError) as error:
            os.write(writing, (str(error) or "out of time").encode(errors="replace"))
        finally:
            os._exit(0)
    os.close(writing)
    with open(reading, "rb") as pipe:
        problem = pipe.read().decode()
    os.waitpid(pid, 0)
    if problem:
        raise AgentGitError(problem)
