"""An edit as an agent's tool describes it, and the text that it makes of a file."""

import os
from typing import NamedTuple


class Replacement(NamedTuple):
    """One piece of text that takes the place of another. With no `old`, it is added at the end."""

    old: str
    new: str
    everywhere: bool = False  # or else only at the first place
    whole_lines: bool = False  # `old` cannot start within a line, as in a patch


class FileEdit(NamedTuple):
    """What a tool call does to one file: it writes `content`, or else makes `replacements`."""

    file: str
    content: str | None = None  # empty for a file that is deleted
    replacements: tuple[Replacement, ...] = ()
    moved_to: str = ""

    def under(self, folder: str) -> "FileEdit":
        """Returns the same edit, with its relative paths taken to start in `folder`."""
        moved_to = self.moved_to and os.path.join(folder, self.moved_to)
        return self._replace(file=os.path.join(folder, self.file), moved_to=moved_to)

    def applied_to(self, text: str) -> str | None:
        """Returns the file after the edit, or None if it lacks the text to be replaced.

        A file with CRLF keeps it, although models write LF.
        """
        if self.content is not None:
            return self.content
        has_crlf = text.count("\r\n") * 2 > text.count("\n")
        text = text.replace("\r\n", "\n") if has_crlf else text
        for replacement in self.replacements:
            replaced = _replace(text, replacement)
            if replaced is None:
                return None
            text = replaced
        return text.replace("\r\n", "\n").replace("\n", "\r\n") if has_crlf else text


def _replace(text: str, replacement: Replacement) -> str | None:
    old, new, everywhere, whole_lines = replacement
    if not old:
        return text + new
    if whole_lines and f"\n{old}" in f"\n{text}":
        return f"\n{text}".replace(f"\n{old}", f"\n{new}", 1)[1:]
    if not whole_lines and old in text:
        return text.replace(old, new, -1 if everywhere else 1)
    return _replace_loosely(text, old, new)


def _replace_loosely(text: str, old: str, new: str) -> str | None:
    """Replaces whole lines whatever their indentation, as Codex and Gemini CLI do."""
    lines = text.splitlines(keepends=True)
    stripped = _stripped(text)
    found = stripped.find(_stripped(old))
    if found < 0:
        return None
    first = stripped.count("\n", 0, found)
    last = first + len(old.splitlines())
    ending = "\n" if new and not new.endswith("\n") else ""
    return "".join([*lines[:first], new, ending, *lines[last:]])


def _stripped(text: str) -> str:
    return "\n".join(["", *(line.strip() for line in text.splitlines()), ""])
