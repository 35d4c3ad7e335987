"""The shim: the shell script that git runs as a hook, made from the template `hooks/shim.sh`.

Its first lines are settings, which differ between clones. The rest is the same everywhere, so its
checksum tells which release wrote a shim, and whether anyone has edited it since.
"""

import os
import shlex
import sys
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from blake3 import blake3

_MARK = b"\n# agentgit shim"
_PACKAGE = os.path.dirname(os.path.dirname(os.path.abspath(__file__)))
_SETTINGS = ("serves", "redirected", "python", "entry", "bootstrap")
_HEADER_LINES = 9
_FIRST_RELEASE_CHECKSUM = "2fafaefb75ffe735"  # its shims state none of their own


class ShimParts(NamedTuple):
    """A shim's text, taken apart."""

    settings: dict[str, str]  # each as it is written, with the shell's quotes
    checksum: str  # of all its other lines

    def value(self, setting: str) -> str:
        """Return a setting as the shell reads it, or nothing if it is missing."""
        return " ".join(shlex.split(self.settings.get(setting, "")))


def shim_text(serves: Iterable[str], redirected: bool) -> bytes:
    """Return the text for every hook. It starts agentgit only for the hooks that it `serves`."""
    # With the import path spelt out, Python can skip `site`, and ignore the repository's files.
    libraries = [path for path in sys.path if path.endswith(("site-packages", "dist-packages"))]
    paths = list(dict.fromkeys([os.path.dirname(_PACKAGE), *libraries]))
    start = f"import sys; sys.path += {paths!a}; from agentgit.cli.hook_entry import main; main()"
    return _fill_template(
        {
            "serves": shlex.quote(" ".join(serves)),
            "redirected": "1" if redirected else "",
            "python": shlex.quote(sys.executable),
            "entry": shlex.quote(os.path.join(_PACKAGE, "cli", "hook_entry.py")),
            "bootstrap": shlex.quote(start),
        }
    )


def current_checksum() -> str:
    """Return the checksum of the shims that this release writes."""
    return _take_apart(_template()).checksum


def updated_text(path: str) -> bytes | None:
    """Return this release's shim with the settings of the one at `path`.

    Return None if that one is up to date, or if replacing it would lose someone's edit.
    """
    shim = read_shim(path)
    checksum_when_written = shim.settings.get("checksum", _FIRST_RELEASE_CHECKSUM)
    is_edited = shim.checksum != checksum_when_written or not shim.settings.keys() >= {*_SETTINGS}
    if is_edited or shim.checksum == current_checksum():
        return None
    return _fill_template(shim.settings)


def read_shim(path: str) -> ShimParts:
    with open(path, "rb") as file:
        return _take_apart(file.read())


def is_shim(path: str) -> bool:
    return not os.path.islink(path) and _MARK in script_start(path)[:100]


def script_start(path: str) -> bytes:
    """Return enough of a script to tell who wrote it, or nothing if it cannot be read."""
    try:
        with open(path, "rb") as file:
            return file.read(4096)
    except OSError:
        return b""


def _take_apart(text: bytes) -> ShimParts:
    settings: dict[str, str] = {}
    other_lines = []
    for number, line in enumerate(text.split(b"\n"), 1):
        name, _, value = os.fsdecode(line).partition("=")
        if number <= _HEADER_LINES and name in (*_SETTINGS, "checksum") and name not in settings:
            settings[name] = value
        else:
            other_lines.append(line)
    return ShimParts(settings, blake3(b"\n".join(other_lines)).hexdigest(8))


def _fill_template(settings: Mapping[str, str]) -> bytes:
    text = _template()
    for name, value in {**settings, "checksum": current_checksum()}.items():
        text = text.replace(f"=@{name.upper()}@\n".encode(), os.fsencode(f"={value}\n"))
    return text


def _template() -> bytes:
    folder = os.path.join(_PACKAGE, "shims")  # in a wheel
    if not os.path.isdir(folder):
        folder = os.path.join(_PACKAGE, os.pardir, "hooks")  # in a checkout
    with open(os.path.join(folder, "shim.sh"), "rb") as file:
        return file.read()
