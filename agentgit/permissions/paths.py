"""Matches the files that a tool or a command names."""

import os
from fnmatch import fnmatchcase

from agentgit.model.spelling import folded

MAX_PATH_LENGTH = 4096


def absolute_path(folder: str, path: str) -> str:
    """Returns what `path` means to a shell in `folder`."""
    for home in ("~", "$HOME", "${HOME}"):
        if path == home or path.startswith(f"{home}/"):
            path = os.path.expanduser("~") + path.removeprefix(home)
    return os.path.normpath(os.path.join(folder, path.replace("\0", "")))


def path_and_target(folder: str, path: str) -> set[str]:
    """Returns the absolute path as written, and with symbolic links followed."""
    written = absolute_path(folder, path)
    if len(written) >= MAX_PATH_LENGTH:
        return {written}
    try:
        return {written, os.path.realpath(written)}
    except ValueError:  # a name that no file can have
        return {written}


def is_one_of(path: str, files: tuple[str, ...], or_its_folder: bool) -> bool:
    """Tells whether `path`, which may be a glob, ends as one of `files` does.

    With `or_its_folder`, a folder that holds one counts too. Case is ignored, as macOS ignores it.
    """
    parts = folded(path[-MAX_PATH_LENGTH:]).split("/")
    for file in files:
        wanted = file.lower().split("/")
        least_depth = 1 if or_its_folder else len(wanted)
        for depth in range(least_depth, len(wanted) + 1):
            tail = parts[-depth:]
            if len(tail) == depth and all(map(_may_name, tail, wanted)):
                return True
    return False


def _may_name(part: str, wanted: str) -> bool:
    if wanted in ("*", part):
        return True
    if wanted.startswith(".") and not part.startswith("."):  # the shell's `*` passes over dotfiles
        return False
    return ("*" in part or "?" in part) and fnmatchcase(wanted, part)


class Glob:
    """A gitignore pattern, from the top of the project."""

    def __init__(self, text: str) -> None:
        # Imported late: it is slow to load, and most projects have no rule about files.
        from pathspec import GitIgnoreSpec

        self.text = text[1:] if text.startswith("./") else text
        self._spec = GitIgnoreSpec.from_lines([self.text])
        self._folded_spec = GitIgnoreSpec.from_lines([folded(self.text)])

    def matches(self, root: str, path: str) -> bool:
        """Tells whether the absolute `path` is in the project at `root`, and fits the pattern."""
        top = f"{root}/"
        return path.startswith(top) and self._spec.match_file(path.removeprefix(top))

    def matches_any_spelling(self, root: str, path: str) -> bool:
        """The same, ignoring letter case and how accents are encoded, as macOS does."""
        top, file = folded(f"{root}/"), folded(path)
        is_inside = file.startswith(top)
        return self.matches(root, path) or (
            is_inside and self._folded_spec.match_file(file.removeprefix(top))
        )
