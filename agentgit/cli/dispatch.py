"""Finds the command, runs it, and turns a failure into one line and an exit code."""

import os
import sys

from agentgit import __version__
from agentgit.cli.command_list import load_command
from agentgit.cli.output import complain, say, show_progress
from agentgit.cli.parser import parse
from agentgit.errors import AgentGitError
from agentgit.service.caller import Caller
from agentgit.system.busy_notice import notice_when_slow

_INTERRUPTED = 130  # as a shell reports SIGINT
_PIPE_CLOSED = 141  # as a shell reports SIGPIPE
_HELP_FLAGS = {"-h", "--help"}
# These find a repository for themselves, or need none.
_OPEN_THEIR_OWN = ("client-hook", "complete", "completion", "hook", "permissions enforce")
# These wait for a client or a person, or are run by a program.
_WITHOUT_NOTICE = ("client-hook", "complete", "hook", "interview", "lsp", "mcp")


def run_command_line(argv: list[str]) -> int:
    """Run the command that `argv` names, and return its exit code."""
    try:
        code = _dispatch(argv)
        sys.stdout.flush()
        return code
    except AgentGitError as error:
        complain("error", str(error))
        return error.exit_code
    except BrokenPipeError:
        # Or the flush at exit would fail in the same way.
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
        folder = "."
        argv = argv[2:]
    if argv[:1] == ["--version"]:
        say(f"agentgit {__version__}")
        return 0
    if argv[:1] == ["help"] and len(argv) > 1 and not argv[1].startswith("-"):
        argv = [*argv[1:], "--help"]
    if not argv or argv[0] in ("help", *_HELP_FLAGS):
        # Imported late: it loads textwrap, which no command needs in order to start.
        from agentgit.cli.help_page import all_commands, overview

        sys.stdout.write(all_commands() if {"-a", "--all"} & set(argv) else overview())
        return 0

    name, *arguments = argv
    caller = Caller(folder, progress=show_progress)
    opens_its_own = name in _OPEN_THEIR_OWN or " ".join(argv[:2]) in _OPEN_THEIR_OWN
    if not opens_its_own and _HELP_FLAGS.isdisjoint(arguments):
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
    if name in _WITHOUT_NOTICE:
        return command.run(call) or 0
    with notice_when_slow():
        return command.run(call) or 0
