"""Finding the command, running it, and turning failures into one line and an exit code."""

from __future__ import annotations

import os
import sys

from agentgit import __version__
from agentgit.cli.output import complain, say, show_progress
from agentgit.cli.parser import load_command, overview, parse
from agentgit.errors import AgentGitError
from agentgit.service.caller import Caller

_INTERRUPTED, _PIPE_CLOSED = 130, 141
_ASKING_FOR_HELP = {"-h", "--help"}
# Commands that find a repository for themselves, or need none.
_OPEN_THEIR_OWN = ("client-hook", "complete", "completion", "hook", "mcp")


def run_command_line(argv: list[str]) -> int:
    try:
        code = _dispatch(list(argv))
        sys.stdout.flush()
        return code
    except AgentGitError as error:
        complain("error", str(error))
        return error.exit_code
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return _PIPE_CLOSED
    except OSError as error:
        where = f"{error.filename}: " if error.filename else ""
        complain("error", f"{where}{error.strerror or error}; mend that and try again")
        return 1
    except KeyboardInterrupt:
        return _INTERRUPTED


def _dispatch(argv: list[str]) -> int:
    folder = None
    while argv[:1] == ["-C"]:
        if len(argv) < 2 or not os.path.isdir(argv[1] or "."):
            raise AgentGitError("-C names no folder; give it the path of a repository")
        os.chdir(argv[1] or ".")
        folder, argv = ".", argv[2:]
    if argv[:1] == ["--version"]:
        say(f"agentgit {__version__}")
        return 0
    if argv[:1] == ["help"] and len(argv) > 1:
        argv = [*argv[1:], "--help"]
    if not argv or argv[0] in ("help", *_ASKING_FOR_HELP):
        sys.stdout.write(overview())
        return 0
    name, *arguments = argv
    caller = Caller(folder, progress=show_progress)
    if name not in _OPEN_THEIR_OWN and _ASKING_FOR_HELP.isdisjoint(arguments):
        caller.prepare()  # git works while the command is imported
    try:
        return _run(name, arguments, caller)
    finally:
        caller.close()
        for warning in caller.warnings:
            complain("warning", warning)


def _run(name: str, arguments: list[str], caller: Caller) -> int:
    command = load_command(name)
    try:
        call = parse(name, command, arguments)
    except SystemExit:  # argparse has printed the help
        return 0
    call.caller = caller
    return command.run(call) or 0
