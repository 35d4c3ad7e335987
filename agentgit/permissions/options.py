"""Telling a command's options from its operands, as the program itself would."""

from __future__ import annotations

import os
import re

SHELLS = ("sh", "bash", "zsh", "dash", "ksh")
# Options that take the next word, so that `commit -m -n` is a message and not `--no-verify`.
_TAKE_VALUES = {
    "git commit": "-m -F -C -c -t --message --file --author --date --reuse-message --cleanup "
    "--reedit-message --fixup --squash --template --trailer --pathspec-from-file",
    "git push": "-o --push-option --repo --receive-pack --exec",
    "git merge": "-m -F -s -X --message --file --strategy --strategy-option",
    "git rebase": "-x -s -X --exec --onto --strategy --strategy-option",
    "git config": "-f --file --blob --type --default --comment",
    "git tag": "-m -F -u --message --file --sort --format",
    "git branch": "--sort --format",
    "git restore": "-s --source",
    "git agent": "-C -o --output",
    "sed": "-e -f -l --expression --file --line-length",
    "sort": "-o -k -t -S -T --output",
    "uniq": "-f -s -w",
    "perl": "-e -E -I -M -m",
    "cp": "-t -S --target-directory",
    "curl": "-X -d -F -T -H -o -u -A -b -c -e -m -w -x --request --header --output --data --json",
    "gh": "-X -R -H -q --method --repo",
}
# Short options whose value, if any, is attached: the `n` of `commit -uno` is not an option.
_ATTACHED = {"git commit": "uS", "git am": "SCp", "sed": "i", "perl": "i"}
_NO_CLUSTERS = ("find", "go", "java", "terraform", "tofu", "gofmt")


class Invocation:
    """`words` is the program and its operands. `flags` has `-x`, and `-x=VALUE` too if known.

    A word whose index is in `doubtful` follows an option that may have taken it as its value.
    """

    def __init__(self, argv: list[str]) -> None:
        self.argv = argv
        named = 2 if argv[0] == "git" and len(argv) > 1 and argv[1][:1] != "-" else 1
        self.words = argv[:named]
        self.flags: set[str] = set()
        self.values: list[tuple[str, str]] = []
        self.doubtful: set[int] = set()
        # Git and GNU tools take any unambiguous start of a long option; agentgit does not.
        self.abbreviates = argv[0] in ("git", "sed", "sort") and argv[1:2] != ["agent"]
        name = " ".join(self.words)
        self._valued = _TAKE_VALUES.get(name, "").split()
        self._attached = _ATTACHED.get(name, "")
        rest, after_flag = iter(argv[named:]), False
        for word in rest:
            if word == "--":
                self.words += rest
            elif word[:1] != "-" or word == "-":
                if after_flag:
                    self.doubtful.add(len(self.words))
                self.words.append(word)
                after_flag = False
            elif waiting := self._option(word):
                self._give(waiting, next(rest, ""))
                after_flag = False
            else:
                after_flag = "=" not in word and argv[0] != "git"

    def values_of(self, *flags: str) -> list[str]:
        return [value for flag, value in self.values if flag in flags]

    def _option(self, word: str) -> str | None:
        """Note an option. Returns its name if the next word is its value."""
        if word[1] == "-" or self.argv[0] in _NO_CLUSTERS:
            name, equals, value = word.partition("=")
            self.flags.add(name)
            if equals:
                self._give(name, value)
            return name if not equals and name in self._valued else None
        for place, letter in enumerate(word[1:], 2):
            self.flags.add(flag := f"-{letter}")
            if flag in self._valued and place == len(word):
                return flag
            if flag in self._valued or letter in self._attached:
                self._give(flag, word[place:])
                break
        return None

    def _give(self, flag: str, value: str) -> None:
        self.values.append((flag, value))
        self.flags.add(f"{flag}={value}")


def skip_options(
    words: list[str], valued: str, last: tuple[str, ...] = ()
) -> tuple[list[tuple[str, str]], list[str]]:
    """A wrapper's own leading options with their values, and the words that follow them."""
    taking, options, place = valued.split(), [], 0
    while place < len(words) and words[place][:1] == "-":
        word = words[place]
        place += 1
        if word == "--":
            break
        name, equals, value = word.partition("=")
        if word[:2] != "--":
            cut = next((n for n, letter in enumerate(word) if f"-{letter}" in taking), 0)
            name, equals = (f"-{word[cut]}", word[cut + 1 :]) if cut else (word, "")
            value = equals
        if name in taking and not equals:
            value = "".join(words[place : place + 1])
            place += 1
        options.append((name, value))
        if name in last:
            break
    return options, words[place:]


def canonical(words: list[str]) -> list[str]:
    """One name for each program: `/usr/bin/git-push` is `git push`."""
    name = os.path.basename(words[0]) or words[0]
    if re.fullmatch(r"python[\d.]*", name):
        options, rest = skip_options(words[1:], "-W -X -c")
        if rest[:1] == ["agentgit"] and options and options[-1][0].endswith("m"):
            return ["git", "agent", *rest[1:]]
        name = name[:7]
    if name.startswith("git-"):
        return ["git", name[4:], *words[1:]]
    return [{"gsed": "sed", ".": "source"}.get(name, name), *words[1:]]


def with_values_joined(argv: list[str]) -> list[str]:
    """`curl -X POST` as `curl -X=POST`, which is how a pattern names an option's value."""
    valued = _TAKE_VALUES.get(" ".join(argv[: 1 + (argv[0] == "git")]), "").split()
    joined: list[str] = []
    for word in argv:
        if joined and joined[-1] in valued:
            joined[-1] = "|".join(f"{joined[-1]}={choice}" for choice in word.split("|"))
        else:
            joined.append(word)
    return joined
