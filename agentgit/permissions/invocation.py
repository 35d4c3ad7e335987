"""Tells a command's options from its operands, as the program itself would."""

import os
import re
from typing import NamedTuple

GIT = "git"
SHELLS = ("sh", "bash", "zsh", "dash", "ksh")
# Options that take the next word, so that `commit -m -n` is a message and not `--no-verify`.
_OPTIONS_WITH_VALUES = {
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
_LETTERS_WITH_ATTACHED_VALUES = {"git commit": "uS", "git am": "SCp", "sed": "i", "perl": "i"}
# For these programs `-name` is one option, and not four.
_WITH_ONE_DASH_LONG_OPTIONS = ("find", "go", "java", "terraform", "tofu", "gofmt")
_SYNONYMS = {"gsed": "sed", ".": "source"}


class Option(NamedTuple):
    name: str
    value: str  # empty if it has none


def is_option(word: str) -> bool:
    return word.startswith("-") and word not in ("-", "--")


class Invocation:
    """A program with its arguments, sorted into options and other words."""

    def __init__(self, argv: list[str]) -> None:
        self.argv = argv
        self.program = argv[0]
        has_subcommand = self.program == GIT and len(argv) > 1 and not argv[1].startswith("-")
        self.words = argv[:2] if has_subcommand else argv[:1]  # the program, then its operands
        self.flags: set[str] = set()  # each option as `-x`, and as `-x=VALUE` too if it has one
        # The indexes in `words` of those that follow an unknown option, and so may be its value.
        self.possible_values: set[int] = set()
        # Git and GNU tools take any unambiguous start of a long option; agentgit does not.
        self.takes_abbreviations = self.program in (GIT, "sed", "sort") and argv[1:2] != ["agent"]
        name = " ".join(self.words)
        self._with_values = _OPTIONS_WITH_VALUES.get(name, "").split()
        self._with_attached_values = _LETTERS_WITH_ATTACHED_VALUES.get(name, "")
        self._options: list[Option] = []
        self._sort_arguments(argv[len(self.words) :])

    @property
    def operands(self) -> list[str]:
        """The words after the program. For git, the first is its subcommand."""
        return self.words[1:]

    def starts_with(self, *words: str) -> bool:
        return tuple(self.argv[: len(words)]) == words

    def values_of(self, *names: str) -> list[str]:
        """Returns the values that were given to any of these options."""
        return [option.value for option in self._options if option.name in names]

    def has_flag_starting(self, start: str) -> bool:
        return any(flag.startswith(start) for flag in self.flags)

    def _sort_arguments(self, arguments: list[str]) -> None:
        rest = iter(arguments)
        may_be_value = False
        for word in rest:
            if word == "--":
                self.words += rest
            elif not is_option(word):
                if may_be_value:
                    self.possible_values.add(len(self.words))
                self.words.append(word)
                may_be_value = False
            elif needs_value := self._add_option(word):
                self._add_value(needs_value, next(rest, ""))
                may_be_value = False
            else:
                may_be_value = "=" not in word and self.program != GIT

    def _add_option(self, word: str) -> str | None:
        """Returns the option's name if the next word is its value."""
        if word.startswith("--") or self.program in _WITH_ONE_DASH_LONG_OPTIONS:
            return self._add_long_option(word)
        return self._add_short_options(word[1:])

    def _add_long_option(self, word: str) -> str | None:
        name, equals, value = word.partition("=")
        self.flags.add(name)
        if equals:
            self._add_value(name, value)
            return None
        return name if name in self._with_values else None

    def _add_short_options(self, letters: str) -> str | None:
        for count, letter in enumerate(letters, 1):
            name = f"-{letter}"
            self.flags.add(name)
            if name in self._with_values and count == len(letters):
                return name
            if name in self._with_values or letter in self._with_attached_values:
                self._add_value(name, letters[count:])
                break
        return None

    def _add_value(self, name: str, value: str) -> None:
        self._options.append(Option(name, value))
        self.flags.add(f"{name}={value}")


def split_leading_options(
    words: list[str], with_values: str = "", stop_after: tuple[str, ...] = ()
) -> tuple[list[Option], list[str]]:
    """Returns the options that `words` start with, and the words that follow them.

    `with_values` lists the options that take a value, with spaces between.
    """
    taking_values = with_values.split()
    options = []
    place = 0
    while place < len(words) and words[place].startswith("-"):
        word = words[place]
        place += 1
        if word == "--":
            break
        name, value = _split_option(word, taking_values)
        if value is None and name in taking_values and place < len(words):
            value = words[place]
            place += 1
        options.append(Option(name, value or ""))
        if name in stop_after:
            break
    return options, words[place:]


def _split_option(word: str, taking_values: list[str]) -> tuple[str, str | None]:
    """Returns an option's name, and its value if that is in the same word."""
    if word.startswith("--"):
        name, equals, value = word.partition("=")
        return name, value if equals else None
    for place, letter in enumerate(word):
        if f"-{letter}" in taking_values:
            return f"-{letter}", word[place + 1 :] or None
    return word, None


def with_usual_program_name(words: list[str]) -> list[str]:
    """Returns a command with one name for each program: `/usr/bin/git-push` is `git push`."""
    name = os.path.basename(words[0]) or words[0]
    if re.fullmatch(r"python[\d.]*", name):
        options, rest = split_leading_options(words[1:], "-W -X -c")
        if rest[:1] == ["agentgit"] and options and options[-1].name.endswith("m"):
            return [GIT, "agent", *rest[1:]]
        name = name[: len("python3")]
    if name.startswith("git-"):
        return [GIT, name.removeprefix("git-"), *words[1:]]
    return [_SYNONYMS.get(name, name), *words[1:]]


def with_values_joined(argv: list[str]) -> list[str]:
    """Returns `curl -X POST` as `curl -X=POST`, which is how a pattern names an option's value."""
    name = " ".join(argv[:2]) if argv[0] == GIT else argv[0]
    taking_values = _OPTIONS_WITH_VALUES.get(name, "").split()
    joined: list[str] = []
    for word in argv:
        if joined and joined[-1] in taking_values:
            option = joined.pop()
            joined.append("|".join(f"{option}={choice}" for choice in word.split("|")))
        else:
            joined.append(word)
    return joined
