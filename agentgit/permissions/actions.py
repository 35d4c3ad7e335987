"""Lists what a script would do, seeing through wrappers, nested shells and git's aliases."""

import re
import shlex
from collections.abc import Callable

from agentgit.errors import AgentGitError
from agentgit.permissions import programs
from agentgit.permissions.invocation import (
    GIT,
    SHELLS,
    Invocation,
    split_leading_options,
    with_usual_program_name,
)
from agentgit.permissions.paths import MAX_PATH_LENGTH, absolute_path
from agentgit.permissions.profiles import SKIP_HOOKS, is_git_command
from agentgit.permissions.programs import GitSetting
from agentgit.shell.parse import (
    MAX_COMMANDS,
    MAX_SCRIPT_BYTES,
    Script,
    SimpleCommand,
    WorkingFolders,
)

_MAX_DEPTH = 32
_MAX_WORDS = 20_000
_MAX_CHARACTERS_READ = 8 * MAX_SCRIPT_BYTES  # nested text is read again at each depth

_EXPORTS = ("export", "declare", "typeset", "local", "readonly")
_GIT_OPTIONS_WITH_VALUES = "-C -c --git-dir --work-tree --namespace --config-env --attr-source"
_ASSIGNMENT = r"[A-Za-z_]\w*="

SettingLookup = Callable[[str], str | None]  # the value of a key in git's configuration


class Action:
    """One thing that a script does in `folder`: run a program, redirect, or set a variable."""

    def __init__(self, text: str, folder: str, wrappers: list[Invocation]) -> None:
        self.text = text
        self.folder = folder
        self.wrappers = wrappers  # the commands that run it, such as `uv run ...`
        self.call: Invocation | None = None
        self.broken_guard = ""  # one that it breaks in a way that no pattern could show
        self.is_run_by_path = False  # as `./build.sh` is
        self.is_unreadable = False  # its text is not valid shell
        self.output_file: str | None = None  # what the shell redirects output to
        self.edits: list[str] = []  # files that the program changes
        self.reads: list[str] = []  # files that it may read


def actions_of(script: str, folder: str, git_setting: SettingLookup) -> list[Action]:
    """Returns what `script` does when run in `folder`. Past a limit, it raises `AgentGitError`."""
    reader = _ActionReader(folder, git_setting)
    reader.read_script(script, depth=0)
    return reader.actions


class _ActionReader:
    """Collects actions. `depth` counts the wrappers, shells and aliases that it has entered."""

    def __init__(self, folder: str, git_setting: SettingLookup) -> None:
        self.actions: list[Action] = []
        self._folder = folder
        self._git_setting = git_setting
        self._wrappers: list[Invocation] = []
        self._skip_variable = ""  # SKIP, which tells the pre-commit tool to skip checks
        self._settings_made: dict[str, str] = {}  # by `git config` earlier in the script
        self._characters_read = 0
        self._words_read = 0

    def read_script(self, text: str, depth: int) -> None:
        script = Script(text)
        self._check_limits(len(text), depth)
        start = self._folder
        folders = WorkingFolders(start)
        for command in script.commands:
            self._folder = folders.of(command)
            self._read_command(command, depth)
            folders.move(command, self._folder)
        if script.has_syntax_error:
            self._add(text).is_unreadable = True
        self._folder = start

    def _check_limits(self, characters: int, depth: int) -> None:
        self._characters_read += characters
        if depth > _MAX_DEPTH or self._characters_read > _MAX_CHARACTERS_READ:
            raise AgentGitError(
                f"the command nests too much (at most {_MAX_DEPTH} deep); simplify it"
            )

    def _add(self, text: str) -> Action:
        if len(self.actions) >= MAX_COMMANDS:
            raise AgentGitError(f"the command has over {MAX_COMMANDS:,} parts; split it")
        action = Action(text, self._folder, self._wrappers)
        self.actions.append(action)
        return action

    def _read_command(self, command: SimpleCommand, depth: int) -> None:
        self._check_limits(sum(map(len, command.words)), depth)
        for name, value in command.env.items():
            if guard := programs.guard_broken_by_variable(name, value):
                self._add(f"{name}={value}").broken_guard = guard
        for path in command.writes:
            self._add(f"> {path}").output_file = path
        for path in command.reads:
            self._add(f"< {path}").reads.append(path)
        outer_skip_variable = self._skip_variable
        self._skip_variable = command.env.get("SKIP", self._skip_variable)
        # Variables that are set alone, or exported, hold for the commands that follow.
        if not command.words:
            return
        argv = with_usual_program_name(command.words)
        self._read_words(argv, command, depth + 1)
        if argv[0] not in _EXPORTS:
            self._skip_variable = outer_skip_variable

    def _read_words(self, argv: list[str], command: SimpleCommand, depth: int) -> None:
        program = argv[0]
        wrapper = programs.wrapper_name(argv)
        outer_wrappers = self._wrappers
        if wrapper or program in (*SHELLS, "eval"):
            self._wrappers = [*outer_wrappers, Invocation(argv)]
        if wrapper:
            self._read_wrapper(wrapper, argv, command.stdin, depth)
        elif program in SHELLS:
            self._read_shell(argv, command.stdin, depth)
        elif program == "eval":
            self.read_script(" ".join(argv[1:]), depth)
        elif program in _EXPORTS:
            _, operands = split_leading_options(argv[1:])
            self._read_command(SimpleCommand([], _command_of(operands).env), depth)
        elif program == GIT:
            self._read_git(argv, depth)
        else:
            self._read_program(argv, depth).is_run_by_path = "/" in command.words[0]
        self._wrappers = outer_wrappers

    def _read_wrapper(self, wrapper: str, argv: list[str], stdin: str | None, depth: int) -> None:
        script_options = ("-S", "--split-string") if wrapper == "env" else ()
        arguments = argv[len(wrapper.split()) :]
        options, rest = split_leading_options(arguments, programs.WRAPPERS[wrapper], script_options)
        if wrapper == "command" and any(option.name in ("-v", "-V") for option in options):
            rest = ["which", *rest]
        elif wrapper in programs.WRAPPERS_WITH_EFFECTS or not (rest or options):
            self._read_program(argv, depth)
        if wrapper in ("timeout", "flock"):  # these take a duration or a file first
            rest = rest[1:]
        if wrapper == "xargs" and stdin:
            rest += stdin.split()
            stdin = None

        if options and options[-1].name in script_options:
            self.read_script(f"env {options[-1].value} {shlex.join(rest)}", depth)
        elif wrapper == "watch":
            self.read_script(" ".join(rest), depth)
        elif wrapper == "flock" and rest[:1] == ["-c"]:
            self.read_script(" ".join(rest[1:]), depth)
        else:
            self._read_command(_command_of(rest, stdin), depth)

    def _read_shell(self, argv: list[str], stdin: str | None, depth: int) -> None:
        options, rest = split_leading_options(argv[1:], "-o -O --rcfile --init-file")
        letters = "".join(option.name for option in options if not option.name.startswith("--"))
        if "c" in letters and rest:
            self.read_script(rest[0], depth)
        elif stdin is not None and (not rest or "s" in letters):
            self.read_script(stdin, depth)
        else:
            shell = "sh" if argv[0] in ("dash", "ksh") else argv[0]
            self._read_program([shell, *argv[1:]], depth)

    def _read_git(self, argv: list[str], depth: int) -> None:
        if self._skip_variable:
            self._add(f"SKIP={self._skip_variable}").broken_guard = SKIP_HOOKS
        options, rest = split_leading_options(argv[1:], _GIT_OPTIONS_WITH_VALUES)
        start = self._folder
        settings = dict(self._settings_made)
        passed_to_alias = []
        for name, value in options:
            if name == "-C":
                self._enter(value)
            if name == "-c":
                passed_to_alias += [name, value]
            if name in ("-c", "--config-env"):
                key, equals, given = value.partition("=")
                settings[key.lower()] = given
                setting = GitSetting(key.lower(), given if equals else "true")
                if guard := programs.guard_broken_by_setting(setting):
                    self._add(f"git {name} {value}").broken_guard = guard

        alias = self._git_alias(rest[0], settings) if rest else None
        arguments = shlex.join(rest[1:])
        if alias and alias.startswith("!"):
            self.read_script(f"{alias[1:]} {arguments}", depth)
        elif alias and alias.split()[:1] != rest[:1]:
            self.read_script(f"git {shlex.join(passed_to_alias)} {alias} {arguments}", depth)
        else:
            self._read_program([GIT, *rest] if rest else argv, depth)
        self._folder = start

    def _git_alias(self, subcommand: str, settings: dict[str, str]) -> str | None:
        if is_git_command(subcommand):  # git lets no alias hide a command
            return None
        key = f"alias.{subcommand.lower()}"
        return settings.get(key) or self._git_setting(key)

    def _read_program(self, argv: list[str], depth: int) -> Action:
        self._words_read += len(argv)
        if self._words_read > _MAX_WORDS:
            raise AgentGitError(f"the command has over {_MAX_WORDS:,} words; split it")
        call = Invocation(argv)
        action = self._add(shlex.join(argv))
        action.call = call
        action.edits = programs.edited_files(call)
        if call.program not in ("echo", "printf"):
            action.reads = call.operands
        if call.program in ("cd", "pushd") and call.operands:
            self._enter(call.operands[0])
        elif call.starts_with(GIT, "config") and (setting := programs.setting_changed_by(call)):
            action.broken_guard = programs.guard_broken_by_setting(setting)
            self._settings_made[setting.key] = setting.value
        self._read_commands_run_by(call, depth)
        return action

    def _read_commands_run_by(self, call: Invocation, depth: int) -> None:
        argv = call.argv
        if call.starts_with(GIT, "rebase"):
            for script in call.values_of("-x", "--exec"):
                self.read_script(script, depth)
        elif call.starts_with(GIT, "submodule") and "foreach" in argv:
            _, words = split_leading_options(argv[argv.index("foreach") + 1 :])
            self.read_script(" ".join(words), depth)
        elif call.starts_with(GIT, "bisect", "run"):
            self._read_command(SimpleCommand(argv[3:]), depth)
        elif call.program == "find":
            for words in programs.commands_run_by_find(argv):
                self._read_command(SimpleCommand(words), depth)

    def _enter(self, folder: str) -> None:
        self._folder = absolute_path(self._folder, folder)[:MAX_PATH_LENGTH]


def _command_of(words: list[str], stdin: str | None = None) -> SimpleCommand:
    """Returns the command that `words` spell, with any leading `NAME=value` as its environment."""
    env: dict[str, str] = {}
    for place, word in enumerate(words):
        if not re.match(_ASSIGNMENT, word):
            return SimpleCommand(words[place:], env, stdin)
        name, _, value = word.partition("=")
        env[name] = value
    return SimpleCommand([], env, stdin)
