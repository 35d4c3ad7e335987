"""Finding commands and parsing their arguments.

A command is a module in `agentgit.cli.commands`. Its docstring is its help, and it defines
`configure(parser)` and `run(call)`. It may set:

- `WRITES = True`, to get `--dry-run` (every command gets `--json`)
- `TAKES_PATHS = True`, to get whatever follows `--` as `call.paths`
- `HIDDEN = True`, to stay out of the help and the man page
"""

from __future__ import annotations

import argparse
import os
import sys
from functools import cached_property

from agentgit.authorship.pending_edits import settle_pending_edits
from agentgit.errors import AgentGitError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import ModuleType
    from typing import Any, NoReturn

    from agentgit.index.index import Index
    from agentgit.service.caller import Caller
    from agentgit.workspace.workspace import Workspace

# Our own text is not translated, and argparse would search the disk for each of its messages.
argparse._ = str  # type: ignore[attr-defined]

USAGE = "git agent [-C DIR] COMMAND [ARGS]"
_COMMANDS = os.path.join(os.path.dirname(__file__), "commands")


class Call(argparse.Namespace):
    """One run of a command: its arguments, and the repository, opened when first used."""

    json = False
    dry_run = False
    caller: Caller  # what every service function takes first
    paths: list[str] | None = None  # None when there was no `--`

    @cached_property
    def workspace(self) -> Workspace:
        return self.caller.open_workspace()

    @cached_property
    def index(self) -> Index:
        """For a query. It warns if this clone has never asked its remote for records."""
        from agentgit.service.opening import index_of

        return index_of(self.caller, self.workspace, self.dry_run)

    def settle_edits(self) -> None:
        if not self.dry_run:
            settle_pending_edits(self.workspace)


class _Formatter(argparse.RawDescriptionHelpFormatter):
    def __init__(self, prog: str) -> None:
        super().__init__(prog, max_help_position=30, width=88)  # asking the terminal loads shutil

    def _set_color(self, color: bool) -> None:
        """Put off until help is printed: from Python 3.14, it costs a third of a journal write."""

    def __getattr__(self, name: str) -> object:
        if name not in ("_theme", "_decolor"):
            raise AttributeError(name)
        vars(argparse.HelpFormatter)["_set_color"](self, False)
        return self.__dict__[name]


class Parser(argparse.ArgumentParser):
    def __init__(self, **options: Any) -> None:
        options |= {"formatter_class": _Formatter, "allow_abbrev": False}
        super().__init__(**options)

    def error(self, message: str) -> NoReturn:
        raise AgentGitError(f"{message}; see `{self.prog} --help`")

    def actions(self) -> dict[str, Parser]:
        """The parsers of its subcommands."""
        groups = (a for a in self._actions if isinstance(a, argparse._SubParsersAction))
        return {name: parser for group in groups for name, parser in group.choices.items()}


def command_names() -> list[str]:
    files = (name for name in os.listdir(_COMMANDS) if name.endswith(".py") and name[0] != "_")
    return sorted(name.removesuffix(".py").replace("_", "-") for name in files)


def load_command(name: str) -> ModuleType:
    if name not in command_names():
        from difflib import get_close_matches

        near = get_close_matches(name, list(public_commands()), n=1)
        remedy = f"did you mean {near[0]!r}?" if near else "see `git agent -h`"
        raise AgentGitError(f"{name!r} is not a command; {remedy}")
    module = f"agentgit.cli.commands.{name.replace('-', '_')}"
    __import__(module)
    return sys.modules[module]


def public_commands() -> dict[str, ModuleType]:
    commands = {name: load_command(name) for name in command_names()}
    return {name: module for name, module in commands.items() if not hasattr(module, "HIDDEN")}


def summary(command: ModuleType) -> str:
    return (command.__doc__ or "").partition("\n")[0].rstrip(".")


def overview() -> str:
    rows = [f"  {name:12} {summary(module)}" for name, module in public_commands().items()]
    closing = "See `git agent COMMAND --help`, or `git agent --help` for the man page."
    return "\n".join([f"usage: {USAGE}", "", *rows, "", closing, ""])


def build_parser(name: str, command: ModuleType) -> Parser:
    parser = Parser(prog=f"git agent {name}", description=command.__doc__)
    command.configure(parser)
    for each in (parser, *parser.actions().values()):
        each.add_argument(
            "--json", action="store_true", default=argparse.SUPPRESS, help="print JSON"
        )
        if hasattr(command, "WRITES"):
            meaning = "show what would be done, and change nothing"
            each.add_argument(
                "--dry-run", action="store_true", default=argparse.SUPPRESS, help=meaning
            )
    return parser


def parse(name: str, command: ModuleType, argv: list[str]) -> Call:
    parser, paths = build_parser(name, command), None
    if hasattr(command, "TAKES_PATHS") and "--" in argv:
        argv, paths = argv[: argv.index("--")], argv[argv.index("--") + 1 :]
    call, left = parser.parse_known_args(argv, Call())
    if left:  # argparse gives up on a positional that follows a flag, unless asked twice
        if chosen := parser.actions().get(argv[0]):
            defaults = parser.parse_known_args(argv, Call())[0]
            call = chosen.parse_intermixed_args(argv[1:], defaults)
        else:
            again = parser.parse_args if parser.actions() else parser.parse_intermixed_args
            call = again(argv, Call())
    if paths is not None:
        call.paths = paths
    return call


def count(text: str) -> int:
    """An argparse type: a whole number, 0 or more."""
    if not text.isdecimal() or len(text) > 15:
        raise argparse.ArgumentTypeError(f"{text!r} is not a whole number, 0 or more")
    return int(text)
