"""What well-known programs do with their arguments: which files they edit, and what they run."""

import os
from typing import NamedTuple

from agentgit.permissions.invocation import Invocation
from agentgit.permissions.profiles import FORCE_PUSH, SKIP_HOOKS, SKIPPING_VARIABLES

# Programs that run their operands, each with those of its own options that take a value.
WRAPPERS = {
    **dict.fromkeys(("builtin", "command", "coproc", "nohup", "setsid", "busybox"), ""),
    **dict.fromkeys(("poetry run", "pipenv run", "pdm run", "bundle exec", "pnpm exec"), ""),
    "env": "-u -C -S --unset --chdir --split-string",
    "exec": "-a",
    "time": "-f -o --format --output",
    "nice": "-n --adjustment",
    "ionice": "-c -n",
    "stdbuf": "-i -o -e",
    "timeout": "-k -s --kill-after --signal",
    "flock": "-w -E --timeout",
    "watch": "-n --interval",
    "xargs": "-a -d -E -I -L -n -P -s --max-args --max-procs --delimiter --arg-file",
    "sudo": "-u -g -h -p -C -D -R -T -U --user --group",
    "doas": "-u -C",
    "npx": "-p --package",
    "uvx": "-p --from --with --python",
    "uv run": "-p --with --python --project --directory --extra --group --package --env-file",
}
# These raise privileges or install a package, so they need a verdict of their own.
WRAPPERS_WITH_EFFECTS = ("sudo", "doas", "npx", "uvx")

_EDITING_OPERANDS = "rm mv tee touch chmod chown truncate unlink shred rmdir"
_GIT_EDITING_OPERANDS = "rm mv restore checkout clean"
_LOOPBACK_HOSTS = ("localhost", "127.0.0.1", "[::1]", "0.0.0.0")
_GIT_FALSE = ("false", "no", "off", "0", "")


class GitSetting(NamedTuple):
    key: str  # in lower case
    value: str


def wrapper_name(argv: list[str]) -> str | None:
    """Returns the key in `WRAPPERS` that the command starts with, if any."""
    for name in (argv[0], " ".join(argv[:2])):
        if name in WRAPPERS:
            return name
    return None


def edited_files(call: Invocation) -> list[str]:
    """Returns the files that the program changes. A folder that only gains files ends in `/.`."""
    program = call.program
    operands = call.operands
    if program == "git":
        return _edited_by_git(call)
    if program in ("cp", "ln", "install", "mv") and operands:
        return _edited_by_copying(call)
    if program in ("sed", "perl"):
        return _edited_in_place(call)
    if program == "uniq":
        return operands[1:]
    if program == "dd":
        return [word.removeprefix("of=") for word in operands if word.startswith("of=")]
    if program == "find" and "-delete" in call.flags:
        return operands[:1]
    if program in _EDITING_OPERANDS.split():
        return operands
    return call.values_of("-o", "--output")


def _edited_by_git(call: Invocation) -> list[str]:
    subcommand = call.operands[0] if call.operands else ""
    if subcommand in _GIT_EDITING_OPERANDS.split():
        return call.operands[1:]
    if subcommand == "agent":
        return call.values_of("--output", "-o")
    return call.values_of("--output")  # the `-o` of a push is not an output


def _edited_by_copying(call: Invocation) -> list[str]:
    if folders := call.values_of("-t", "--target-directory"):
        target = folders[0]
        sources = call.operands
    else:
        *sources, target = call.operands
    edited = [f"{target}/."]
    edited += [os.path.join(target, os.path.basename(source)) for source in sources]
    if call.program == "mv":
        edited += sources
    return edited


def _edited_in_place(call: Invocation) -> list[str]:
    if "-i" not in call.flags and not call.has_flag_starting("--i"):
        return []
    if call.values_of("-e", "-f", "--expression", "--file"):
        return call.operands
    return call.operands[1:]  # the first is the script


def commands_run_by_find(argv: list[str]) -> list[list[str]]:
    """Returns the command of each `-exec`, and of its like."""
    commands: list[list[str]] = []
    in_command = False
    for word in argv:
        if in_command and word in (";", "+"):
            in_command = False
        elif in_command:
            commands[-1].append(word)
        elif word in ("-exec", "-execdir", "-ok", "-okdir"):
            in_command = True
            commands.append([])
    return commands


def is_local_request(call: Invocation) -> bool:
    """Tells whether it is `curl` or `wget`, and all its addresses are on this machine."""
    if call.program not in ("curl", "wget"):
        return False
    addresses = []
    for place, word in enumerate(call.operands, 1):
        if place not in call.possible_values or "://" in word:
            addresses.append(word)
    addresses = addresses or call.operands
    return bool(addresses) and all(map(_is_loopback, addresses))


def _is_loopback(address: str) -> bool:
    host = address.split("://")[-1].split("/")[0]
    return host in _LOOPBACK_HOSTS or host.rpartition(":")[0] in _LOOPBACK_HOSTS


def setting_changed_by(git_config: Invocation) -> GitSetting | None:
    """Returns what a `git config` sets. A key that it unsets has an empty value."""
    words = git_config.words[2:]
    if words[:1] in (["get"], ["list"]) or git_config.has_flag_starting("--get"):
        return None
    unsets = words[:1] == ["unset"] or git_config.has_flag_starting("--unset")
    if words[:1] in (["set"], ["unset"]):
        words = words[1:]
    if unsets:
        words.append("")
    return GitSetting(words[0].lower(), words[1]) if len(words) > 1 else None


def guard_broken_by_setting(setting: GitSetting) -> str:
    """Returns the guard that this setting of git's would break, or an empty string."""
    key, value = setting
    if key == "core.hookspath":
        return SKIP_HOOKS
    if not key.startswith("remote."):
        return ""
    if key.endswith(".mirror") and value.lower() not in _GIT_FALSE:
        return FORCE_PUSH
    if key.endswith(".push") and value.startswith("+"):
        return FORCE_PUSH
    return ""


def guard_broken_by_variable(name: str, value: str) -> str:
    """Returns the guard that this environment variable would break, or an empty string."""
    if name.startswith("GIT_CONFIG_") and "core.hookspath" in value.lower():
        return SKIP_HOOKS
    if name not in SKIPPING_VARIABLES or not value:
        return ""
    skipping_values = SKIPPING_VARIABLES[name]
    return SKIP_HOOKS if skipping_values is None or value in skipping_values else ""
