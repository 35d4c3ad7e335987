"""The Python API. This module is the only one whose names are kept from release to release."""

import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from agentgit.errors import AgentGitError, CollisionError
from agentgit.model import record as model
from agentgit.service import sync
from agentgit.service.blame import blame_file
from agentgit.service.brief import DEFAULT_BUDGET, make_brief
from agentgit.service.caller import Caller, WriterName
from agentgit.service.debrief import debrief
from agentgit.service.journal import journal
from agentgit.service.location import repository_folder
from agentgit.service.log import list_records
from agentgit.service.record_query import RecordQuery
from agentgit.service.search import search_records
from agentgit.service.show import find_record

__all__ = ["AgentGitError", "Blame", "CollisionError", "Line", "Record", "Repository"]


@dataclass(frozen=True)
class Record:
    """`fields` holds all of the record. Its text may come from anyone who can push."""

    id: str
    kind: str
    summary: str
    fields: dict[str, Any]
    foreign: str = ""  # the remote that it came from, if it is not the team's own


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

    `agent` and `session` name the writer; without them the environment does. Each call reads the
    settings, holds and records anew. Use one object in one thread.
    """

    def __init__(
        self, path: str | os.PathLike[str] = ".", *, agent: str = "", session: str = ""
    ) -> None:
        writer = WriterName(agent, "api", session) if agent or session else None
        self._caller = Caller(repository_folder(Caller(os.fspath(path))), writer)

    @property
    def warnings(self) -> list[str]:
        """What a command would have printed as warnings, such as a masked secret."""
        return self._caller.warnings

    def journal(self, kind: str, summary: str, **fields: object) -> Record:
        """Write an entry. `fields` are those of `git agent journal` as JSON: `detail`, `at`..."""
        return self.journal_all([{"kind": kind, "summary": summary, **fields}])[0]

    def journal_all(self, entries: Iterable[Mapping[str, object]]) -> list[Record]:
        """Write several entries, each with its `kind` and `summary`. All are stored, or none."""
        given = list(entries)
        if not all(isinstance(entry, Mapping) for entry in given):
            raise AgentGitError("an entry is not a mapping; give a list of dicts")
        written = journal(self._caller, [dict(entry) for entry in given])
        if written.plan_warning:
            self._caller.warn(written.plan_warning)
        return [_public(record) for record in written.records]

    def debrief(self, body: str | bytes) -> Record:
        """Store the handoff, close the session, and publish."""
        data = body.encode(errors="surrogatepass") if isinstance(body, str) else body
        return self.show(debrief(self._caller, data).id)

    def show(self, prefix: str) -> Record:
        return _public(find_record(self._caller, prefix))

    def log(
        self, *, kinds: Sequence[str] = (), tags: Sequence[str] = (), limit: int | None = None
    ) -> list[Record]:
        """Newest first."""
        query = RecordQuery(kinds=_several(kinds), tags=_several(tags))
        return [_public(record) for record in list_records(self._caller, query, limit)]

    def search(self, query: str, limit: int = 10) -> list[Record]:
        """Best first."""
        found = search_records(self._caller, query, RecordQuery(), limit)
        return [_public(hit.record) for hit in found.hits]

    def brief(self, paths: Sequence[str] = (), task: str = "", budget: int = DEFAULT_BUDGET) -> str:
        """What an agent should know before it starts, within `budget` tokens."""
        return make_brief(self._caller, _several(paths), task, budget).text

    def blame(self, path: str, revision: str | None = None) -> Blame:
        """Without `revision`, the working file."""
        result = blame_file(self._caller, path, revision)
        return Blame(
            [Line(n.number, n.text, n.commit, n.session, list(n.records)) for n in result.lines],
            {reason.record.id: _public(reason.record) for reason in result.reasons},
            {reason.record.id: reason.freshness.state for reason in result.reasons},
        )

    def fetch(self, remote: str | None = None) -> int:
        """Returns how many records were new."""
        return sync.fetch(self._caller, remote).new_records

    def push(self, remote: str | None = None) -> int:
        """Returns how many records were published."""
        return sync.push(self._caller, remote).published


def _public(record: model.Record) -> Record:
    return Record(record.id, record.kind, record.summary, record.fields, record.foreign)


def _several(values: Sequence[str]) -> Sequence[str]:
    return [values] if isinstance(values, str) else values
