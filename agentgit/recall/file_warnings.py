"""Warns an agent of a file's dead ends and decisions when it first reads or edits the file.

This runs before every edit, so it only decides whether there can be anything to say.
`file_records` then chooses the records.
"""

from collections.abc import Sequence
from typing import NamedTuple

from agentgit.anchors.line_hashes import line_key
from agentgit.authorship.hook_state import HookState
from agentgit.authorship.working_files import read_text_file
from agentgit.index.building import holds_up_hooks
from agentgit.model.ids import RecordId, RepoPath
from agentgit.model.json_hash import json_hash
from agentgit.recall.prompt_settings import WARN, is_on
from agentgit.system.files import read_state, write_state

# Folders in the session's state.
_CHECKED = "checked"  # a mark for each file whose records were looked for in this turn
_NOTES = "files"  # what that search found, for each

_MAX_FILES = 10  # in one tool call
_MAX_OLD_LINES = 200
_SHORTEST_OLD_LINE = 8  # characters; less would be found in lines that the edit leaves alone
_HELD_BACK = (
    "Nothing was changed yet. This is not a refusal, and comes only once: if your change still "
    "makes sense in the light of these records, make the same call again."
)


class PlannedEdit(NamedTuple):
    """What is known of an edit before it is made."""

    new_content: str = ""  # the whole file, if the edit writes it anew
    old_lines: Sequence[str] = ()  # or else the text that it replaces: lines, or parts of lines

    def touched_lines(self, lines: list[str]) -> list[str]:
        """Returns those of a file's lines that the edit seems to touch."""
        if self.new_content:
            kept = set(self.new_content.splitlines())
            return [line for line in lines if line not in kept]
        pieces = [line.strip() for line in self.old_lines]
        pieces = [piece for piece in pieces if len(piece) >= _SHORTEST_OLD_LINE][:_MAX_OLD_LINES]
        return [line for line in lines if any(piece in line for piece in pieces)]


def warning_after_read(state: HookState, paths: list[RepoPath]) -> str:
    """Returns the records about these files that the agent has not been shown, if any."""
    return _warning(state, paths, edit=None)


def warning_before_edit(state: HookState, paths: list[RepoPath], edit: PlannedEdit) -> str:
    """As `warning_after_read`, and with the deferred records on the lines that the edit touches."""
    text = _warning(state, paths, edit)
    return f"{text}\n{_HELD_BACK}" if text else ""


def check_files_again(state: HookState) -> None:
    """Has each file's records looked for again when the agent next comes to it."""
    state.remove_folder(_CHECKED)


class _FileNote:
    """What a session, or one of its subagents, remembers about one file's records."""

    def __init__(self, state: HookState, path: RepoPath) -> None:
        self.path = path
        self._state = state
        self._name = json_hash([state.subagent, path])
        saved = read_state(state.file(_NOTES, self._name))
        # The records for which there was no room, each with the hashes of its lines.
        self.deferred: dict[RecordId, str] = saved.get("held", {})
        # The `FileRecords.stamp` at the last search.
        self.stamp: str | None = saved.get("stamp")

    def is_checked(self) -> bool:
        return self._state.has(_CHECKED, self._name)

    def mark_checked(self) -> bool:
        """Returns True only to the first hook that asks."""
        return self._state.mark(_CHECKED, self._name)

    def deferred_reached_by(self, edit: PlannedEdit | None) -> list[RecordId]:
        """Returns the deferred records that are on lines which the edit touches."""
        if edit is None or not any(self.deferred.values()):
            return []
        content = read_text_file(self._state.root, self.path) or b""
        lines = edit.touched_lines(content.decode(errors="replace").splitlines())
        touched = {line_key(line.encode()) for line in lines}
        return [
            record_id
            for record_id, line_keys in self.deferred.items()
            if not touched.isdisjoint(line_keys.split())
        ]

    def save(self) -> None:
        saved = {"held": self.deferred, "stamp": self.stamp}
        write_state(self._state.file(_NOTES, self._name), saved)


def _warning(state: HookState, paths: list[RepoPath], edit: PlannedEdit | None) -> str:
    notes = [_FileNote(state, path) for path in paths[:_MAX_FILES]]
    if not all(note.is_checked() for note in notes) and holds_up_hooks(state.workspace):
        return ""  # nothing is marked as checked, so a later call gives the warning
    unchecked = [note for note in notes if note.mark_checked()]
    due = [note for note in notes if note in unchecked or note.deferred_reached_by(edit)]
    if not due or not is_on(state.workspace, WARN):
        return ""

    # Imported late: it loads the index, which an edit to a file already checked does without.
    from agentgit.recall.file_records import open_file_records

    with open_file_records(state) as records:
        for note in due:
            if note in unchecked and note.stamp != records.stamp:
                note.deferred |= records.show_most_relevant(note.path, skip=note.deferred)
                note.stamp = records.stamp
            reached = note.deferred_reached_by(edit)
            note.deferred |= dict.fromkeys(reached, "")  # so that no later edit reaches them
            note.save()
            records.show(note.path, reached)
        return records.text()
