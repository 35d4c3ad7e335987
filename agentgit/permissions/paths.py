"""Matching the files that a tool or a command names."""

from __future__ import annotations

import os
from fnmatch import fnmatchcase


def locate(folder: str, path: str) -> str:
    for home in ("~", "$HOME", "${HOME}"):
        if path == home or path.startswith(f"{home}/"):
            path = os.path.expanduser("~") + path[len(home) :]
    return os.path.normpath(os.path.join(folder, path.replace("\0", "")))


def aliases(folder: str, path: str) -> set[str]:
    """The path as written, and with symbolic links followed."""
    place = locate(folder, path)
    try:
        return {place, os.path.realpath(place)} if len(place) < 4096 else {place}
    except ValueError:  # a name that no file can have
        return {place}


def touches(place: str, files: tuple[str, ...], whole_folder: bool) -> bool:
    """Whether `place`, which may be a glob, is one of `files` in any folder, the home included.

    With `whole_folder`, so does a folder that holds one. Case is ignored, as macOS ignores it.
    """
    parts = place[-4096:].lower().split("/")
    for file in files:
        wanted = file.lower().split("/")
        for depth in range(1 if whole_folder else len(wanted), len(wanted) + 1):
            tail = parts[-depth:]
            if len(tail) == depth and all(map(_same, tail, wanted)):
                return True
    return False


def _same(part: str, wanted: str) -> bool:
    if wanted in ("*", part):
        return True
    hidden = wanted[:1] == "." and part[:1] != "."  # the shell's `*` passes over dotfiles
    return not hidden and ("*" in part or "?" in part) and fnmatchcase(wanted, part)


class Glob:
    """A gitignore pattern, from the top of the project."""

    def __init__(self, text: str) -> None:
        from pathspec import GitIgnoreSpec

        self.text = text[1:] if text.startswith("./") else text
        self._spec = GitIgnoreSpec.from_lines([self.text])

    def matches(self, root: str, place: str) -> bool:
        return place.startswith(f"{root}/") and self._spec.match_file(place[len(root) + 1 :])
