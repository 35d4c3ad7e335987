"""Runs a configured check's commands on files: in batches, and with a clean environment."""

import os
from collections.abc import Sequence
from typing import NamedTuple

from agentgit.git.repo import Repo
from agentgit.git.staging import temporary_index
from agentgit.guard.settings import FILES, Check
from agentgit.system.process_groups import (
    MAX_OUTPUT_BYTES,
    DeferredSignals,
    GroupedProcess,
    run_side_by_side,
    split_arguments,
)


class Batch(NamedTuple):
    """One run of a check's `fix` or `check` command."""

    check: Check
    command: Sequence[str]
    paths: Sequence[str]


class Failure(NamedTuple):
    """A batch that did not succeed."""

    check: Check
    paths: Sequence[str]
    how: str
    output: str
    exited: bool  # False if it could not start, was killed, or ran out of time


class CommandRunner:
    """Runs batches at the top of the worktree, `parallel` at a time."""

    def __init__(self, repo: Repo, parallel: int, signals: DeferredSignals) -> None:
        self._repo = repo
        self._parallel = parallel
        self._signals = signals

    def batches(self, check: Check, command: Sequence[str], paths: Sequence[str]) -> list[Batch]:
        """Return as few batches as the system's limit on arguments allows."""
        if FILES not in command:
            return [Batch(check, command, paths)]
        groups = split_arguments(command, self._repo.env, paths)
        return [Batch(check, command, group) for group in groups]

    def run(self, batches: Sequence[Batch]) -> list[Failure]:
        processes = []
        for check, command, paths in batches:
            env = self._environment(check)
            processes.append(GroupedProcess(with_files(command, paths), env, check.timeout))
        run_side_by_side(processes, self._repo.worktree(), self._parallel, self._signals)
        return [
            _failure(batch, process)
            for batch, process in zip(batches, processes, strict=True)
            if process.exit_code != 0
        ]

    def _environment(self, check: Check) -> dict[str, str]:
        """Leave out git's hook variables, which would steer a test suite's own repositories."""
        root = self._repo.worktree()
        env = self._repo.env | {"PWD": root}
        if not (check.reads_index and temporary_index(self._repo)):
            env.pop("GIT_INDEX_FILE", None)
        if os.path.exists(os.path.join(root, ".git")):  # or git needs them to find the repository
            for name in ("GIT_DIR", "GIT_WORK_TREE", "GIT_COMMON_DIR", "GIT_PREFIX"):
                env.pop(name, None)
        return env


def with_files(command: Sequence[str], paths: Sequence[str]) -> list[str]:
    """Fill `{files}` in, so that no name can pass for an option or a response file."""
    if FILES not in command:
        return list(command)
    names = [f"./{path}" if path[0] in "-@+" else path for path in paths]
    position = command.index(FILES)
    return [*command[:position], *names, *command[position + 1 :]]


def _failure(batch: Batch, process: GroupedProcess) -> Failure:
    exited = False
    if isinstance(process.start_error, FileNotFoundError):
        how = f"could not start {process.argv[0]}: it is not installed, or not on PATH"
    elif process.start_error:
        how = f"could not start {process.argv[0]}: {process.start_error.strerror}"
    elif process.lacked_terminal:
        how = "needs the terminal, and this commit runs in the background"
    elif process.exit_code is None:
        how = f"was stopped at its `timeout` of {batch.check.timeout:g} s"
    elif process.exit_code < 0:
        how = f"died (signal {-process.exit_code})"
    else:
        how = f"failed (exit {process.exit_code})"
        exited = True
    output = process.output.decode(errors="replace").rstrip()
    if len(process.output) >= MAX_OUTPUT_BYTES:
        output += "\n(cut short)"
    return Failure(batch.check, batch.paths, how, output, exited)
