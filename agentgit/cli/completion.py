"""Shell completion. Each script asks `git-agent complete`, so none can fall behind the commands."""

from argparse import Action
from itertools import pairwise
from typing import NamedTuple

from agentgit.cli.command_list import command_names, load_command, public_commands
from agentgit.cli.parser import Parser, build_parser
from agentgit.model.kinds import KINDS
from agentgit.service.known_clients import CLIENTS

# Git's own completion calls `_git_agent`, with `words`, `cword` and `cur` set.
_BASH = """\
_git_agent() {
	local first=0 IFS=$'\\n'
	while [[ $first -lt $cword && ${words[first]} != agent ]]; do first=$((first + 1)); done
	COMPREPLY=($(git-agent complete -- "${words[@]:first+1:cword-first-1}" "$cur" 2>/dev/null))
	COMPREPLY=("${COMPREPLY[@]/%/ }")
}
"""
_ZSH = """\
#compdef git-agent
#description keep coding agents' reasoning in git
local -a found
found=(${(f)"$(git-agent complete -- "${(@)words[2,CURRENT]}" 2>/dev/null)"})
if (( $#found )); then compadd -a found; else _files; fi
"""
# Read at start-up, since fish 3.6 never loads the completions of git's external commands.
_FISH = """\
function __git_agent_candidates
    set -l words (commandline -opc)
    set -l current (commandline -ct)
    set -e words[1..(contains -i agent $words; or echo 1)]
    git-agent complete -- $words "$current" 2>/dev/null
    or __fish_complete_path "$current"
end
complete -c git-agent -f -a '(__git_agent_candidates)'
complete -c git -n '__fish_seen_subcommand_from agent' -f -a '(__git_agent_candidates)'
"""


class Script(NamedTuple):
    """One shell's completion script."""

    place: str  # where it is installed, under `share`
    text: str


SHELLS = {
    "bash": Script("bash-completion/completions/git-agent", _BASH),
    "zsh": Script("zsh/site-functions/_git-agent", _ZSH),
    "fish": Script("fish/vendor_conf.d/git-agent.fish", _FISH),
}


def candidates(words: list[str]) -> list[str]:
    """Return what the last of `words` may become. With none, the shell offers files."""
    while words[:1] == ["-C"] and len(words) > 2:
        words = words[2:]
    *typed, current = words or [""]
    return [word for word in _expected(typed, current) if word.startswith(current)]


def _expected(typed: list[str], current: str) -> list[str]:
    """Return the words that may follow `typed`."""
    if not typed or typed == ["help"]:
        return list(public_commands())
    name, *rest = typed
    if name not in command_names() or "--" in typed:
        return []
    command = load_command(name)
    parser = build_parser(name, command)
    if rest and rest[0] in parser.subcommands():
        parser = parser.subcommands()[rest.pop(0)]
    flags = {flag: action for action in parser.arguments() for flag in action.option_strings}
    if current.startswith("-"):
        return sorted(flags)
    argument = _next_argument(parser, flags, rest)
    if argument is None:
        return []
    declared = getattr(command, "COMPLETIONS", {})
    return list(declared.get(argument.dest) or _values(argument))


def _next_argument(parser: Parser, flags: dict[str, Action], typed: list[str]) -> Action | None:
    """Return the flag or positional that the next word would be a value of."""

    def takes_value(word: str) -> bool:
        return word in flags and flags[word].nargs != 0

    if typed and takes_value(typed[-1]):
        return flags[typed[-1]]
    given = 0
    for before, word in pairwise(["", *typed]):
        if word not in flags and not takes_value(before):
            given += 1
    positionals = [action for action in parser.arguments() if not action.option_strings]
    if given < len(positionals):
        return positionals[given]
    if positionals and positionals[-1].nargs in ("*", "+"):
        return positionals[-1]
    return None


def _values(argument: Action) -> list[str]:
    if argument.dest == "kind":
        return list(KINDS)
    if argument.metavar == "CLIENT":
        return list(CLIENTS)
    words = [str(choice) for choice in argument.choices or ()]
    if not words and "|" in str(argument.metavar):
        words = str(argument.metavar).split("|")
    return [word for word in words if word.islower()]  # capitals stand for any value
