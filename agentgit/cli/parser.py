"""Parses a command's arguments."""

import argparse
from types import ModuleType
from typing import Any, NoReturn

from agentgit.errors import AgentGitError
from agentgit.service.caller import Caller

_MAX_COUNT_DIGITS = 15  # well within SQLite's integers


class Call(argparse.Namespace):
    """One run of a command: its parsed arguments, and the caller to hand to the service."""

    caller: Caller
    json = False
    dry_run = False
    paths: list[str] | None = None  # None when there was no `--`


class _Formatter(argparse.RawDescriptionHelpFormatter):
    """Formats help at a fixed width, and loads argparse's colour themes only if help is printed.

    From Python 3.14, adding any argument would load them, which takes 16 ms even with
    `color=False`. There is no public way round that.
    """

    def __init__(self, prog: str) -> None:
        super().__init__(prog, max_help_position=30, width=88)  # asking the terminal loads shutil

    def _set_color(self, color: bool) -> None:
        """Do nothing yet: `__getattr__` sets the theme when it is first read."""

    def __getattr__(self, name: str) -> object:
        if name not in ("_theme", "_decolor"):
            raise AttributeError(name)
        vars(argparse.HelpFormatter)["_set_color"](self, False)
        return self.__dict__[name]


class Parser(argparse.ArgumentParser):
    """A parser whose errors are one line, and that can list what it accepts."""

    def __init__(self, **options: Any) -> None:
        options |= {"formatter_class": _Formatter, "allow_abbrev": False}
        super().__init__(**options)

    def error(self, message: str) -> NoReturn:
        raise AgentGitError(f"{message}; see `{self.prog} --help`")

    def arguments(self) -> list[argparse.Action]:
        """Return its flags and positionals. argparse has no public name for them."""
        return self._actions

    def subcommands(self) -> dict[str, "Parser"]:
        """Return the parser of each subcommand, by name."""
        for argument in self.arguments():
            if argument.nargs == argparse.PARSER and isinstance(argument.choices, dict):
                return argument.choices
        return {}


def build_parser(name: str, command: ModuleType) -> Parser:
    """Return a command's parser, with the flags that all commands share."""
    parser = Parser(prog=f"git agent {name}", description=command.__doc__)
    command.configure(parser)
    shared = {"--json": "print JSON"}
    if hasattr(command, "WRITES"):
        shared["--dry-run"] = "show what would be done, and change nothing"
    for each in (parser, *parser.subcommands().values()):
        for flag, meaning in shared.items():
            # With no default, a subcommand does not undo a flag that came before its name.
            each.add_argument(flag, action="store_true", default=argparse.SUPPRESS, help=meaning)
    return parser


def parse(name: str, command: ModuleType, argv: list[str]) -> Call:
    """Parse the arguments that follow the command's name."""
    parser = build_parser(name, command)
    if not hasattr(command, "TAKES_PATHS") or "--" not in argv:
        return _parse_in_any_order(parser, argv)
    separator = argv.index("--")
    call = _parse_in_any_order(parser, argv[:separator])
    call.paths = argv[separator + 1 :]
    return call


def _parse_in_any_order(parser: Parser, argv: list[str]) -> Call:
    """Let a positional follow a flag, which argparse allows only when asked a second way."""
    call, left_over = parser.parse_known_args(argv, Call())
    if not left_over:
        return call
    subcommands = parser.subcommands()
    if not subcommands:
        return parser.parse_intermixed_args(argv, Call())
    if argv[0] in subcommands:
        return subcommands[argv[0]].parse_intermixed_args(argv[1:], call)
    return parser.parse_args(argv, Call())  # it reports what was left over


def count(text: str) -> int:
    """Read a whole number, 0 or more. This is an argparse type."""
    if not text.isdecimal() or len(text) > _MAX_COUNT_DIGITS:
        raise argparse.ArgumentTypeError(f"{text!r} is not a whole number, 0 or more")
    return int(text)
