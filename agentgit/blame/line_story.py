"""One line's story."""

from __future__ import annotations

from typing import NamedTuple

from agentgit.blame.annotate import Line, blame
from agentgit.errors import AgentGitError
from agentgit.index.queries import Filter, of_runs, replacements, select
from agentgit.model.record import Json, Record
from agentgit.status.freshness import Freshness, Judge
from agentgit.tracking.tracer import Tracer


class Story(NamedTuple):
    path: str
    line: Line
    author: str
    subject: str
    reasons: list[Record]  # anchored to the line
    decisions: list[Record]  # the other decisions of the sessions behind it
    dead_ends: list[Record]
    debriefs: list[Record]
    states: dict[str, Freshness]

    def as_json(self) -> Json:
        def listed(records: list[Record]) -> list[Json]:
            return [
                r.as_json() | (s.as_json() if (s := self.states.get(r.id)) else {}) for r in records
            ]

        line = self.line
        return {
            **{"path": self.path, "line": line.number, "text": line.text, "commit": line.commit},
            **{"author": self.author, "subject": self.subject},
            **{"session": line.session, "agent": line.agent},
            **{"records": listed(self.reasons), "decisions": listed(self.decisions)},
            **{"dead_ends": listed(self.dead_ends), "debriefs": listed(self.debriefs)},
        }


def story(tracer: Tracer, path: str, number: int) -> Story:
    index, result = tracer.index, blame(tracer, path)
    if number > len(result.lines):
        raise AgentGitError(f"{path} has only {len(result.lines)} lines; choose one within it")
    line = result.lines[number - 1]
    reasons = [reason.record for reason in result.reasons if number in reason.lines]
    sessions = {record.session for record in reasons} | {line.session or ""}
    # A commit made after the debrief belongs to the session's next run.
    runs = {line.run or "", *(record.run for record in reasons)}
    work = of_runs(index, runs)
    work += of_runs(index, {record.follows for record in work} - runs)
    if not any(record.kind == "debrief" for record in work):
        work += select(index, Filter(kinds=["debrief"], sessions=sorted(sessions - {""}) or ["-"]))
    replaced = replacements(index, [record.id for record in work])
    told = {record.id for record in reasons}
    rest = {r.id: r for r in work if r.id not in replaced and r.id not in told}.values()
    decisions, dead_ends, debriefs = (
        [record for record in rest if record.kind == kind]
        for kind in ("decision", "dead_end", "debrief")
    )
    states = Judge(tracer).judge_all(record for record in decisions if record.anchors)
    states |= {r.record.id: r.freshness for r in result.reasons if r.record.id in told}
    author, _, subject = result.commits.get(line.commit or "", ("", 0, ""))
    return Story(path, line, author, subject, reasons, decisions, dead_ends, debriefs, states)
