"""Edits a file of the user's in memory. Its comments, encoding and line endings are kept."""

import copy
import json
import os
import re
import tomllib
from typing import Any

from agentgit.clients.jsonc import Document, canonical
from agentgit.errors import AgentGitError

MAX_SETTINGS_BYTES = 4 << 20


def stored_bytes(path: str, name: str) -> bytes | None:
    """Returns the bytes at `path`, or None if there is no file. Errors call it `name`."""
    if not os.path.exists(path):
        return None
    if not os.path.isfile(path):
        raise AgentGitError(f"{name} is not a file; move it away")
    with open(path, "rb") as file:
        data = file.read(MAX_SETTINGS_BYTES + 1)
    if len(data) > MAX_SETTINGS_BYTES:
        raise AgentGitError(f"{name} is over {MAX_SETTINGS_BYTES >> 20} MiB; shorten it")
    return data


class TextFile:
    """A text file. Change its `text`, and then call `render`.

    In `text` every line ends in LF, whatever the file's do.
    `original` is the file's bytes, or None if there is no file. Errors call it `name`.
    """

    def __init__(self, path: str, name: str) -> None:
        self.path = path
        self.name = name
        self.original = stored_bytes(path, name)
        data = self.original or b""
        self._encoding = json.detect_encoding(data)
        try:
            text = data.decode(self._encoding, "surrogateescape")
        except UnicodeError:
            raise AgentGitError(f"{name} is not text; save it as UTF-8") from None
        endings = set(re.findall("\r\n|\r|\n", text))
        self._line_ending = endings.pop() if len(endings) == 1 else "\n"  # a mixture is left alone
        text = text.replace(self._line_ending, "\n")
        self._lacks_final_newline = bool(text) and not text.endswith("\n")
        if self._lacks_final_newline:
            text += "\n"
        self._original_text = text
        self.text = text

    def render(self) -> bytes | None:
        """Returns the file as it should now be. One that was emptied is to be removed: None."""
        text = self._current_text()
        if text == self._original_text:
            return self.original
        if not text and not os.path.islink(self.path):
            return None
        if self._lacks_final_newline:
            text = text.removesuffix("\n")
        return text.replace("\n", self._line_ending).encode(self._encoding, "surrogateescape")

    @property
    def changed(self) -> bool:
        return self.render() != self.original

    def _current_text(self) -> str:
        return self.text


class SettingsFile(TextFile):
    """A file of JSON with comments or, if `path` ends in `.toml`, of TOML.

    Change its `values`, which are plain dicts and lists, and then call `render`. Only what differs
    is rewritten.
    """

    def __init__(self, path: str, name: str) -> None:
        super().__init__(path, name)
        self._is_toml = path.endswith(".toml")
        try:
            self._loaded = self._parse(self.text)
        except (ValueError, RecursionError) as error:
            form = "TOML" if self._is_toml else "JSON"
            raise AgentGitError(f"{self.name} is not valid {form}: {error}; mend it") from None
        if not isinstance(self._loaded, dict):
            raise AgentGitError(f"{self.name} does not hold an object; mend it")
        self.values: dict[str, Any] = copy.deepcopy(self._loaded)

    def at(self, *keys: str, kind: type = dict) -> Any:
        """Returns the mapping, or with `kind=list` the list, under `keys`, making it if need be."""
        found: Any = self.values
        for depth, key in enumerate(keys, 1):
            wanted = kind if depth == len(keys) else dict
            if found.get(key) is None:
                found[key] = wanted()
            found = found[key]
            if not isinstance(found, wanted):
                shape = "a list" if wanted is list else "a mapping"
                raise AgentGitError(
                    f"{self.name}: {'.'.join(keys[:depth])} is not {shape}; mend it"
                )
        return found

    def get(self, *keys: str) -> Any:
        """Returns the value under `keys`, or None."""
        found: Any = self.values
        for key in keys:
            found = found.get(key) if isinstance(found, dict) else None
        return found

    def prune(self, *keys: str) -> None:
        """Removes the mapping or list under `keys` if it is empty, and so on upwards."""
        while keys and self.get(*keys) in ({}, []):
            del self.get(*keys[:-1])[keys[-1]]
            keys = keys[:-1]

    def _parse(self, text: str) -> Any:
        return tomllib.loads(text) if self._is_toml else Document(text).value

    def _current_text(self) -> str:
        if canonical(self.values) == canonical(self._loaded):
            return self.text
        text = self._edited_text()
        if not self._reads_as_values(text):
            raise AgentGitError(f"{self.name} cannot be edited safely; simplify its layout")
        if text.strip() in ("", "{}") and not os.path.islink(self.path):
            return ""
        return text

    def _edited_text(self) -> str:
        if not self._is_toml:
            return Document(self.text).with_value(self.values)
        # Imported late: tomlkit is slow to load, and `status` only reads these files.
        from agentgit.clients.toml_edit import edit_toml

        return edit_toml(self.text, self._loaded, self.values)

    def _reads_as_values(self, text: str) -> bool:
        try:
            return canonical(self._parse(text)) == canonical(self.values)
        except ValueError:
            return False
