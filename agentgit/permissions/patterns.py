"""The language of command rules: `git push --force|-f`.

Words must open the command, in order. Options may stand anywhere in it. `|` separates choices,
`*` is any text within a word, and a closing `$` means that no other operand follows.
"""

from __future__ import annotations

from fnmatch import fnmatchcase

TYPE_CHECKING = False
if TYPE_CHECKING:
    from agentgit.permissions.options import Invocation


class Pattern:
    def __init__(self, tokens: list[str]) -> None:
        self.source = self  # the rule that this is one spelling of
        self.closed = tokens[-1] == "$"
        self.parts = [tuple(token.split("|")) for token in tokens[: -1 if self.closed else None]]
        self.words = [part for part in self.parts if not is_option(part[0])]
        self.flags = [part for part in self.parts if is_option(part[0])]
        # Of the built-in rules that match a command, the most specific one classes it.
        self.specificity = (len(self.flags), len(self.words), self.closed)

    def matches(self, call: Invocation) -> bool:
        place = 0
        for choices in self.words:
            while place < len(call.words) and not fits(call.words[place], choices):
                if place not in call.doubtful and choices != ("+*",):  # a refspec stands anywhere
                    return False
                place += 1
            place += 1
        if place > len(call.words) or (self.closed and place < len(call.words)):
            return False
        return all(any(_has(call, flag) for flag in choices) for choices in self.flags)

    def spellings(self) -> list[Pattern]:
        """The same rule as several, with no choice among words."""
        forms: list[list[str]] = [[]]
        for part in self.parts:
            choices = ["|".join(part)] if is_option(part[0]) else part
            forms = [[*form, choice] for form in forms for choice in choices]
        patterns = [Pattern(form + ["$"] * self.closed) for form in forms]
        for pattern in patterns:
            pattern.source = self
        return patterns

    def overlaps(self, other: Pattern) -> bool:
        """Whether some command could match both."""
        return all(
            any(fits(word, theirs) for word in ours) or any(fits(word, ours) for word in theirs)
            for ours, theirs in zip(self.words, other.words, strict=False)
        )


def is_option(word: str) -> bool:
    return word[:1] == "-" and word not in ("-", "--")


def fits(word: str, choices: tuple[str, ...]) -> bool:
    return word in choices or any(
        fnmatchcase(word, choice.replace("[", "[[]").replace("?", "[?]"))
        for choice in choices
        if "*" in choice
    )


def _has(call: Invocation, flag: str) -> bool:
    if flag in call.flags:
        return True
    if "*" in flag:
        return any(fits(given, (flag,)) for given in call.flags)
    if flag[1:2] == "-":
        starts = (flag[:length] for length in range(3, len(flag)))
        return call.abbreviates and not call.flags.isdisjoint(starts)
    return len(flag) > 2 and all(f"-{letter}" in call.flags for letter in flag[1:])
