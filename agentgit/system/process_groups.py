"""Runs commands side by side, each in a process group that ends when we do."""

import math
import os
import select
import signal
import time
from collections.abc import Mapping, Sequence
from contextlib import chdir, suppress
from typing import Self

from agentgit.errors import AgentGitError
from agentgit.system.foreground import TerminalLoan, lend_terminal

MAX_OUTPUT_BYTES = 1 << 18
_STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP, signal.SIGQUIT)
_MAX_ARGUMENT_BYTES = 120_000  # Linux's limit for one argument, which a wrapper may join them into
_POLL_S = 0.02
# It leads a command's process group, and kills the group if we die before it. An orphaned fixer
# would otherwise write over the work that is put back.
_WATCHDOG = ("/bin/sh", "-c", "read -r done || kill -s KILL 0")


class DeferredSignals:
    """Inside this context, a signal to stop is only noted, until `raise_if_received` is called."""

    def __init__(self) -> None:
        self._received: int | None = None

    def __enter__(self) -> Self:
        self._old_handlers = {}
        for number in _STOP_SIGNALS:
            if signal.getsignal(number) != signal.SIG_IGN:
                self._old_handlers[number] = signal.signal(number, self._note)
        return self

    def __exit__(self, *_: object) -> None:
        for number, handler in self._old_handlers.items():
            signal.signal(number, handler)

    def raise_if_received(self) -> None:
        if self._received:
            raise AgentGitError(f"stopped by {signal.Signals(self._received).name}; run it again")

    def _note(self, number: int, _: object) -> None:
        self._received = number


class GroupedProcess:
    """One run of a command.

    When it is over, `exit_code`, `start_error`, `timed_out` or `lacked_terminal` is set.
    """

    def __init__(self, argv: Sequence[str], env: Mapping[str, str], timeout: float) -> None:
        self.argv = argv
        self.exit_code: int | None = None  # negative for a signal
        self.start_error: OSError | None = None
        self.timed_out = False
        self.lacked_terminal = False  # it wanted the terminal, which was not ours to lend
        self.wants_terminal = False  # the system has stopped it for using the terminal
        self.terminal: TerminalLoan | None = None  # while it is in the foreground
        self.output = bytearray()  # both streams, up to MAX_OUTPUT_BYTES
        self.pipe: int | None = None  # open while more output may come
        self._env = env
        self._timeout = timeout or math.inf
        self._watchdog_has_ended = False

    def start(self) -> bool:
        """Return whether the program could be started."""
        self._start_watchdog()
        self.pipe, write_end = os.pipe()
        streams = [
            (os.POSIX_SPAWN_OPEN, 0, os.devnull, os.O_RDWR, 0),
            (os.POSIX_SPAWN_DUP2, write_end, 1),
            (os.POSIX_SPAWN_DUP2, write_end, 2),
        ]
        try:
            self._pid = os.posix_spawnp(
                self.argv[0],
                list(self.argv),
                self._env,
                file_actions=streams,
                setpgroup=self._watchdog_pid,
                setsigdef=(signal.SIGPIPE, signal.SIGXFSZ),
                setsigmask=(),
            )
        except OSError as error:
            self.start_error = error
            self._clean_up()
            return False
        finally:
            os.close(write_end)
        os.set_blocking(self.pipe, False)
        self._deadline = time.monotonic() + self._timeout
        return True

    def poll(self) -> bool:
        """Collect output, kill the group if its time is up, and return whether it is over."""
        # The end of the output is no sign: a daemon that it started may hold the pipe for ever.
        ended_pid, status = os.waitpid(self._pid, os.WNOHANG)
        self._read_output()
        self._follow_group_signals()
        if ended_pid:
            self.exit_code = os.waitstatus_to_exitcode(status)
            self._pass_on_interrupt(status)  # it may have died before the watchdog
            self._clean_up()
            return True
        if self.lacked_terminal:
            self.kill()
            return True
        if time.monotonic() > self._deadline:
            self.kill()
            self.timed_out = True
        return self.timed_out

    def give_terminal(self) -> None:
        """Let it go on in the foreground. If that cannot be, the next `poll` kills it."""
        self.wants_terminal = False
        self.terminal = lend_terminal(self._watchdog_pid)
        if self.terminal is None:
            self.lacked_terminal = True
            return
        self.terminal.show(bytes(self.output))
        self._signal_group(signal.SIGCONT)

    def kill(self) -> None:
        self._signal_group(signal.SIGKILL)
        os.kill(self._pid, signal.SIGKILL)  # it may have left the group
        os.waitpid(self._pid, 0)
        self._clean_up()

    def _signal_group(self, number: int) -> None:
        with suppress(ProcessLookupError, PermissionError):  # macOS refuses one that just exited
            os.killpg(self._watchdog_pid, number)

    def _follow_group_signals(self) -> None:
        """Act on what the terminal sent to the group. The watchdog gets it too, and shows it."""
        if self._watchdog_has_ended:
            return
        changed_pid, status = os.waitpid(self._watchdog_pid, os.WNOHANG | os.WUNTRACED)
        if not changed_pid:
            return
        had_terminal = self.terminal is not None
        self._pass_on_interrupt(status)
        self._take_terminal_back()
        if not os.WIFSTOPPED(status):
            self._watchdog_has_ended = True
        elif os.WSTOPSIG(status) in (signal.SIGTTIN, signal.SIGTTOU):
            self.wants_terminal = True
        elif had_terminal:  # Ctrl-Z: git stops with it, and `fg` resumes both
            os.killpg(os.getpgrp(), signal.SIGTSTP)
            # Lent first, or it may stop again before the watchdog is awake to show that.
            self.terminal = lend_terminal(self._watchdog_pid)
            self._signal_group(signal.SIGCONT)

    def _pass_on_interrupt(self, status: int) -> None:
        """A Ctrl-C that ended a process of the group is meant for git too."""
        number = os.WTERMSIG(status) if os.WIFSIGNALED(status) else None
        if self.terminal and number in (signal.SIGINT, signal.SIGQUIT):
            self._take_terminal_back()
            os.killpg(os.getpgrp(), number)

    def _take_terminal_back(self) -> None:
        if self.terminal:
            self.terminal.end()
            self.terminal = None

    def _start_watchdog(self) -> None:
        """It reads a pipe that only we hold open, and so learns at once of our death."""
        read_end, self._watchdog_pipe = os.pipe()
        streams = [
            (os.POSIX_SPAWN_DUP2, read_end, 0),
            (os.POSIX_SPAWN_OPEN, 1, os.devnull, os.O_RDWR, 0),
            (os.POSIX_SPAWN_OPEN, 2, os.devnull, os.O_RDWR, 0),
        ]
        try:
            self._watchdog_pid = os.posix_spawn(
                _WATCHDOG[0], _WATCHDOG, {}, file_actions=streams, setpgroup=0, setsigmask=()
            )
        finally:
            os.close(read_end)

    def _read_output(self) -> None:
        for _ in range(16):  # bounded, or endless output would outlast the timeout
            if self.pipe is None:
                return
            try:
                chunk = os.read(self.pipe, 1 << 16)
            except BlockingIOError:
                return
            self.output += chunk[: MAX_OUTPUT_BYTES - len(self.output)]
            if self.terminal:
                self.terminal.show(chunk)
            if not chunk:
                self._close_pipe()

    def _close_pipe(self) -> None:
        if self.pipe is not None:
            os.close(self.pipe)
            self.pipe = None

    def _clean_up(self) -> None:
        self._take_terminal_back()
        if not self._watchdog_has_ended:
            # Only the watchdog is killed, since a formatter may leave a daemon on purpose.
            os.kill(self._watchdog_pid, signal.SIGKILL)
            os.waitpid(self._watchdog_pid, 0)
        os.close(self._watchdog_pipe)
        self._close_pipe()


def run_side_by_side(
    processes: Sequence[GroupedProcess], folder: str, at_once: int, signals: DeferredSignals
) -> None:
    """Run each process in `folder` to its end. On a signal, kill those that run, and raise."""
    waiting = list(reversed(processes))
    running: list[GroupedProcess] = []
    short_pause = 0.0
    with chdir(folder):  # posix_spawn cannot do it for the child alone
        try:
            while waiting or running:
                signals.raise_if_received()
                while waiting and len(running) < at_once:
                    process = waiting.pop()
                    if process.start():
                        running.append(process)
                pipes = [process.pipe for process in running if process.pipe is not None]
                # A process that has closed its output is nearly always about to exit.
                if not running or len(pipes) < len(running):
                    short_pause = min(short_pause * 2 + 0.0001, _POLL_S)
                else:
                    short_pause = 0.0
                select.select(pipes, [], [], short_pause or _POLL_S)
                for process in list(running):
                    if process.poll():
                        running.remove(process)
                _pass_terminal_on(running)
        finally:
            for process in running:
                process.kill()
    signals.raise_if_received()


def _pass_terminal_on(running: Sequence[GroupedProcess]) -> None:
    """Those that want the terminal have it one at a time, each until it ends."""
    for process in running:
        if process.wants_terminal and not any(other.terminal for other in running):
            process.give_terminal()


def split_arguments(
    command: Sequence[str], env: Mapping[str, str], arguments: Sequence[str]
) -> list[list[str]]:
    """Split `arguments` into as few batches as the system's limit on a command line allows."""
    fixed_bytes = sum(map(_argument_bytes, [*command, *env, *env.values()]))
    limit = min(os.sysconf("SC_ARG_MAX") - fixed_bytes - 4096, _MAX_ARGUMENT_BYTES)
    batches: list[list[str]] = []
    used = 0
    for argument in arguments:
        size = _argument_bytes(argument)
        if not batches or used + size > limit:
            batches.append([])
            used = 0
        batches[-1].append(argument)
        used += size
    return batches


def _argument_bytes(argument: str) -> int:
    return len(os.fsencode(argument)) + 11  # with its NUL, its pointer, and room for `./`
