"""The team's `.agentgit.yaml`, with errors that name the file, the line and the key."""

import os
from collections.abc import Callable, Collection
from typing import Any

from agentgit.errors import AgentGitError
from agentgit.system.cache import Cache

CONFIG_NAME = ".agentgit.yaml"
MAX_CONFIG_BYTES = 1 << 20
IGNORED_KEY = "unknown key, so it is ignored; upgrade agentgit if it is a newer setting"
SECTIONS = ("records", "hooks", "redact", "search", "clients", "lessons", "trackers")
# To pass over a key here could skip a check or store a secret.
_STRICT_SECTIONS = ("hooks", "redact")
# Found anywhere else, these have slipped in or out of a section by their indentation.
_RIGHT_PLACES = {
    "hooks": "at the top level",
    "redact": "at the top level",
    "records": "at the top level",
    "pre-commit": "under hooks",
    "commit-msg": "under hooks",
    "patterns": "under redact",
    "remote": "under records",
}
_NEAR_MISS = 0.75  # difflib's ratio for one wrong letter in four


class Section:
    """A mapping in the config or a like file. Each getter checks the type of what it returns."""

    def __init__(
        self,
        values: dict[str, Any],
        lines: dict[str, int],
        warn: Callable[[str], None],
        name: str = "",
        file: str = CONFIG_NAME,
    ) -> None:
        self.values = values
        self._warn = warn
        self._lines = lines  # of the whole file, by dotted key
        self._name = name  # its own dotted key
        self._file = file

    def error(self, key: str, problem: str) -> AgentGitError:
        """An error that names the file, the line and the key. An empty key means the section."""
        name = self._dotted(key) if key else self._name
        line = self._lines.get(name) or self._lines.get(self._name, 1)
        return AgentGitError(f"{self._file}:{line}: {name}: {problem}")

    def only(self, keys: Collection[str]) -> "Section":
        """Declare the section's keys. Any other may be a later release's, so it only warns.

        It is refused if it looks like a slip, or if it is in one of the strict sections.
        """
        is_strict = self._name.partition(".")[0] in _STRICT_SECTIONS
        for key in self.values:
            if key in keys:
                continue
            if is_strict or _nearest(key, keys, _NEAR_MISS):
                raise self.error(key, f"unknown key; {_suggestion(key, keys)}")
            if key in _RIGHT_PLACES:
                raise self.error(key, f"unknown key here; put it {_RIGHT_PLACES[key]}")
            self._warn(str(self.error(key, IGNORED_KEY)))
        return self

    def section(self, key: str) -> "Section":
        values = self._typed(key, dict, "a mapping of `key: value` lines") or {}
        return Section(values, self._lines, self._warn, self._dotted(key), self._file)

    def sections(self, key: str) -> list["Section"]:
        items = self._typed(key, list, "a list of `- key: value` items") or []
        numbered = {str(n): item for n, item in enumerate(items)}
        listed = Section(numbered, self._lines, self._warn, self._dotted(key), self._file)
        return [listed.section(number) for number in numbered]

    def text(self, key: str, default: str = "") -> str:
        return str(self._typed(key, str, "text, in quotes if need be") or default)

    def choice(self, key: str, choices: Collection[str], default: str) -> str:
        value = self.text(key, default).lower()
        if value not in choices:
            raise self.error(key, f"{value!r} is not valid; {_suggestion(value, choices)}")
        return value

    def texts(self, key: str) -> list[str]:
        """A list of text. One item may stand alone."""
        if isinstance(self.values.get(key), str):
            return [self.values[key]]
        items = self._typed(key, list, "a list") or []
        if not all(isinstance(item, str) for item in items):
            raise self.error(key, "an item is not text; put it in quotes")
        return list(items)

    def flag(self, key: str, default: bool = False) -> bool:
        value = self._typed(key, bool, "true or false")
        return default if value is None else bool(value)

    def number(self, key: str, default: float) -> float:
        value = self.values.get(key)
        if value is None:
            return default
        if type(value) not in (int, float) or not 0 <= value < 1e18:
            raise self.error(key, "wrong value; write a number, 0 or more")
        return float(value)

    def _typed(self, key: str, wanted: type, description: str) -> Any:
        value = self.values.get(key)
        if value is not None and not isinstance(value, wanted):
            raise self.error(key, f"wrong type; write {description}")
        return value

    def _dotted(self, key: str) -> str:
        return f"{self._name}.{key}" if self._name else key


def _nearest(typed: str, valid: Collection[str], cutoff: float) -> str | None:
    # Imported late: only an unknown word needs it, and every hook loads this module.
    from difflib import get_close_matches

    return next(iter(get_close_matches(typed.lower(), list(valid), 1, cutoff)), None)


def _suggestion(typed: str, valid: Collection[str]) -> str:
    near = _nearest(typed, valid, cutoff=0.6)
    return f"did you mean {near!r}?" if near else f"use one of {', '.join(valid)}"


def load_config(
    root: str | None, cache: Cache | None, warn: Callable[[str], None], name: str = CONFIG_NAME
) -> Section:
    """Read the config of the worktree at `root`. With no worktree or no file, it is empty.

    Give another `name` to read it from there.
    """
    if root is None:
        return Section({}, {}, warn)
    try:
        with open(os.path.join(root, name), "rb") as file:
            data = file.read(MAX_CONFIG_BYTES + 1)
    except (FileNotFoundError, NotADirectoryError):
        return Section({}, {}, warn)
    if len(data) > MAX_CONFIG_BYTES:
        raise AgentGitError(f"{CONFIG_NAME} is over 1 MiB; shorten it")
    return parse_section(data, CONFIG_NAME, cache, f"config {root}", warn)


def parse_section(
    data: bytes, file: str, cache: Cache | None, cache_name: str, warn: Callable[[str], None]
) -> Section:
    """The top of a YAML file. Its errors begin with `file`."""
    if cache and (cached := cache.get(cache_name, data)):
        values, lines = cached
        return Section(values, lines, warn, file=file)
    # Imported late: yaml costs more than a whole write, which is why the parse is cached.
    from agentgit.workspace.yaml_file import parse_yaml

    values, lines = parse_yaml(data, file)
    if cache:
        cache.put(cache_name, data, (values, lines))
    return Section(values, lines, warn, file=file)
