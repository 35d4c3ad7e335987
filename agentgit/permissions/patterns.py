"""The language of command rules, such as `git push --force|-f`.

Words must open the command, in order. Options may stand anywhere in it. `|` separates choices,
`*` is any text within a word, and a closing `$` means that no other operand follows.
"""

from fnmatch import fnmatchcase
from itertools import product

from agentgit.permissions.invocation import Invocation, is_option

Choices = tuple[str, ...]  # what may stand in one place
FORCING_REFSPEC: Choices = ("+*",)  # unlike other words, it may stand anywhere


class Pattern:
    """A parsed command rule."""

    def __init__(self, tokens: list[str]) -> None:
        self.is_exact = tokens[-1] == "$"  # no other operand may follow
        if self.is_exact:
            tokens = tokens[:-1]
        self.parts: list[Choices] = [tuple(token.split("|")) for token in tokens]
        self.words = [part for part in self.parts if not is_option(part[0])]
        self.flags = [part for part in self.parts if is_option(part[0])]
        self.original = self  # the pattern that this is one spelling of
        # Of the built-in rules that match a command, the most specific one decides.
        self.specificity = (len(self.flags), len(self.words), self.is_exact)

    def matches(self, call: Invocation) -> bool:
        if not self._matches_words(call):
            return False
        return all(_has_any_flag(call, choices) for choices in self.flags)

    def _matches_words(self, call: Invocation) -> bool:
        place = 0
        for choices in self.words:
            while place < len(call.words) and not _fits(call.words[place], choices):
                if place not in call.possible_values and choices != FORCING_REFSPEC:
                    return False
                place += 1
            place += 1
        if self.is_exact:
            return place == len(call.words)
        return place <= len(call.words)

    def spellings(self) -> list["Pattern"]:
        """Returns the same rule as several, each with no choice among its words."""
        places = [("|".join(part),) if is_option(part[0]) else part for part in self.parts]
        if self.is_exact:
            places.append(("$",))
        spellings = [Pattern(list(tokens)) for tokens in product(*places)]
        for spelling in spellings:
            spelling.original = self
        return spellings

    def overlaps(self, other: "Pattern") -> bool:
        """Tells whether some command could match both."""
        return all(map(_share_a_word, self.words, other.words))


def _share_a_word(first: Choices, second: Choices) -> bool:
    return any(_fits(word, second) for word in first) or any(_fits(word, first) for word in second)


def _fits(word: str, choices: Choices) -> bool:
    if word in choices:
        return True
    for choice in choices:
        # Only `*` is a wildcard here, so fnmatch's others are escaped.
        if "*" in choice and fnmatchcase(word, choice.replace("[", "[[]").replace("?", "[?]")):
            return True
    return False


def _has_any_flag(call: Invocation, choices: Choices) -> bool:
    return any(_has_flag(call, flag) for flag in choices)


def _has_flag(call: Invocation, flag: str) -> bool:
    if flag in call.flags:
        return True
    if "*" in flag:
        return any(_fits(given, (flag,)) for given in call.flags)
    if flag.startswith("--"):
        abbreviations = (flag[:length] for length in range(3, len(flag)))
        return call.takes_abbreviations and not call.flags.isdisjoint(abbreviations)
    is_joined = len(flag) > 2  # as `-rf` is
    return is_joined and all(f"-{letter}" in call.flags for letter in flag[1:])
