"""The man page, generated from the commands when the wheel is built."""

import argparse

from agentgit import __version__
from agentgit.cli.command_list import USAGE, load_command, public_commands
from agentgit.cli.parser import Parser, build_parser

_DESCRIPTION = (
    "Keeps coding agents' reasoning in git. Journals and debriefs are blobs under refs/agent/, "
    "and travel with push and fetch. Start with `git agent init`."
)
_EXIT_STATUS = {
    "0": "Done.",
    "1": "Bad input, a failed check, or not done.",
    "2": "A collision, or a write that did not read back.",
}
_ENVIRONMENT = {
    "AGENTGIT_AGENT, AGENTGIT_SESSION": "Name the writer, ahead of a coding client's variables.",
    "AGENTGIT_RUNTIME, AGENTGIT_MODEL": "Name the writer's client and model.",
    "AGENTGIT_READ_ONLY": "Set to 1, serves every query and refuses every write.",
    "AGENTGIT_SKIP": "Names checks for the commit hooks to skip, separated by commas.",
}
_CONFIGURATION = {
    "agent.remote": "The remote that keeps the records. Set by init.",
    "agent.publish": "true (with each push and each close), push (only with a push), or false.",
    "agent.timeout": "Seconds that a hook or a close may spend on the remote. 10 by default.",
    "agent.branches": "Keep records on the remote as branches, if it refuses other refs.",
    "agent.brief, agent.warn, agent.remind": "Set to false, each stops one prompt to agents.",
    "agent.hold": "What is kept on this machine. Set by hold and release.",
}


def man_page() -> str:
    """Return the page as roff source."""
    lines = [f'.TH GIT-AGENT 1 "" "agentgit {__version__}" "Git Manual"', ".nh", ".ad l"]
    lines += [".SH NAME", r"git-agent \- keep coding agents' reasoning in git"]
    lines += [".SH SYNOPSIS", _roff(USAGE), ".SH DESCRIPTION", _roff(_DESCRIPTION), ".SH COMMANDS"]
    for name in public_commands():
        parser = build_parser(name, load_command(name))
        for each in (parser, *parser.subcommands().values()):
            lines += _command_section(each)
    for title, entries in (
        ("CONFIGURATION", _CONFIGURATION),
        ("ENVIRONMENT", _ENVIRONMENT),
        ("EXIT STATUS", _EXIT_STATUS),
    ):
        lines.append(f".SH {title}")
        for term, meaning in entries.items():
            lines += _entry(term, meaning)
    return "\n".join(lines) + "\n"


def _command_section(parser: Parser) -> list[str]:
    usage = " ".join(parser.format_usage().removeprefix("usage:").split())
    lines = [f".SS {_roff(parser.prog)}", _roff(usage)]
    for paragraph in (parser.description or "").strip().split("\n\n"):
        text = [_roff(line) for line in paragraph.splitlines()]
        if paragraph.startswith(" "):  # an example, whose lines must stay as they are
            text = [".nf", *text, ".fi"]
        lines += [".PP", *text]
    for argument in parser.arguments():
        if not argument.help or argument.help == argparse.SUPPRESS or argument.dest == "help":
            continue
        value = "" if argument.nargs == 0 else str(argument.metavar or argument.dest.upper())
        meaning = argument.help % {"default": argument.default, "prog": parser.prog}
        lines += _entry(f"{', '.join(argument.option_strings)} {value}".strip(), meaning)
    return lines


def _entry(term: str, meaning: str) -> list[str]:
    return [".TP", rf"\fB{_roff(term)}\fR", _roff(meaning)]


def _roff(text: str) -> str:
    """Escape one line, so that roff prints it as it is."""
    escaped = text.replace("\\", r"\e").replace("-", r"\-").replace("'", r"\(aq")
    return r"\&" + escaped.replace("`", r"\(ga")
