"""A quick guess at what a shell command does, made before and after each one.

Nothing is allowed or refused on it, so it can do without a real parser and the time to load one.
"""

from __future__ import annotations

import os
import re

from agentgit.agents.events import patched_files

_WORD = r"""(?sx)
    (?<!\S)\#[^\n]* | \\\n           # a comment, or a line that goes on: passed over
  | '([^']*)'
  | "((?:[^"\\]|\\.)*)"
  | ([;&|\n()]+)                     # between commands
  | (>+ | (?:[^\s;&|()<>'"\\]|\\[^\n])+)
"""
_HARMLESS_REDIRECTION = r"\d?>&\d|[&\d]?>>? ?/dev/null"
_LONGEST = 100_000  # characters looked at
_LONGEST_PATH = 1024

_READERS = "cat head tail less nl grep egrep rg ls wc pwd echo cd sleep which stat diff tree cut"
_GIT_READERS = "status log diff show blame grep ls-files rev-parse branch fetch push agent"
_WRITERS = "tee mv cp rm patch truncate apply_patch"
_EDIT_IN_PLACE = ("sed", "perl", "ruby", "awk", "gawk")
# Git commands that can bring lines from a revision that they name.
_GIT_BRINGERS = "checkout switch restore reset merge pull rebase cherry-pick revert stash show"
_GIT_OPTIONS_WITH_VALUES = ("-C", "-c", "--git-dir", "--work-tree")


class Hints:
    def __init__(self, command: str) -> None:
        self._text = re.sub(_HARMLESS_REDIRECTION, "", command[:_LONGEST])
        self._placed = _simple_commands(self._text)
        self._commands = [words for _, words in self._placed]

    @property
    def only_reads(self) -> bool:
        """Whether it surely changes no working file."""
        if re.search(r"`|\$\(|--output", self._text) or len(self._text) >= _LONGEST:
            return False
        return all(
            not _written(words)
            and (words[0] in _READERS.split() or words[:2] == ["sed", "-n"] or _reads_git(words))
            for words in self._commands
        )

    @property
    def uses_history(self) -> bool:
        """Whether it may commit, publish, query records, or change what is checked out."""
        return any(
            words[0] in ("gh", "git-agent")
            or _git_arguments(words)[:1] not in ([], ["status"], ["diff"], ["log"], ["add"])
            for words in self._commands
        )

    @property
    def words(self) -> list[str]:
        return [word for words in self._commands for word in words]

    @property
    def named(self) -> list[str]:
        """Words that may name a file, as paths from where it starts."""
        return [os.path.join(folder, word) for folder, words in self._placed for word in words]

    @property
    def written(self) -> list[str]:
        """Those that probably name a file that it changes."""
        found = [os.path.join(f, word) for f, words in self._placed for word in _written(words)]
        return found + patched_files(self._text)

    @property
    def revisions(self) -> list[str]:
        """Words that may name a revision from which git takes lines."""
        found = []
        for verb, *rest in filter(None, map(_git_arguments, self._commands)):
            for word in rest if verb in _GIT_BRINGERS.split() else ():
                name = word.removeprefix("--source=").partition(":")[0].rpartition("..")[2]
                found += [name, f"{name}^"] if verb == "revert" else [name]
        return [name for name in found if name and name[0] != "-"]


def _simple_commands(text: str) -> list[tuple[str, list[str]]]:
    """Each command's words, after the folder to which `cd` has led it."""
    commands, words = [], list[str]()
    folders = [""]  # one for each open subshell
    for single, double, separator, plain in re.findall(_WORD, f"{text}\n;"):
        if word := single or double or re.sub(r"\\(.)", r"\1", plain):
            if words or not re.match(r"\w+=", plain):
                words.append(word)
        elif separator and words:
            commands.append((folders[-1], words))
            if words[0] in ("cd", "pushd") and words[1:]:
                folders[-1] = os.path.normpath(os.path.join(folders[-1], words[1]))[:_LONGEST_PATH]
            words = []
        for mark in separator:
            if mark == "(":
                folders.append(folders[-1])
            elif mark == ")" and folders[1:]:
                folders.pop()
    return commands


def _git_arguments(words: list[str]) -> list[str]:
    """From git's own command on; empty if the program is not git."""
    rest = words[1:] if os.path.basename(words[0]) == "git" else []
    while rest and rest[0].startswith("-"):
        rest = rest[2 if rest[0] in _GIT_OPTIONS_WITH_VALUES else 1 :]
    return rest


def _reads_git(words: list[str]) -> bool:
    return any(verb in _GIT_READERS.split() for verb in _git_arguments(words)[:1])


def _written(words: list[str]) -> list[str]:
    program, *rest = words
    in_place = program in _EDIT_IN_PLACE and any(re.match(r"-\w*i|--in-place", w) for w in rest)
    if in_place or program in _WRITERS.split():
        return rest[-1:] if program == "cp" else rest or [program]
    return [after for word, after in zip(words, [*rest, ""], strict=True) if word in (">", ">>")]
