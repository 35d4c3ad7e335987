"""The Python API. This module is the only one whose names are kept from release to release."""

from __future__ import annotations

import os
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from agentgit.blame.annotate import blame
from agentgit.errors import AgentGitError, CollisionError
from agentgit.index.index import Index
from agentgit.index.queries import Filter, find, select
from agentgit.model import record as model
from agentgit.recall.brief import DEFAULT_BUDGET, brief
from agentgit.recall.search import search
from agentgit.store.exchange import Exchange
from agentgit.tracking.revision import Revision
from agentgit.tracking.tracer import Tracer
from agentgit.workspace.workspace import Workspace
from agentgit.workspace.writer import Writer
from agentgit.writing.debrief import write_debrief
from agentgit.writing.journal import write_journal

__all__ = ["AgentGitError", "Blame", "CollisionError", "Line", "Record", "Repository"]


@dataclass(frozen=True)
class Record:
    """`fields` holds all of the record. Its text may come from anyone who can push."""

    id: str
    kind: str
    summary: str
    fields: dict[str, Any]


@dataclass(frozen=True)
class Line:
    number: int
    text: str
    commit: str | None  # None until it is committed
    session: str | None  # None for a person's line
    records: list[str]


@dataclass(frozen=True)
class Blame:
    lines: list[Line]
    records: dict[str, Record]  # every record about the file, by id
    states: dict[str, str]  # fresh, stale or unmeasured, by id


class Repository:
    """The repository that holds `path`. Other paths are relative to that folder.

    `agent` and `session` name the writer; without them the environment does. Use one object in
    one thread.
    """

    def __init__(
        self, path: str | os.PathLike[str] = ".", *, agent: str = "", session: str = ""
    ) -> None:
        self._workspace = Workspace(os.fspath(path))
        if agent or session:
            self._workspace.writer = Writer(self._workspace.writer.author, agent, "api", session)

    @property
    def warnings(self) -> list[str]:
        """What a command would have printed as warnings, such as a masked secret."""
        return self._workspace.warnings

    def journal(self, kind: str, summary: str, **fields: object) -> Record:
        """Write an entry. `fields` are those of `git agent journal` as JSON: `detail`, `at`..."""
        return _public(write_journal(self._workspace, {"kind": kind, "summary": summary, **fields}))

    def debrief(self, body: str | bytes) -> Record:
        """Store the handoff, close the session, and publish."""
        data = body.encode(errors="surrogatepass") if isinstance(body, str) else body
        return self.show(write_debrief(self._workspace, data).id)

    def show(self, prefix: str) -> Record:
        return _public(find(Index(self._workspace), prefix))

    def log(
        self, *, kinds: Sequence[str] = (), tags: Sequence[str] = (), limit: int | None = None
    ) -> list[Record]:
        """Newest first."""
        wanted = Filter(kinds=_several(kinds), tags=_several(tags))
        return [_public(record) for record in select(Index(self._workspace), wanted, limit)]

    def search(self, query: str, limit: int = 10) -> list[Record]:
        """Best first."""
        found = search(Index(self._workspace), query, limit=limit)
        return [_public(hit.record) for hit in found.hits]

    def brief(self, paths: Sequence[str] = (), task: str = "", budget: int = DEFAULT_BUDGET) -> str:
        """What an agent should know before it starts, within `budget` tokens."""
        inside = [self._workspace.repo.relative(path) for path in _several(paths)]
        return brief(Index(self._workspace), inside, task, budget).text

    def blame(self, path: str, revision: str | None = None) -> Blame:
        """Without `revision`, the working file."""
        repo = self._workspace.repo
        tracer = Tracer(Index(self._workspace), Revision.named(repo, revision))
        result = blame(tracer, repo.relative(path))
        return Blame(
            [Line(n.number, n.text, n.commit, n.session, n.records) for n in result.lines],
            {reason.record.id: _public(reason.record) for reason in result.reasons},
            {reason.record.id: reason.freshness.state for reason in result.reasons},
        )

    def fetch(self, remote: str | None = None) -> int:
        """Returns how many records were new."""
        return Exchange(self._workspace, remote).fetch()

    def push(self, remote: str | None = None) -> int:
        """Returns how many records were published."""
        return len(Exchange(self._workspace, remote).publish())


def _public(record: model.Record) -> Record:
    return Record(record.id, record.kind, record.summary, record.fields)


def _several(values: Sequence[str]) -> Sequence[str]:
    return [values] if isinstance(values, str) else values
