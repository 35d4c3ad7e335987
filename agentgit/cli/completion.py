"""Shell completion. Each script asks `git-agent complete`, so none can fall behind the commands."""

from __future__ import annotations

from argparse import Action
from itertools import pairwise

from agentgit.cli.parser import build_parser, command_names, load_command, public_commands
from agentgit.clients.catalog import CLIENTS
from agentgit.model.kinds import KINDS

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
# Each shell's script, after its place under `share`.
SHELLS = {
    "bash": ("bash-completion/completions/git-agent", _BASH),
    "zsh": ("zsh/site-functions/_git-agent", _ZSH),
    "fish": ("fish/vendor_conf.d/git-agent.fish", _FISH),
}


def candidates(words: list[str]) -> list[str]:
    """What the last of `words` may become. With none, the shell offers files."""
    while words[:1] == ["-C"] and len(words) > 2:
        words = words[2:]
    *typed, current = words or [""]
    return [word for word in _expected(typed, current) if word.startswith(current)]


def _expected(typed: list[str], current: str) -> list[str]:
    if not typed or typed == ["help"]:
        return list(public_commands())
    if typed[0] not in command_names() or "--" in typed:
        return []
    parser, rest = build_parser(typed[0], load_command(typed[0])), typed[1:]
    if rest and rest[0] in parser.actions():
        parser, rest = parser.actions()[rest[0]], rest[1:]
    flags = {flag: action for action in parser._actions for flag in action.option_strings}
    if current.startswith("-"):
        return sorted(flags)
    if rest and rest[-1] in flags and flags[rest[-1]].nargs != 0:
        return _values(flags[rest[-1]])
    positionals = [action for action in parser._actions if not action.option_strings]
    given = sum(
        word not in flags and (before not in flags or flags[before].nargs == 0)
        for before, word in pairwise(["", *rest])
    )
    if positionals and positionals[-1].nargs in ("*", "+"):
        given = min(given, len(positionals) - 1)
    return _values(positionals[given]) if given < len(positionals) else []


def _values(action: Action) -> list[str]:
    if action.dest == "kind":
        return list(KINDS)
    if action.metavar == "CLIENT":
        return list(CLIENTS)
    if action.metavar == "FORMAT" and not action.choices:
        from agentgit.formats.importing import READERS

        return list(READERS)
    listed = str(action.metavar).split("|") if "|" in str(action.metavar) else []
    return [str(choice) for choice in action.choices or listed if str(choice).islower()]
