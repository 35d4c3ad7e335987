"""Guesses what a shell command does, for the hooks that run before and after an agent's command.

Nothing is allowed or refused on a guess. Importing this loads tree-sitter, which an edit's hook
should not pay for.
"""

import os
import re
from typing import NamedTuple

from agentgit.errors import AgentGitError
from agentgit.model.codex_patch import patched_files
from agentgit.shell.parse import Script, SimpleCommand, WorkingFolders

_MAX_PATH_LENGTH = 1024
_MAX_INPUT_SEARCHED = 100_000  # characters of a here-document

_READERS = "cat head tail less nl grep egrep rg ls wc pwd echo cd sleep which stat diff tree cut"
_WRITERS = "tee mv cp rm patch truncate apply_patch"
_IN_PLACE_EDITORS = "sed perl ruby awk gawk"
_SHELLS = "sh bash zsh dash ksh"
_GIT_READERS = "status log diff show blame grep ls-files rev-parse branch fetch push agent"
_GIT_WITHOUT_HISTORY = "status diff log add"
_GIT_TAKING_LINES = "checkout switch restore reset merge pull rebase cherry-pick revert stash show"
_GIT_OPTIONS_WITH_VALUES = ("-C", "-c", "--git-dir", "--work-tree")


class _Step(NamedTuple):
    """A command, and the folder to which `cd` has led it from where the script starts."""

    folder: str
    command: SimpleCommand


class Hints:
    """What a command probably does. Any text is taken, even one that is not valid shell."""

    def __init__(self, command: str) -> None:
        self.text = command
        self._steps: list[_Step] = []
        self._loop_words: list[str] = []
        self._is_understood = True
        self._read(command, "", nested=False)

    def _read(self, text: str, start: str, nested: bool) -> None:
        try:
            script = Script(text)
        except AgentGitError:  # past a limit
            self._is_understood = False
            return
        if script.has_syntax_error:
            self._is_understood = False
        self._loop_words += script.loop_words
        folders = WorkingFolders(start)
        for command in script.commands:
            folder = folders.of(command)
            self._steps.append(_Step(folder, command))
            program = _program(command)
            if program in ("cd", "pushd") and command.words[1:]:
                entered = os.path.normpath(os.path.join(folder, command.words[1]))
                folders.move(command, entered[:_MAX_PATH_LENGTH])
            elif program in _SHELLS.split() and command.stdin and not nested:
                self._read(command.stdin, folder, nested=True)

    @property
    def only_reads(self) -> bool:
        """Whether it surely changes no working file."""
        # The grammar does not find every substitution, such as a backquote in a here-document.
        if not self._is_understood or "`" in self.text or "$(" in self.text:
            return False
        return all(_only_reads(step.command) for step in self._steps)

    @property
    def uses_history(self) -> bool:
        """Whether it may commit, publish, query records, or change what is checked out."""
        return not self._is_understood or any(_uses_history(step.command) for step in self._steps)

    @property
    def programs(self) -> list[str]:
        """The programs that it runs, without their folders."""
        names = (_program(step.command) for step in self._steps)
        return [os.path.basename(name) for name in names if name]

    @property
    def words(self) -> list[str]:
        """All its words, with those of its loops and here-documents, which often name files."""
        words = list(self._loop_words)
        for step in self._steps:
            words += _words_and_redirected_files(step.command)
            if step.command.stdin:
                words += re.findall(r"[\w./+@-]+", step.command.stdin[:_MAX_INPUT_SEARCHED])
        return words

    @property
    def named(self) -> list[str]:
        """Words that may name a file, as paths from where it starts."""
        paths = []
        for folder, command in self._steps:
            paths += [os.path.join(folder, word) for word in _words_and_redirected_files(command)]
        return paths

    @property
    def written(self) -> list[str]:
        """Words that probably name a file that it changes, as paths from where it starts."""
        paths = []
        for folder, command in self._steps:
            paths += [os.path.join(folder, word) for word in _written_by(command) if word]
        return paths + patched_files(self.text)

    @property
    def revisions(self) -> list[str]:
        """Words that may name a revision from which git takes lines."""
        return [name for step in self._steps for name in _revisions_named_by(step.command)]


def _program(command: SimpleCommand) -> str:
    return command.words[0] if command.words else ""


def _words_and_redirected_files(command: SimpleCommand) -> list[str]:
    return [word for word in command.words + command.reads + command.writes if word]


def _git_arguments(command: SimpleCommand) -> list[str]:
    """Returns the words from git's subcommand on, or none if the program is not git."""
    if os.path.basename(_program(command)) != "git":
        return []
    rest = command.words[1:]
    while rest and rest[0].startswith("-"):
        rest = rest[2:] if rest[0] in _GIT_OPTIONS_WITH_VALUES else rest[1:]
    return rest


def _only_reads(command: SimpleCommand) -> bool:
    if _written_by(command) or any(word.startswith("--output") for word in command.words):
        return False
    if not command.words or command.words[:2] == ["sed", "-n"]:
        return True
    if arguments := _git_arguments(command):
        return arguments[0] in _GIT_READERS.split()
    return _program(command) in _READERS.split()


def _uses_history(command: SimpleCommand) -> bool:
    if arguments := _git_arguments(command):
        return arguments[0] not in _GIT_WITHOUT_HISTORY.split()
    return _program(command) in ("gh", "git-agent")


def _written_by(command: SimpleCommand) -> list[str]:
    program = _program(command)
    arguments = command.words[1:]
    if program == "cp":
        return arguments[-1:] + command.writes
    if program in _WRITERS.split():
        return arguments + command.writes
    if program in _IN_PLACE_EDITORS.split() and any(map(_is_in_place_option, arguments)):
        return arguments + command.writes
    return command.writes


def _is_in_place_option(word: str) -> bool:
    return bool(re.match(r"-\w*i|--in-place", word))


def _revisions_named_by(command: SimpleCommand) -> list[str]:
    arguments = _git_arguments(command)
    if not arguments or arguments[0] not in _GIT_TAKING_LINES.split():
        return []
    names = []
    for word in arguments[1:]:
        without_path = word.removeprefix("--source=").partition(":")[0]
        name = without_path.rpartition("..")[2]
        if not name or name.startswith("-"):
            continue
        names.append(name)
        if arguments[0] == "revert":  # it brings back the lines of the commit's parent
            names.append(f"{name}^")
    return names
