"""A writer's session in this worktree."""

import os
from collections.abc import Collection
from typing import Any, NamedTuple

from blake3 import blake3

from agentgit.model.ids import RecordId, RunId, SessionId, session_slug
from agentgit.system.files import read_state, write_state
from agentgit.workspace.workspace import Workspace

_RUN_LENGTH = 12
# A debrief's session has at most 32 characters, and a later run's ends with the run's id.
_ROOM_BEFORE_RUN = 32 - _RUN_LENGTH


class _State(NamedTuple):
    """What a session's private file holds. The default is a session that has written nothing."""

    run: RunId = RunId("")
    opened: str = ""  # the time of the run's first record
    records: int = 0  # how many the run has written
    closed: bool = False
    prev: RecordId = RecordId("")  # the session's last record
    follows: RunId = RunId("")  # the run before this one

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> "_State":
        count = stored.get("count")
        return cls(
            run=RunId(str(stored.get("run", ""))),
            opened=str(stored.get("opened", "")),
            records=count if isinstance(count, int) else 0,
            closed=bool(stored.get("closed")),
            prev=RecordId(str(stored.get("prev", ""))),
            follows=RunId(str(stored.get("follows", ""))),
        )

    def as_json(self) -> dict[str, Any]:
        texts = {"run": self.run, "opened": self.opened, "prev": self.prev, "follows": self.follows}
        stored = {name: text for name, text in texts.items() if text}
        return {**stored, "count": self.records, "closed": self.closed}


class Session:
    """The state that links a session's records. Change it only under the store's lock.

    A *run* is one stretch of a session in one worktree, from its first record to its close. Work
    after a close opens a new run that `follows` the last.

    For another worktree's session, give its private `folder`, and the state as `last_known`, in
    case that is gone.
    """

    def __init__(
        self, workspace: Workspace, folder: str = "", last_known: dict[str, Any] | None = None
    ) -> None:
        self.writer = workspace.writer
        key = blake3(os.fsencode(f"{self.writer.agent}\0{self.writer.session}")).hexdigest(12)
        folder = folder or workspace.worktree_file()
        self._path = os.path.join(folder, "sessions", f"{key}.json")
        self._state = _State.from_json(read_state(self._path) or last_known or {})
        # What a coding client's hooks keep for this session.
        self.hooks_folder = os.path.join(folder, "clients", key)

    @property
    def is_watched(self) -> bool:
        """Whether a client's edit hooks follow this session here, and so note its authorship."""
        return os.path.isdir(self.hooks_folder)

    @property
    def is_open(self) -> bool:
        return bool(self.run) and not self._state.closed

    @property
    def run(self) -> RunId:
        """The open run, or else the last one; empty if the session has written nothing."""
        return self._state.run

    @property
    def opened(self) -> str:
        """The time of that run's first record; empty if the session has written nothing."""
        return self._state.opened

    @property
    def record_count(self) -> int:
        """How many records that run has written."""
        return self._state.records

    @property
    def name(self) -> SessionId:
        """The client's id for the session. A writer that has none goes by its run."""
        return SessionId(self.writer.session or self.run)

    @property
    def model(self) -> str:
        return self.writer.model or self._model_seen_by_hooks()

    @property
    def debrief_name(self) -> str:
        """This run's `session` in a debrief. Each later run needs a path of its own."""
        slug = session_slug(self.name)
        if self.writer.session and self._state.follows:
            return slug[:_ROOM_BEFORE_RUN] + self.run
        return slug

    def open(self, time: str) -> None:
        """Start a new run, unless one is open."""
        if not self.is_open:
            run = RunId(os.urandom(_RUN_LENGTH // 2).hex())
            self._state = _State(run, opened=time, prev=self._state.prev, follows=self.run)

    def stamp(self) -> dict[str, str]:
        """The fields that tie the next record to this session."""
        fields = {
            "agent": self.writer.agent,
            "runtime": self.writer.runtime,
            "model": self.model,
            "author": self.writer.author,
            "session": self.name,
            "run": self.run,
            "prev": self._state.prev,
        }
        if not self.record_count:
            fields["follows"] = self._state.follows
        return {name: value for name, value in fields.items() if value}

    def advance(self, written: RecordId, closing: bool = False) -> None:
        """Count a record as the session's latest."""
        count = self.record_count + 1
        self._state = self._state._replace(prev=written, records=count, closed=closing)

    def state_as_json(self) -> dict[str, Any]:
        return self._state.as_json()

    def restore(self, state: dict[str, Any]) -> None:
        """Take up what `state_as_json` gave."""
        self._state = _State.from_json(state)

    def save(self) -> None:
        write_state(self._path, self._state.as_json())

    def _model_seen_by_hooks(self) -> str:
        """A client tells its hooks the model, and not its shell."""
        return str(read_state(os.path.join(self.hooks_folder, "model.json")).get("model", ""))


def is_later_debrief_name(name: str, session_slugs: Collection[str]) -> bool:
    """Whether `name` could be the `debrief_name` of a later run of one of these sessions."""
    return any(name[:-_RUN_LENGTH] == slug[:_ROOM_BEFORE_RUN] for slug in session_slugs)
