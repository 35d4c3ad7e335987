"""What a script would do, seen through wrappers, nested shells, git's own options and aliases."""

from __future__ import annotations

import os
import re
import shlex

from agentgit.errors import AgentGitError
from agentgit.permissions.options import SHELLS, Invocation, canonical, skip_options
from agentgit.permissions.paths import locate
from agentgit.permissions.profiles import (
    FORCE_PUSH,
    SKIP_HOOKS,
    SKIPPING_VARIABLES,
    is_git_command,
)
from agentgit.shell.parse import MAX_COMMANDS, MAX_SCRIPT_BYTES, Script, SimpleCommand

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

MAX_DEPTH = 32
MAX_WORDS = 20_000
_MAX_WORK = 8 * MAX_SCRIPT_BYTES

# Programs that run their operands, with the options of their own that take a value.
_WRAPPERS = {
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
_WRAPPERS_THAT_ACT = ("sudo", "doas", "npx", "uvx")
_EXPORTS = ("export", "declare", "typeset", "local", "readonly")
_GIT_VALUED = "-C -c --git-dir --work-tree --namespace --config-env --attr-source"
_EDIT_OPERANDS = (
    *("rm", "mv", "tee", "touch", "chmod", "chown", "truncate", "unlink", "shred", "rmdir"),
    *("git rm", "git mv", "git restore", "git checkout", "git clean"),
)
_NOT_FILES = r"/dev/(null|stdout|stderr|tty|fd/\d+)"
_ASSIGNMENT = r"[A-Za-z_]\w*="


class Deed:
    """One thing that a script does: run `call`, or only touch files or set variables."""

    def __init__(self, text: str, folder: str, call: Invocation | None = None) -> None:
        self.text, self.folder, self.call = text, folder, call
        self.wrappers: list[Invocation] = []  # the commands that run it, such as `uv run ...`
        self.guard = ""  # a breach that no pattern could show
        self.by_path = False  # the program was named by a path
        self.opaque = False  # the text was not understood
        self.edits: list[str] = []  # files that the program changes
        self.writes: list[str] = []  # files that the shell writes for it
        self.reads: list[str] = []


class Reading:
    """`deeds` of `script` when run in `folder`. `setting` looks up git's configuration."""

    def __init__(self, script: str, folder: str, setting: Callable[[str], str | None]) -> None:
        self.deeds: list[Deed] = []
        self._folder, self._setting, self._work = folder, setting, 0
        self._wrappers: list[Invocation] = []
        self._words = 0
        self._skip = ""  # the value of SKIP, by which the pre-commit tool is told to skip checks
        self._new_aliases: dict[str, str] = {}
        self._script(script, 0)

    def _script(self, text: str, depth: int) -> None:
        script, folder = Script(text), self._folder
        self._spend(len(text), depth)
        for command in script.commands:
            self._run(command, depth)
        if script.has_syntax_error:
            self._add(text).opaque = True
        self._folder = folder

    def _spend(self, work: int, depth: int) -> None:
        self._work += work
        if depth > MAX_DEPTH or self._work > _MAX_WORK:
            raise AgentGitError(
                f"the command nests too much (at most {MAX_DEPTH} deep); simplify it"
            )

    def _add(self, text: str, call: Invocation | None = None) -> Deed:
        if len(self.deeds) >= MAX_COMMANDS:
            raise AgentGitError(f"the command has over {MAX_COMMANDS:,} parts; split it")
        self.deeds.append(Deed(text, self._folder, call))
        self.deeds[-1].wrappers = self._wrappers
        return self.deeds[-1]

    def _run(self, command: SimpleCommand, depth: int) -> None:
        self._spend(sum(map(len, command.words)), depth)
        for name, value in command.env.items():
            if guard := _variable_guard(name, value):
                self._add(f"{name}={value}").guard = guard
        for path in command.writes:
            if not re.fullmatch(_NOT_FILES, path):
                self._add(f"> {path}").writes.append(path)
        for path in command.reads:
            self._add(f"< {path}").reads.append(path)
        outer_skip, self._skip = self._skip, command.env.get("SKIP", self._skip)
        if not command.words:  # so its variables hold for the commands that follow
            return
        argv = canonical(command.words)
        wrapper = next((n for n in (argv[0], " ".join(argv[:2])) if n in _WRAPPERS), None)
        outer = self._wrappers
        if wrapper or argv[0] in (*SHELLS, "eval"):
            self._wrappers = [*outer, Invocation(argv)]
        if self._skip and argv[0] == "git":
            self._add(f"SKIP={self._skip}").guard = SKIP_HOOKS
        if wrapper:
            self._wrapped(wrapper, argv, command.stdin, depth + 1)
        elif argv[0] in SHELLS:
            self._shell(argv, command.stdin, depth + 1)
        elif argv[0] == "eval":
            self._script(" ".join(argv[1:]), depth + 1)
        elif argv[0] in _EXPORTS:
            self._run(
                SimpleCommand([], _split_assignments(skip_options(argv[1:], "")[1])[0]), depth + 1
            )
        elif argv[0] == "git":
            self._git(argv, depth + 1)
        else:
            self._program(argv, depth + 1).by_path = "/" in command.words[0]
        self._wrappers = outer
        if argv[0] not in _EXPORTS:
            self._skip = outer_skip

    def _wrapped(self, wrapper: str, argv: list[str], stdin: str | None, depth: int) -> None:
        last = ("-S", "--split-string") if wrapper == "env" else ()
        options, rest = skip_options(argv[len(wrapper.split()) :], _WRAPPERS[wrapper], last)
        given = dict(options)
        if wrapper == "command" and ("-v" in given or "-V" in given):
            rest = ["which", *rest]
        elif wrapper in _WRAPPERS_THAT_ACT or not (rest or given):
            self._program(argv, depth)
        if wrapper in ("timeout", "flock"):
            rest = rest[1:]
        if wrapper == "xargs" and stdin:
            rest, stdin = rest + stdin.split(), None
        if options and options[-1][0] in last:
            self._script(f"env {options[-1][1]} {shlex.join(rest)}", depth)
        elif wrapper == "watch" or (wrapper == "flock" and rest[:1] == ["-c"]):
            self._script(" ".join(rest[wrapper == "flock" :]), depth)
        else:
            env, words = _split_assignments(rest)
            inner = SimpleCommand(words, env)
            inner.stdin = stdin
            self._run(inner, depth)

    def _shell(self, argv: list[str], stdin: str | None, depth: int) -> None:
        options, rest = skip_options(argv[1:], "-o -O --rcfile --init-file")
        letters = "".join(name for name, _ in options if name[:2] != "--")
        if "c" in letters and rest:
            self._script(rest[0], depth)
        elif stdin is not None and (not rest or "s" in letters):
            self._script(stdin, depth)
        else:
            self._program(["sh" if argv[0] in ("dash", "ksh") else argv[0], *argv[1:]], depth)

    def _git(self, argv: list[str], depth: int) -> None:
        options, rest = skip_options(argv[1:], _GIT_VALUED)
        folder, aliases = self._folder, dict(self._new_aliases)
        for name, value in options:
            if name == "-C":
                self._enter(value)
            elif name in ("-c", "--config-env"):
                key, equals, setting = value.partition("=")
                aliases[key.lower()] = setting
                if guard := _setting_guard(key, setting if equals else "true"):
                    self._add(f"git {name} {value}").guard = guard
        meaning = None
        if rest and not is_git_command(rest[0]):  # git lets no alias hide a command
            key = f"alias.{rest[0].lower()}"
            meaning = aliases.get(key) or self._setting(key)
        if meaning and meaning[0] == "!":
            self._script(f"{meaning[1:]} {shlex.join(rest[1:])}", depth)
        elif meaning and meaning.split()[:1] != rest[:1]:
            settings = [word for option in options if option[0] == "-c" for word in option]
            self._script(f"git {shlex.join(settings)} {meaning} {shlex.join(rest[1:])}", depth)
        else:
            self._program(["git", *rest] if rest else argv, depth)
        self._folder = folder

    def _program(self, argv: list[str], depth: int) -> Deed:
        self._words += len(argv)
        if self._words > MAX_WORDS:
            raise AgentGitError(f"the command has over {MAX_WORDS:,} words; split it")
        call = Invocation(argv)
        deed = self._add(shlex.join(argv), call)
        deed.edits = _edited(call)
        deed.reads = [] if argv[0] in ("echo", "printf") else call.words[1:]
        if argv[0] in ("cd", "pushd") and call.words[1:]:
            self._enter(call.words[1])
        elif argv[:2] == ["git", "config"]:
            if change := _config_change(call):
                deed.guard = _setting_guard(*change)
                self._new_aliases[change[0].lower()] = change[1]
        elif argv[:2] == ["git", "rebase"]:
            for script in call.values_of("-x", "--exec"):
                self._script(script, depth)
        elif argv[:2] == ["git", "submodule"] and "foreach" in argv:
            self._script(" ".join(skip_options(argv[argv.index("foreach") + 1 :], "")[1]), depth)
        elif argv[:3] == ["git", "bisect", "run"]:
            self._run(SimpleCommand(argv[3:]), depth)
        elif argv[0] == "find":
            for words in _run_by_find(argv):
                self._run(SimpleCommand(words), depth)
        return deed

    def _enter(self, folder: str) -> None:
        self._folder = locate(self._folder, folder)[:4096]


def _split_assignments(words: list[str]) -> tuple[dict[str, str], list[str]]:
    count = next((n for n, w in enumerate(words) if not re.match(_ASSIGNMENT, w)), len(words))
    return dict(word.split("=", 1) for word in words[:count]), words[count:]


def _run_by_find(argv: list[str]) -> list[list[str]]:
    commands: list[list[str]] = []
    inside = False
    for word in argv:
        if inside and word not in (";", "+"):
            commands[-1].append(word)
        elif inside := word in ("-exec", "-execdir", "-ok", "-okdir"):
            commands.append([])
    return commands


def _edited(call: Invocation) -> list[str]:
    program, *operands = call.words
    if program == "git" and " ".join(call.words[:2]) in _EDIT_OPERANDS:
        return operands[1:]
    if program == "git":  # the `-o` of a push is not an output
        return call.values_of("--output", *["-o"] * (operands[:1] == ["agent"]))
    if program in ("cp", "ln", "install", "mv") and operands:
        named = call.values_of("-t", "--target-directory")
        target, sources = (named[0], operands) if named else (operands[-1], operands[:-1])
        landing = [os.path.join(target, os.path.basename(source)) for source in sources]
        # The dot marks a folder that only receives files, and so loses none.
        return [f"{target}/.", *landing, *(sources if program == "mv" else [])]
    if program in ("sed", "perl"):
        in_place = "-i" in call.flags or any(flag[:3] == "--i" for flag in call.flags)
        scripted = call.values_of("-e", "-f", "--expression", "--file")
        return operands[0 if scripted else 1 :] if in_place else []
    if program == "uniq":
        return operands[1:]
    if program == "dd":
        return [word[3:] for word in operands if word.startswith("of=")]
    if program == "find" and "-delete" in call.flags:
        return operands[:1]
    return operands if program in _EDIT_OPERANDS else call.values_of("-o", "--output")


def _variable_guard(name: str, value: str) -> str:
    if name in SKIPPING_VARIABLES:
        values = SKIPPING_VARIABLES[name]
        return SKIP_HOOKS if (value in values if values else value) else ""
    if name.startswith("GIT_CONFIG_") and "core.hookspath" in value.lower():
        return SKIP_HOOKS
    return ""


def _setting_guard(key: str, value: str) -> str:
    key = key.lower()
    if key == "core.hookspath":
        return SKIP_HOOKS
    if key.startswith("remote."):
        mirrors = key.endswith(".mirror") and value.lower() not in ("false", "no", "off", "0", "")
        return FORCE_PUSH if mirrors or (key.endswith(".push") and value[:1] == "+") else ""
    return ""


def _config_change(call: Invocation) -> tuple[str, str] | None:
    """The key that a `git config` sets or unsets, and its new value."""
    words = call.words[2:]
    if words[:1] in (["get"], ["list"]) or any(flag[:5] == "--get" for flag in call.flags):
        return None
    unsets = words[:1] == ["unset"] or any(flag[:7] == "--unset" for flag in call.flags)
    words = words[words[:1] in (["set"], ["unset"]) :] + [""] * unsets
    return (words[0], words[1]) if len(words) > 1 else None
