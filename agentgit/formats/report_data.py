"""What a report shows, gathered once."""

from __future__ import annotations

import os
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property

from agentgit.anchors.line_hashes import digest
from agentgit.blame.annotate import Blame
from agentgit.formats.survey import Progress, survey
from agentgit.index.queries import Filter, later_first, replacements, select
from agentgit.model.ids import session_slug
from agentgit.model.record import Record
from agentgit.status.freshness import Freshness, Judge
from agentgit.tracking.placement import STALE
from agentgit.tracking.tracer import Tracer
from agentgit.writing.debrief import default_project

PEOPLE = ""  # in place of an agent's name
_COLOURS = 5  # the last is shared by all the other agents
_JUDGED_AT_ONCE = 200
_ANSWERING = ("supersedes", "retires", "answers", "contradicts", "depends_on")


@dataclass
class File:
    path: str
    writers: Counter[str]  # lines by agent
    blame: Blame | None  # None for a file that gets no page

    @property
    def page(self) -> str:
        return f"file-{digest(os.fsencode(self.path))}.html"


@dataclass
class Session:
    name: str
    agent: str
    records: list[Record] = field(default_factory=list)  # oldest first
    lines: Counter[str] = field(default_factory=Counter)  # that it wrote and that remain, by path

    @property
    def page(self) -> str:
        return f"session-{digest(session_slug(self.name).encode())}.html"

    @property
    def title(self) -> str:
        plans = (record for record in self.records if record.kind == "plan")
        first = next(plans, None) or next(iter(self.records), None)
        return first.summary if first else f"Session {self.name[:12]}"


@dataclass
class Report:
    project: str
    commit: str | None
    files: dict[str, File]
    records: dict[str, Record]  # oldest first
    states: dict[str, Freshness]
    later: dict[str, list[tuple[str, str]]]  # the records that link to each, and how
    left_out: int
    closers: dict[str, str]  # the session that each debrief closed

    @cached_property
    def sessions(self) -> dict[str, Session]:
        """By slug, since a debrief knows its session by no other name."""
        sessions: dict[str, Session] = {}

        def named(name: str, agent: str) -> Session:
            return sessions.setdefault(session_slug(name), Session(name, agent))

        for record in self.records.values():
            named(self._session_name(record), record.agent).records.append(record)
        for session in sessions.values():
            session.records = _in_order(session.records)
        for file in self.files.values():
            for line in file.blame.lines if file.blame else ():
                if line.session:
                    named(line.session, line.agent or "").lines[file.path] += 1
        return sessions

    def _session_name(self, record: Record) -> str:
        unnamed = f"no session, {record.field_text('agent')}"
        return self.closers.get(record.id) or record.session or unnamed

    def session_of(self, record: Record) -> Session:
        return self.sessions[session_slug(self._session_name(record))]

    def address(self, record: Record) -> str:
        return f"{self.session_of(record).page}#r-{record.id[:16]}"

    def is_replaced(self, record: Record) -> bool:
        return any(how in ("supersedes", "retires") for _, how in self.later.get(record.id, ()))

    @cached_property
    def standing(self) -> list[Record]:
        """The reasons that are meant to hold. The code of a dead end is expected to be gone."""
        judged = (record for record in self.records.values() if record.id in self.states)
        return [r for r in judged if r.kind != "dead_end" and not self.is_replaced(r)]

    @cached_property
    def stale(self) -> dict[str, Record]:
        return {r.id: r for r in self.standing if self.states[r.id].state == STALE}

    @cached_property
    def writers(self) -> Counter[str]:
        total: Counter[str] = Counter()
        for file in self.files.values():
            total.update(file.writers)
        return total

    @cached_property
    def _ranks(self) -> dict[str, int]:
        agents = (name for name, _ in self.writers.most_common() if name != PEOPLE)
        return {name: rank for rank, name in enumerate(agents, 1)}

    def colour(self, agent: str) -> str:
        """The class that colours a writer's lines."""
        return (
            "people" if agent == PEOPLE else f"a{min(self._ranks.get(agent, _COLOURS), _COLOURS)}"
        )


def _in_order(records: list[Record]) -> list[Record]:
    """A session's records, oldest first, by its own links and clock alone."""

    def moment(record: Record) -> tuple[str, bool, str]:
        # A debrief's time is in whole seconds, and it comes after the entries of that second.
        time = record.time
        return time[:19], record.kind == "debrief", time[:-1]

    return later_first(sorted(records, key=moment, reverse=True))[::-1]


def writer_of(session: str | None, agent: str | None) -> str:
    return (agent or "unknown agent") if session else PEOPLE


def gather(tracer: Tracer, paths: Sequence[str], most: int | None, progress: Progress) -> Report:
    """The newest `most` records, and every record on a file that is shown."""
    index = tracer.index
    files: dict[str, File] = {}
    on_files: dict[str, Freshness] = {}
    for path, length, result in survey(tracer, paths, progress) if tracer.revision.commit else ():
        writers = Counter({PEOPLE: length})
        if result:
            writers = Counter(writer_of(line.session, line.agent) for line in result.lines)
            for reason in result.reasons:
                if reason.lines or reason.record.id not in on_files:
                    on_files[reason.record.id] = reason.freshness
        has_page = result and (result.reasons or writers.keys() != {PEOPLE})
        files[path] = File(path, writers, result if has_page else None)
    wanted = Filter(paths=paths)
    wanted.moved_ids = on_files
    where, values = wanted.where()
    newest_first = f"SELECT id FROM records r WHERE {where} ORDER BY time DESC"
    ids = [key for (key,) in index.query(newest_first, values)]
    records = select(index, Filter(ids={*ids[:most], *on_files}))[::-1]
    settled = {r.id: on_files[r.id] for r in records if _is_settled(r, on_files.get(r.id))}
    states = settled | _judged(tracer, [r for r in records if r.id not in settled])
    later = replacements(index, [record.id for record in records], _ANSWERING)
    closes = """SELECT json_extract(CAST(data AS TEXT), '$.source'),
        json_extract(CAST(data AS TEXT), '$.session') FROM records WHERE kind = 'session'"""
    return Report(
        default_project(tracer.workspace),
        tracer.revision.commit,
        files,
        {record.id: record for record in records},
        states,
        later,
        len(ids) - len(records),
        dict(index.query(closes)),
    )


def _is_settled(record: Record, state: Freshness | None) -> bool:
    """Whether one file told the whole story. Stale code may be fresh in the file it moved to."""
    return len(record.paths) == 1 and state is not None and state.state != STALE


def _judged(tracer: Tracer, records: list[Record]) -> dict[str, Freshness]:
    """File by file, so that few histories are in memory at once."""
    anchored = sorted((r for r in records if r.anchors), key=lambda record: record.paths)
    judge, states = Judge(tracer), dict[str, Freshness]()
    for first in range(0, len(anchored), _JUDGED_AT_ONCE):
        batch = anchored[first : first + _JUDGED_AT_ONCE]
        states |= judge.judge_all(batch)
        for path in {path for record in batch for path in record.paths}:
            tracer.forget(path)
    echoes = judge.judge_all(r for r in records if not r.anchors and "depends_on" in r.links)
    return states | {key: state for key, state in echoes.items() if state.root_cause}
