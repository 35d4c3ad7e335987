"""Tells an agent that its code repeats a dead end. Each is told once to a session or subagent."""

from collections.abc import Iterable, Sequence

from agentgit.authorship.edit_watch import FileChange
from agentgit.authorship.hook_state import HookState
from agentgit.authorship.working_files import MAX_FILE_BYTES, read_text_file, repository_paths
from agentgit.index.building import holds_up_hooks
from agentgit.lessons.edit_check import repeats_in_edits
from agentgit.lessons.matching import FileVersions
from agentgit.lessons.warning_text import warning
from agentgit.model.file_edit import FileEdit
from agentgit.model.ids import RecordId
from agentgit.model.json_hash import json_hash

_MAX_TOLD = 3  # in one reply
_MAX_FILES = 50  # in one call
_BEFORE = "Nothing was changed yet. If you mean it, make the same call again: it will go through."
_AFTER = "The command has already written this code. Keep it only if this time is different."


def repeat_before_edit(state: HookState, edits: Sequence[FileEdit]) -> str:
    """Returns the dead ends that the files would repeat after these edits, if any."""
    planned = (_as_planned(state, edit) for edit in edits[:_MAX_FILES])
    return _warning(state, [file for file in planned if file], _BEFORE)


def repeat_after_command(state: HookState, changes: Iterable[FileChange]) -> str:
    """Returns the dead ends that a command's changes repeat, if any."""
    return _warning(state, [FileVersions(*change) for change in changes], _AFTER)


def was_told(state: HookState, record_id: RecordId) -> bool:
    return state.has(_marks(state), record_id)


def _marks(state: HookState) -> str:
    return json_hash(["repeated", state.subagent])


def _as_planned(state: HookState, edit: FileEdit) -> FileVersions | None:
    """Returns None for an edit that will fail, or whose file is not text of this repository."""
    paths = repository_paths(state.workspace.repo, [edit.file])
    if not paths or (old := read_text_file(state.root, paths[0])) is None:
        return None
    new = edit.applied_to(old.decode(errors="surrogateescape"))
    if not new or len(new) > MAX_FILE_BYTES:
        return None
    try:
        return FileVersions(paths[0], old, new.encode(errors="surrogateescape"))
    except UnicodeEncodeError:  # JSON can carry half a character, which no file can
        return None


def _warning(state: HookState, files: list[FileVersions], go_on: str) -> str:
    if not files or holds_up_hooks(state.workspace):
        return ""
    repeats = repeats_in_edits(state.workspace, files)
    # All are marked, even past those shown, so that the same call goes through the next time.
    new = [repeat for repeat in repeats if state.mark(_marks(state), repeat.record.id)]
    for repeat in new[:_MAX_TOLD]:
        state.mark(state.shown_marks, repeat.record.id)
    told = [warning(repeat.record, repeat.place, go_on) for repeat in new[:_MAX_TOLD]]
    return "\n".join(f"agentgit: {text}" for text in told)
