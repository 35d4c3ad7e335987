"""The entry point of `git-agent`."""

import gc
import os
import sys


def console() -> None:
    """Run the command line, and end the process."""
    if sys.getfilesystemencoding() == "ascii":
        # Git passes on the bytes of an argument or a path in any locale. Python, in this one, does
        # so only in its UTF-8 mode, which cannot be switched on once it has started.
        argv = [sys.executable, "-X", "utf8", *sys.orig_argv[1:]]
        os.execve(sys.executable, argv, os.environ | {"PYTHONUTF8": "1"})  # for its jobs too
    # Collecting during the imports, and tearing down, cost a hook more than its work does.
    gc.set_threshold(100_000)
    code = main(sys.argv[1:])
    try:
        sys.stdout.flush()
        sys.stderr.flush()
    finally:
        os._exit(code)


def main(argv: list[str]) -> int:
    """Run the command that `argv` names, and return its exit code."""
    if len(argv) == 2 and argv[0] == "client-hook" and not argv[1].startswith("-"):
        # Imported late: no other command needs the clients' hooks.
        from agentgit.agents import entry

        return entry.main(argv[1:])
    # Imported late: a client's hook runs around every edit, and has no time for argparse.
    from agentgit.cli.dispatch import run_command_line

    return run_command_line(argv)
