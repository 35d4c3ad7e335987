"""Decides which code a finding in an Entire summary is about.

A model writes the summary from a transcript that has no file's text in it. So its line numbers
may be those of any version in the session, or a guess. They count only where the code bears the
finding out.
"""

import re
from collections.abc import Iterator
from contextlib import suppress

from agentgit.anchors.definitions import definition_lines
from agentgit.errors import AgentGitError
from agentgit.model.anchor import MAX_ANCHOR_LINES

_MAX_NAMES = 20
_OPENING_WORDS = 3
_WORD = re.compile(r"(`?)\b([A-Za-z_]\w{2,99})\b([`(]?)")
_LIKE_CODE = re.compile(r"[a-z0-9][A-Z]|[A-Z]{2}[a-z]{2}|[A-Za-z]_[A-Za-z]")


def lines_meant(path: str, lines: list[bytes], finding: str, numbered: range) -> range | None:
    """Returns the finding's lines, counted from 0, or None if nothing shows which they are.

    `numbered` is what the summary says. It is empty if `lines` is not the checkpoint's version.
    """
    names = list(dict.fromkeys(_names_in(finding)))[:_MAX_NAMES]
    if numbered.stop > len(lines):
        numbered = range(0)
    definitions = _definitions(path, lines, names)
    # A finding begins with its subject. Later names may be only what that calls or resembles.
    subject = next(_names_in(" ".join(finding.split()[:_OPENING_WORDS])), "")
    if subject in definitions:
        definitions = {subject: definitions[subject]}
    words = _words(lines[numbered.start : numbered.stop])
    for name, definition in definitions.items():
        shared = range(max(definition.start, numbered.start), min(definition.stop, numbered.stop))
        if shared == numbered and words.intersection(names) - {name}:
            return numbered
        if 2 * len(shared) > len(numbered):
            return definition
    return definitions.get(subject)


def _names_in(finding: str) -> Iterator[str]:
    """Yields the words that are written as code is: `quoted`, called(), camelCase or snake_case."""
    for opening, word, closing in _WORD.findall(finding):
        if opening or closing or _LIKE_CODE.search(word):
            yield word


def _words(lines: list[bytes]) -> set[str]:
    return set(re.findall(r"\w+", b"\n".join(lines).decode()))


def _definitions(path: str, lines: list[bytes], names: list[str]) -> dict[str, range]:
    """Returns the lines of each name that the file defines just once."""
    present = _words(lines)
    found = {}
    for name in names:
        if name in present:
            with suppress(AgentGitError):
                found[name] = definition_lines(path, lines, name)
    return {name: span for name, span in found.items() if len(span) <= MAX_ANCHOR_LINES}
