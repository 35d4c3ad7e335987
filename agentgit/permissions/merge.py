"""Merges rules into the clients' files, three ways: what we wrote, what is there, what is wanted.

So an entry that the user added stays, and one that the user deleted stays deleted.
"""

import json
from typing import Any

from agentgit.clients.client_entries import update_hooks_version
from agentgit.clients.project_files import ProjectFiles
from agentgit.clients.settings_file import SettingsFile, TextFile
from agentgit.errors import AgentGitError
from agentgit.permissions.rule_formats import codex, copilot, cursor, opencode
from agentgit.permissions.rule_formats.common import Entries, file_of, keys_of
from agentgit.permissions.rule_formats.registry import ALL_SLOTS
from agentgit.permissions.state import State


class RuleFiles(ProjectFiles):
    """The clients' files, seen as slots that each hold a list of entries."""

    kept_sandbox_mode: str | None = None  # the user's own choice, where we would have made another

    def merge(self, old: State, wanted: Entries, new: State, restore: bool = False) -> None:
        """Brings the files from `old` to `wanted`, and notes in `new` which entries are ours.

        With `restore`, entries that the user deleted are written again.
        """
        slots = [slot for slot in ALL_SLOTS if slot in wanted or old.written.get(slot)]
        for slot in slots:
            self._merge_slot(slot, old, wanted.get(slot, []), new, restore)
        files = {file_of(slot) for slot in slots}
        if cursor.RULES_FILE in files:
            _give_cursor_both_lists(self.settings(cursor.RULES_FILE), new)
        for name in sorted(files & {cursor.HOOKS_FILE, copilot.HOOKS_FILE}):
            update_hooks_version(self.settings(name))

    def _merge_slot(
        self, slot: str, old: State, wanted_entries: list[Any], new: State, restore: bool
    ) -> None:
        entries = self._read(slot)
        present = _by_identity(entries)
        ours = _by_identity(old.written.get(slot, []))
        wanted = _by_identity(wanted_entries)
        deleted = {}
        # With no file at all, nothing was deleted: it is one that this clone never had.
        if not restore and self._file(slot).original is not None:
            ever_written = _by_identity(old.deleted.get(slot, [])) | ours
            deleted = {key: entry for key, entry in ever_written.items() if key not in present}

        outdated = ours.keys() - wanted.keys()
        kept = [entry for entry in entries if _identity(entry) not in outdated]
        added = {key: wanted[key] for key in wanted if key not in present and key not in deleted}
        if slot == codex.SANDBOX_SLOT and kept and added:
            self.kept_sandbox_mode = str(kept[0])
            added = {}
        if slot == opencode.PLUGIN_SLOT and kept:  # the user has edited it
            added = {}

        ours_now = added.keys() | (ours.keys() & present.keys())
        new.written[slot] = [entry for key, entry in wanted.items() if key in ours_now]
        new.deleted[slot] = list(deleted.values())
        new.found_empty[slot] = old.found_empty.get(slot, []) if ours else self._empty_parts(slot)
        if added or len(kept) < len(entries):
            self._write(slot, [*kept, *added.values()], new.found_empty[slot])

    def _file(self, slot: str) -> TextFile:
        if slot in (codex.RULES_SLOT, opencode.PLUGIN_SLOT):
            return self.text(file_of(slot))
        return self.settings(file_of(slot))

    def _read(self, slot: str) -> list[Any]:
        file = self._file(slot)
        if slot == opencode.PLUGIN_SLOT:
            return [file.text.removesuffix("\n")] if file.text else []
        if not isinstance(file, SettingsFile):
            return file.text.removesuffix("\n").split("\n") if file.text else []
        keys = keys_of(slot)
        value = file.get(*keys)
        if value is None:
            return []
        if slot == codex.SANDBOX_SLOT:
            return [value]
        if not isinstance(value, list):
            raise AgentGitError(f"{file.name}: {'.'.join(keys)} is not a list; mend it")
        return value

    def _empty_parts(self, slot: str) -> list[str]:
        """Returns the user's empty lists and mappings on the way to `slot`, as dotted keys."""
        file = self._file(slot)
        if not isinstance(file, SettingsFile):
            return []
        keys = keys_of(slot)
        paths = (keys[:depth] for depth in range(1, len(keys) + 1))
        return [".".join(path) for path in paths if file.get(*path) in ([], {})]

    def _write(self, slot: str, entries: list[Any], empty_parts_to_keep: list[str]) -> None:
        file = self._file(slot)
        keys = keys_of(slot)
        if not isinstance(file, SettingsFile):
            file.text = "".join(f"{line}\n" for line in entries)
        elif slot == codex.SANDBOX_SLOT:
            file.values.pop(keys[0], None)
            if entries:
                file.values[keys[0]] = entries[0]
        else:
            file.at(*keys, kind=list)[:] = entries
            file.prune(*keys)
            for dotted in empty_parts_to_keep:
                path = dotted.split(".")
                file.at(*path, kind=list if path == keys else dict)


def _identity(entry: Any) -> str:
    """Returns a text that is the same for equal entries, however they are laid out."""
    return json.dumps(entry.strip() if isinstance(entry, str) else entry, sort_keys=True)


def _by_identity(entries: list[Any]) -> dict[str, Any]:
    return {_identity(entry): entry for entry in entries}


def _give_cursor_both_lists(file: SettingsFile, new: State) -> None:
    """Cursor requires both `allow` and `deny` if there is either."""
    if not file.changed:
        return
    has_rules = any(file.get("permissions", key) for key in ("allow", "deny"))
    for key in ("allow", "deny"):
        if has_rules:
            file.at("permissions", key, kind=list)
        elif not new.found_empty.get(cursor.ALLOW_SLOT):
            file.prune("permissions", key)
