"""What a client's hooks remember about one session in one worktree.

Each fact is a file of its own, so that hooks of one session can run at once without a lock.
"""

import json
import os
from contextlib import suppress

from agentgit.model.json_hash import json_hash
from agentgit.model.record import Json
from agentgit.system.files import read_state, remove, write_atomically, write_state
from agentgit.workspace.session import Session
from agentgit.workspace.workspace import Workspace

PRIVATE_MODE = 0o600  # these files may hold code that was never committed
EDITED = "edited"  # a mark: the session has changed a file
CALLS = "calls"  # a folder: how things stood before each tool call that is still running
COPIES = "copies"  # a folder: files as they were before those calls


class HookState:
    """The folder of the session that `workspace` writes for. A *mark* is an empty file in it.

    `subagent` names the part of the session that the hook runs for; it is empty for the main agent.
    """

    def __init__(self, workspace: Workspace, subagent: str = "") -> None:
        self.workspace = workspace
        self.subagent = subagent
        self.root = workspace.repo.worktree()
        self.folder = Session(workspace).hooks_folder
        self.session_key = os.path.basename(self.folder)
        self.shown_marks = json_hash(["shown", subagent])  # a folder: the records it was shown

    def file(self, *parts: str) -> str:
        return os.path.join(self.folder, *parts)

    def has(self, *parts: str) -> bool:
        return os.path.exists(self.file(*parts))

    def mark(self, *parts: str) -> bool:
        """Notes that something has happened. Returns True only the first time."""
        path = self.file(*parts)
        os.makedirs(os.path.dirname(path), exist_ok=True)
        try:
            os.close(os.open(path, os.O_CREAT | os.O_EXCL, PRIVATE_MODE))
        except FileExistsError:
            return False
        return True

    def unmark(self, name: str) -> None:
        remove(self.file(name))

    def remove_folder(self, name: str) -> None:
        with suppress(OSError):  # there is none, or another hook is writing to it
            for file_name in os.listdir(self.file(name)):
                remove(self.file(name, file_name))
            os.rmdir(self.file(name))

    def begin_watching(self) -> bool:
        """Makes the folder. From then on, git's hooks leave the session's authorship to these.

        Returns True only the first time.
        """
        return self.mark("started")

    def share_model(self) -> None:
        """Saves the writer's model, or gives it the saved one: not every payload names it."""
        writer = self.workspace.writer
        saved = read_state(self.file("model.json")).get("model", "")
        if not writer.model:
            writer.model = saved
        elif writer.model != saved:
            write_state(self.file("model.json"), {"model": writer.model})

    def begin_call(self, call_id: str, before: Json) -> None:
        """Keeps `before` until the tool call ends."""
        write_atomically(self.file(CALLS, call_id), json.dumps(before).encode(), PRIVATE_MODE)

    def end_call(self, call_id: str) -> Json:
        """Returns what `begin_call` kept, which is empty if the call's start was not seen."""
        before = read_state(self.file(CALLS, call_id))
        remove(self.file(CALLS, call_id))
        return before

    def end_turn(self) -> None:
        """Drops what was kept for tool calls, since none is running when the agent stops."""
        self.remove_folder(CALLS)
        self.remove_folder(COPIES)
