"""The shim: the shell script that git runs as a hook, made from the template `hooks/shim.sh`.

Its first lines are settings, which differ between hooks and clones. The rest is the same
everywhere, so its checksum tells which release wrote a shim, and whether anyone has edited it
since. Other tools add lines above it and below it. Those are theirs, and every rewrite keeps them.
"""

import os
import re
import shlex
import sys
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from blake3 import blake3

from agentgit.workspace.writer import CLIENT_SESSIONS, CLIENT_SHELLS

SHEBANG = b"#!/bin/sh\n"
_MARK = b"\n# agentgit shim"
_LAST_LINE = b"\n# End of the agentgit shim. Lines added below run after it, and are kept.\n"
# Earlier shims ended by exiting, so that nothing below them ran.
_EXITING_LAST_LINES = (b'\nrun_agentgit "$@"\n', b'\nrun_agentgit_and_exit "$@"\n')
_PACKAGE = os.path.dirname(os.path.dirname(os.path.abspath(__file__)))
_SETTINGS = ("serves", "redirected", "python", "entry", "bootstrap", "hook", "checksum")
_HEADER_LINES = 20
_MAX_SCRIPT_BYTES = 1 << 20
_FIRST_RELEASE_CHECKSUM = "2fafaefb75ffe735"  # its shims state none of their own

ShimSettings = Mapping[str, str]  # each as it is written, with the shell's quotes


class ShimParts(NamedTuple):
    """A shim's text, taken apart."""

    above: bytes  # the `#!` line, and the lines that others put after it
    own: bytes
    below: bytes  # the lines that others appended
    settings: dict[str, str]
    checksum: str  # of its own lines, but for the settings

    def value(self, setting: str) -> str:
        """Return a setting as the shell reads it, or nothing if it is missing."""
        return " ".join(shlex.split(self.settings.get(setting, "")))

    @property
    def has_added_lines(self) -> bool:
        return self.above != SHEBANG or bool(self.below.strip())

    @property
    def is_edited(self) -> bool:
        """Whether its own lines were changed."""
        return self.checksum != self.settings.get("checksum", _FIRST_RELEASE_CHECKSUM)

    @property
    def exits_at_its_end(self) -> bool:
        """Whether it is of the earlier kind, which runs neither git-lfs nor the lines below it."""
        return self.own.endswith(_EXITING_LAST_LINES)

    @property
    def is_whole(self) -> bool:
        return self.exits_at_its_end or self.own.endswith(_LAST_LINE)

    def rewritten(self, settings: ShimSettings) -> bytes:
        """Return this release's shim between the same added lines.

        One that was edited keeps its own lines, and only gets the settings.
        """
        if self.is_edited and self.is_whole:
            return self.above + _with_settings(self.own, settings) + self.below
        return self.above + shim_text(settings).removeprefix(SHEBANG) + self.below


def new_settings(serves: Iterable[str], redirected: bool) -> ShimSettings:
    """Return the settings that a clone's shims share. They start agentgit only for `serves`."""
    # With the import path spelt out, Python can skip `site`, and ignore the repository's files.
    libraries = [path for path in sys.path if path.endswith(("site-packages", "dist-packages"))]
    paths = list(dict.fromkeys([os.path.dirname(_PACKAGE), *libraries]))
    start = f"import sys; sys.path += {paths!a}; from agentgit.cli.hook_entry import main; main()"
    return {
        "serves": shlex.quote(" ".join(serves)),
        "redirected": "1" if redirected else "",
        "python": shlex.quote(sys.executable),
        "entry": shlex.quote(os.path.join(_PACKAGE, "cli", "hook_entry.py")),
        "bootstrap": shlex.quote(start),
    }


def shim_text(settings: ShimSettings) -> bytes:
    """Return this release's shim. The setting `hook` says which hook it is, whatever its file."""
    return _with_settings(_template(), {**settings, "checksum": current_checksum()})


def current_checksum() -> str:
    """Return the checksum of the shims that this release writes."""
    return _take_apart(_template()).checksum


def read_shim(path: str) -> ShimParts:
    with open(path, "rb") as file:
        return _take_apart(file.read())


def is_shim(path: str) -> bool:
    return not os.path.islink(path) and _MARK in read_script(path)


def read_script(path: str) -> bytes:
    """Return a script, or the start of a large program. Return nothing if it cannot be read."""
    try:
        with open(path, "rb") as file:
            return file.read(_MAX_SCRIPT_BYTES)
    except OSError:
        return b""


def _take_apart(text: bytes) -> ShimParts:
    start = text.find(_MARK) + 1
    end = len(text)
    for last_line in (_LAST_LINE, *_EXITING_LAST_LINES):
        if (found := text.find(last_line, start)) >= 0:
            end = found + len(last_line)
            break
    own = text[start:end]
    settings: dict[str, str] = {}
    other_lines = []
    for number, line in enumerate(own.split(b"\n"), 1):
        if number <= _HEADER_LINES:
            name, _, value = os.fsdecode(line).partition("=")
            if name in _SETTINGS and name not in settings:
                settings[name] = value
                continue
        other_lines.append(line)
    checksum = blake3(SHEBANG + b"\n".join(other_lines)).hexdigest(8)
    return ShimParts(text[:start], own, text[end:], settings, checksum)


def _with_settings(text: bytes, settings: ShimSettings) -> bytes:
    for name, value in settings.items():
        if line := re.search(rb"\n%s=(.*)" % name.encode(), text):
            text = text[: line.start(1)] + os.fsencode(value) + text[line.end(1) :]
    return text


def _template() -> bytes:
    folder = os.path.join(_PACKAGE, "shims")  # in a wheel
    if not os.path.isdir(folder):
        folder = os.path.join(_PACKAGE, os.pardir, "hooks")  # in a checkout
    with open(os.path.join(folder, "shim.sh"), "rb") as file:
        template = file.read()
    # They count in the checksum, so a release that knows one more client updates the shims.
    variables = ("AGENTGIT_AGENT", "AGENTGIT_SESSION", *CLIENT_SESSIONS, *CLIENT_SHELLS)
    return template.replace(b"@AGENT_VARIABLES@", "".join(f"${v}" for v in variables).encode())
