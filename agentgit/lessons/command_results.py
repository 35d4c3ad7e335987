"""Reads from a shell command's output whether the code that it ran failed, and how."""

import re

from agentgit.lessons.attempts import AttemptTracker
from agentgit.shell.command_hints import Hints

_MAX_OUTPUT = 200_000  # characters, from both ends together
_MAX_LINE = 2000
_SILENT = "it failed, and printed nothing"
# Programs whose failure, or whose output, says nothing of whether the session's code works.
_NOT_THE_CODE = (
    "git gh git-agent cat head tail less nl grep egrep rg ls wc pwd echo cd sleep which stat diff "
    "tree cut find sed awk sort uniq xargs tee rm mv cp mkdir touch chmod jq true test [ printf"
)
_COLOUR = re.compile(r"\x1b\[[0-9;?]*[A-Za-z]")

# What test runners and runtimes print only on a failure. These count whatever the exit code,
# which a pipe into `tail` hides, and which Codex does not tell. The most telling comes first.
_SURE_SIGNS = (
    re.compile(r"^(FAILED|--- FAIL:|FAIL:|not ok \d+) +\S|^test \S+ \.\.\. FAILED"),
    re.compile(r"^(panic:|thread '.*' panicked|error\[E\d+\]|Segmentation fault)"),
    re.compile(r"^(E +)?[\w.]+(Error|Exception): \S"),
    re.compile(r"^\S+\.\w+[:(]\d+[:,]\d+\)?: (fatal )?error\b|^\S+\.go:\d+:\d+: "),
    re.compile(r"^FAIL\s+\S"),
)
_LIKELY_SIGN = re.compile(r"(?i)\b(error|fail(ed|ure|s)?|fatal|assert\w*|timed out|expected)\b")
_EXIT_CODE = re.compile(r"(?i)^(error: )?exit code:? \d+$")
_TASK_PREFIX = re.compile(r"^\[[\w:-]+\] +")  # as task runners put before each line

# These say that something was mistyped, miscalled, left over or not installed, and no more.
_SLIP = re.compile(
    r"(?i)syntax ?error|IndentationError|NameError|\bundefined(:| \()|redeclared|already declared"
    r"|\bunused\b|not used|never used|command not found|no such file or directory"
    r"|not a git repository|not properly formatted|would reformat"
    r"|cannot use .* as |mismatched types|not assignable|(not enough|too many) (arguments|return)"
    r"|assignment mismatch|cannot find (name|value|function)|undeclared"
)
_STYLE_CHECK = re.compile(r"\b(\w*lint|\w*fmt|format|prettier|ruff|flake8|black|clippy)\b")
_TEST_RUN = re.compile(r"test|\b(r?spec|make check|tox|nox|jest|mocha)\b")


def note_command(tracker: AttemptTracker, command: str, output: str, failed: bool | None) -> bool:
    """Tells the tracker how a command ended. Returns whether it ran code, and that failed.

    `failed` is what the client says, which is None if it does not tell.
    """
    hints = Hints(command)
    if "git" in hints.programs and "commit" in hints.words and not failed:
        tracker.committed()
    if all(program in _NOT_THE_CODE.split() for program in hints.programs):
        return False
    runs_tests = bool(_TEST_RUN.search(command))
    lines = _lines(output)
    line = _surest_line(lines)
    if not line and not failed:
        tracker.passed(command, runs_tests)
        return False
    line = line or next(filter(_LIKELY_SIGN.search, lines), lines[-1] if lines else _SILENT)
    only_checks_style = _STYLE_CHECK.search(command) and not runs_tests
    if _SLIP.search(line):
        tracker.slipped()
    elif not only_checks_style:
        tracker.failed(command, line)
    return True


def _lines(output: str) -> list[str]:
    if len(output) > _MAX_OUTPUT:
        output = f"{output[: _MAX_OUTPUT // 2]}\n{output[-_MAX_OUTPUT // 2 :]}"
    lines = (line.strip() for line in _COLOUR.sub("", output).splitlines() if len(line) < _MAX_LINE)
    return [_TASK_PREFIX.sub("", line) for line in lines if line and not _EXIT_CODE.match(line)]


def _surest_line(lines: list[str]) -> str:
    for sign in _SURE_SIGNS:
        for line in lines:
            if sign.search(line):
                return line
    return ""
