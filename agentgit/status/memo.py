"""What was costly to find out about HEAD, kept until HEAD moves."""

from __future__ import annotations

import os
from functools import cached_property

from agentgit import __version__
from agentgit.system.files import read_state, write_state

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable
    from typing import Any

    from agentgit.index.index import Index
    from agentgit.model.record import Json
    from agentgit.status.glance import Glance
    from agentgit.system.process import Process
    from agentgit.tracking.revision import Revision
    from agentgit.tracking.tracer import Tracer

_MOST_FACTS = 3000
_RECENT, _PREFIX = 3000, 14
_SHORT_HISTORY = 300  # commits; so few are quick to read for any file


class Memo:
    """Facts about the working files or, given `commit`, about that. Only the former are saved."""

    def __init__(self, index: Index, commit: str | None = None) -> None:
        self.index, self.repo = index, index.workspace.repo
        self.commit, self.branch = (commit, None) if commit else self.repo.head()
        self._working = not commit and self.repo.root is not None
        self._path = None if commit else index.workspace.worktree_file("recall.json")
        self._tracers: dict[bool, Tracer] = {}
        self._unsaved = False
        self._listing: Process | None = None

    @cached_property
    def _key(self) -> str:
        depth = _stamp(os.path.join(self.repo.common_dir, "shallow"))
        return f"{__version__} {self.commit} {self.branch} {depth}"

    @cached_property
    def facts(self) -> Json:
        state = read_state(self._path) if self._path else {}
        facts = state.get("facts") if state.get("key") == self._key else None
        return facts if isinstance(facts, dict) else {}

    def keep(self, name: str, value: object) -> None:
        self.facts[name], self._unsaved = value, True

    def recall(self, name: str, find_out: Callable[[], object]) -> Any:
        if name not in self.facts:
            self.keep(name, find_out())
        return self.facts[name]

    def is_recent(self, commit: str) -> bool:
        """Whether it is among the newest commits here, as most that records name are."""
        return f" {commit[:_PREFIX]}" in self._recent

    @property
    def history_is_short(self) -> bool:
        return self._recent.count(" ") < _SHORT_HISTORY

    def read_ahead(self) -> None:
        """Have git list the recent commits while the caller does something else."""
        if self.commit and "recent" not in self.facts and not self._listing:
            # Shortened, they fit in the pipe, so git need not wait to be read.
            short = ("--abbrev-commit", f"--abbrev={_PREFIX}")
            walk = ("rev-list", f"-{_RECENT}", *short, self.commit, "--")
            self._listing = self.repo.start(*walk, env={"GIT_FLUSH": "0"})

    @cached_property
    def _recent(self) -> str:
        self.read_ahead()
        if self._listing:
            commits = self._listing.finish().checked("rev-list").text.split()
            self.keep("recent", "".join(f" {commit}" for commit in commits))
        return str(self.facts.get("recent", ""))

    def stamps(self, paths: Iterable[str]) -> dict[str, str]:
        """For each working file, something that changes when it does."""
        top = self.repo.root or ""
        return {path: _stamp(os.path.join(top, path)) if self._working else "" for path in paths}

    def revision(self) -> Revision:
        from agentgit.tracking.revision import WORKTREE, Revision

        return Revision(self.commit, WORKTREE if self._working else None)

    @cached_property
    def glance(self) -> Glance:
        from agentgit.status.glance import Glance

        return Glance(self.repo, self.revision())

    def tracer(self, history: bool) -> Tracer:
        from agentgit.tracking.tracer import Tracer

        if history not in self._tracers:
            self._tracers[history] = Tracer(self.index, self.revision(), history)
        return self._tracers[history]

    def save(self) -> None:
        if self._listing:
            self._listing.stop()
            self._listing = None
        if self._unsaved and self._path and not self.index.workspace.read_only:
            newest = dict(list(self.facts.items())[-_MOST_FACTS:])
            try:
                write_state(self._path, {"key": self._key, "facts": newest})
            except OSError:  # a cache that cannot be written only costs time
                return
            self._unsaved = False


def _stamp(path: str) -> str:
    try:
        status = os.lstat(path)
    except (OSError, ValueError):
        return ""
    return f"{status.st_ctime_ns} {status.st_size} {status.st_ino}"
