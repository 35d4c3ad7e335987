"""Gives the working files that a shell command changed, as they were before it and after."""

from agentgit.authorship.edit_watch import FileChange
from agentgit.authorship.file_copies import read_copy
from agentgit.authorship.hook_state import CALLS, HookState
from agentgit.authorship.working_files import MAX_FILE_BYTES, read_text_file
from agentgit.git.objects import read_blob
from agentgit.model.ids import RepoPath
from agentgit.system.files import read_state

_MAX_FILES = 50  # a command that changes more is a generator or a formatter


class CommandChanges:
    """Make it before `shell_watch.after_command`, which drops what was noted at the start."""

    def __init__(self, state: HookState, call_id: str) -> None:
        self._state = state
        self._start = read_state(state.file(CALLS, call_id))

    def moved_head(self) -> bool:
        return bool(self._start) and self._start["head"] != self._state.workspace.repo.head().commit

    def of(self, touched: list[RepoPath]) -> list[FileChange]:
        changes = []
        for path in touched[:_MAX_FILES]:
            old = self._before(path)
            new = read_text_file(self._state.root, path)
            if old is not None and new is not None and old != new:
                changes.append(FileChange(path, old, new))
        return changes

    def _before(self, path: RepoPath) -> bytes | None:
        if path in self._start["versions"]:
            return read_copy(self._state, self._start["copies"].get(path))
        if not (head := self._start["head"]):
            return b""
        return read_blob(self._state.workspace.repo, f"{head}:{path}", MAX_FILE_BYTES) or b""
