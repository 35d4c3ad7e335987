"""The three-way merge: what we wrote last time, what the files hold now, and what is wanted."""

from __future__ import annotations

import json
from typing import Any

from agentgit.clients.connect import version_cursor_hooks
from agentgit.clients.project_files import ProjectFiles
from agentgit.clients.settings_file import SettingsFile, TextFile
from agentgit.errors import AgentGitError
from agentgit.permissions.state import State
from agentgit.permissions.targets import CODEX_RULES, CODEX_SANDBOX, TARGETS, Entries

SLOTS = [slot for target in TARGETS.values() for slot in target.slots]
_CURSOR_HOOKS, _CURSOR_RULES = ".cursor/hooks.json", ".cursor/cli.json"


def file_of(slot: str) -> str:
    return slot.partition("#")[0]


def _identity(entry: Any) -> str:
    return json.dumps(entry.strip() if isinstance(entry, str) else entry, sort_keys=True)


def _by_identity(entries: list[Any]) -> dict[str, Any]:
    return {_identity(entry): entry for entry in entries}


class RuleFiles(ProjectFiles):
    """The clients' files, as slots that each hold a list of entries."""

    kept_sandbox: str | None = None  # the user's own choice, where we would have made another

    def _locate(self, slot: str) -> tuple[TextFile, list[str]]:
        name, _, keys = slot.partition("#")
        return self.text(name) if name == CODEX_RULES else self.settings(name), keys.split(".")

    def _read(self, slot: str) -> list[Any]:
        file, keys = self._locate(slot)
        if not isinstance(file, SettingsFile):
            return file.text.removesuffix("\n").split("\n") if file.text else []
        found = file.get(*keys)
        if found is None:
            return []
        if slot == CODEX_SANDBOX:
            return [found]
        if not isinstance(found, list):
            raise AgentGitError(f"{file.name}: {'.'.join(keys)} is not a list; mend it")
        return found

    def merge(self, old: State, wanted: Entries, new: State, restore: bool = False) -> None:
        """Bring the files from `old` to `wanted`, and note in `new` which entries are ours."""
        slots = [slot for slot in SLOTS if slot in wanted or old.written.get(slot)]
        for slot in slots:
            present = self._read(slot)
            held = _by_identity(present)
            # With no file at all, nothing was deleted: it is one that this clone never had.
            exists = self._locate(slot)[0].original is not None
            ours = _by_identity(old.written.get(slot, []))
            known = _by_identity(old.deleted.get(slot, [])) | ours if exists and not restore else {}
            deleted = {key: entry for key, entry in known.items() if key not in held}
            offered = _by_identity(wanted.get(slot, []))
            kept = [e for e in present if _identity(e) in offered or _identity(e) not in ours]
            fresh = {k: e for k, e in offered.items() if k not in held and k not in deleted}
            if slot == CODEX_SANDBOX and kept and fresh:
                self.kept_sandbox, fresh = str(kept[0]), {}
            new.deleted[slot] = list(deleted.values())
            new.written[slot] = [
                entry
                for key, entry in offered.items()
                if key in fresh or (key in ours and key in held)
            ]
            new.found_empty[slot] = old.found_empty.get(slot, []) if ours else self._empties(slot)
            if fresh or len(kept) < len(present):
                self._write(slot, [*kept, *fresh.values()], new.found_empty[slot])
        if _CURSOR_RULES in map(file_of, slots):
            _mend_cursor_rules(self.settings(_CURSOR_RULES), new)
        if _CURSOR_HOOKS in map(file_of, slots):
            version_cursor_hooks(self.settings(_CURSOR_HOOKS))

    def _empties(self, slot: str) -> list[str]:
        """The user's own empty lists and mappings on the way to `slot`, which a reset leaves."""
        file, keys = self._locate(slot)
        if not isinstance(file, SettingsFile):
            return []
        paths = (keys[:depth] for depth in range(1, len(keys) + 1))
        return [".".join(path) for path in paths if file.get(*path) in ([], {})]

    def _write(self, slot: str, entries: list[Any], keep: list[str]) -> None:
        file, keys = self._locate(slot)
        if not isinstance(file, SettingsFile):
            file.text = "".join(f"{line}\n" for line in entries)
        elif slot == CODEX_SANDBOX:
            file.values.pop(keys[0], None)
            file.values.update(dict.fromkeys(keys, entries[0]) if entries else {})
        else:
            file.at(*keys, kind=list)[:] = entries
            file.prune(*keys)
            for path in keep:
                file.at(*path.split("."), kind=list if path.split(".") == keys else dict)


def _mend_cursor_rules(file: SettingsFile, new: State) -> None:
    """Cursor requires both lists if there is either."""
    if not file.changed:
        return
    needed = any(file.get("permissions", key) for key in ("allow", "deny"))
    for key in ("allow", "deny"):
        if needed:
            file.at("permissions", key, kind=list)
        elif not new.found_empty.get(f"{_CURSOR_RULES}#permissions.allow"):
            file.prune("permissions", key)
