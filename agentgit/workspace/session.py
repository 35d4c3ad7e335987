"""A writer's session in this worktree."""

from __future__ import annotations

import os

from blake3 import blake3

from agentgit.model.ids import session_slug
from agentgit.system.files import read_state, write_state

TYPE_CHECKING = False
if TYPE_CHECKING:
    from agentgit.model.record import Json, Record
    from agentgit.workspace.workspace import Workspace


class Session:
    """The state that links a session's records. Change it only under the store's lock.

    A *run* is one stretch of a session in one worktree, from its first record to its close. Work
    after a close opens a new run that `follows` the last.
    """

    def __init__(self, workspace: Workspace) -> None:
        self.writer = workspace.writer
        key = blake3(os.fsencode(f"{self.writer.agent}\0{self.writer.session}")).hexdigest(12)
        self._path = workspace.worktree_file("sessions", f"{key}.json")
        self.state = read_state(self._path)
        # What a coding client's hooks keep for this session.
        self.hooks_folder = workspace.worktree_file("clients", key)

    @property
    def is_watched(self) -> bool:
        """Whether a client's edit hooks follow this session here, and so note its authorship."""
        return os.path.isdir(self.hooks_folder)

    @property
    def is_open(self) -> bool:
        return "run" in self.state and not self.state.get("closed")

    @property
    def run(self) -> str:
        """The open run, or else the last one; empty if the session has written nothing."""
        return str(self.state.get("run", ""))

    @property
    def name(self) -> str:
        """The client's id. A writer that has none goes by its run."""
        return self.writer.session or self.run

    @property
    def debrief_name(self) -> str:
        """This run's `session` in a debrief. Each successor needs a path of its own."""
        if self.writer.session and "follows" in self.state:
            return session_slug(self.name)[: 32 - len(self.run)] + self.run
        return session_slug(self.name)

    def open(self, time: str) -> None:
        if not self.is_open:
            follows = {"follows": self.run} if self.run else {}
            last = {"prev": self.state["prev"]} if "prev" in self.state else {}
            self.state = {"run": os.urandom(6).hex(), "opened": time, "count": 0, **follows, **last}

    def stamp(self) -> Json:
        """The fields that tie the next record to this session."""
        fields = {
            "agent": self.writer.agent,
            "runtime": self.writer.runtime,
            "model": self.writer.model or self._model_seen(),
            "author": self.writer.author,
            "session": self.name,
            "run": self.run,
            "prev": self.state.get("prev"),
            "follows": None if self.state.get("count") else self.state.get("follows"),
        }
        return {name: value for name, value in fields.items() if value}

    def _model_seen(self) -> str:
        """A client tells its hooks the model, and not its shell."""
        return str(read_state(os.path.join(self.hooks_folder, "model.json")).get("model", ""))

    def advance(self, record: Record, closing: bool = False) -> None:
        count = self.state.get("count", 0) + 1
        self.state |= {"prev": record.id, "count": count, "closed": closing}

    def save(self) -> None:
        write_state(self._path, self.state)
