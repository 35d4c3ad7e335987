"""A debrief drafted from a session's journal and commits, with questions about its gaps.

Every line of it is a record, a commit or an answer.
"""

from __future__ import annotations

import os
from collections.abc import Mapping
from typing import NamedTuple

from agentgit.errors import AgentGitError
from agentgit.index.index import Index
from agentgit.index.queries import later_first, records_where, replacements
from agentgit.model.ids import printable
from agentgit.model.kinds import KINDS
from agentgit.model.markdown import cite, inline, section
from agentgit.model.record import Json, Record
from agentgit.status.status import Assessor
from agentgit.workspace.session import Session

_NOTHING = "Nothing was recorded."
_MOST_FILES_ASKED = 20
_MOST_COMMITS = 500
_MOST_RUNS = 100


class Gap(NamedTuple):
    id: str  # the key of its answer
    gap: str  # unanswered-question, plan-without-outcome or file-without-reason
    about: str  # a record's id, or a path
    question: str


class Draft:
    """Of the writer's session, from its last debrief on."""

    def __init__(self, index: Index) -> None:
        self._index, self._workspace = index, index.workspace
        self.session = Session(index.workspace).name
        self._records = self._since_last_debrief()
        if not self._records:
            raise AgentGitError(
                "this session has no journal or commits to draft from; write with "
                "`git agent journal`, or give the debrief as a file"
            )
        assessor = Assessor(index)
        standings = assessor.by_links([r for r in self._records if r.kind in KINDS])
        self._standing = [s for s in standings if not s.ended]
        self._answered = replacements(index, (s.record.id for s in standings), ("answers",))
        self._commits, self._files = self._read_commits()
        self.gaps = self._find_gaps()

    def as_json(self) -> Json:
        questions = [gap._asdict() for gap in self.gaps]
        return {"session": self.session, "draft": self.text(), "questions": questions}

    def text(self, answers: Mapping[str, object] | None = None) -> str:
        said = self._by_subject(answers or {})
        findings = self._of("finding")
        causes = [r for r in findings if {"root-cause", "root_cause"} & {t.lower() for t in r.tags}]
        outcomes = self._of("outcome")
        open_plans = {gap.about for gap in self.gaps}
        title = next((plan.summary.removeprefix("Started: ") for plan in self._of("plan")), "")
        lines = [
            f"# Handoff{f': {inline(title)}' if title else ''}",
            *section("Root cause", self._causes(causes, findings), _NOTHING),
            *section("Files changed", [self._file(p, said) for p in self._files], _NOTHING),
            *section("Behaviour changed", self._behaviour(outcomes), _NOTHING),
            *section(
                "Checks run",
                [_item(r, _verdict(r)) for r in outcomes if not r.move],
                _NOTHING,
            ),
            *section("Remaining risks", self._risks(said), _NOTHING),
            *section("Conflicts with intent", self._conflicts(), _NOTHING),
            *section(
                "Dead ends", [_item(r, r.field_text("failure_mode")) for r in self._of("dead_end")]
            ),
            *section("Other findings", [_item(r) for r in findings if causes and r not in causes]),
            *section(
                "Plans with no outcome on record",
                [_item(r, said.get(r.id, "")) for r in self._of("plan") if r.id in open_plans],
            ),
        ]
        hit: list[str] = []
        text = self._workspace.redactor.mask({"body": "\n".join(lines) + "\n"}, hit)["body"]
        if hit:
            self._workspace.warn("masked what looks like a secret; if it is real, rotate it")
        return str(text)

    def _by_subject(self, answers: Mapping[str, object]) -> dict[str, str]:
        gaps = {gap.id: gap for gap in self.gaps}
        for key, answer in answers.items():
            if key not in gaps:
                raise AgentGitError(f"no question has the id {key[:80]!r}; see `--draft --json`")
            if not isinstance(answer, str | None):
                raise AgentGitError(f"the answer to {key!r} is not text; put it in quotes")
        return {gaps[key].about: str(answer or "").strip() for key, answer in answers.items()}

    def _of(self, kind: str) -> list[Record]:
        return [standing.record for standing in self._standing if standing.record.kind == kind]

    def _unanswered(self, kind: str) -> list[Record]:
        return [record for record in self._of(kind) if record.id not in self._answered]

    @staticmethod
    def _causes(causes: list[Record], findings: list[Record]) -> list[str]:
        if causes or not findings:
            return [_item(record) for record in causes]
        return ["No finding is tagged root-cause. The session found:", "", *map(_item, findings)]

    def _file(self, path: str, said: dict[str, str]) -> str:
        reasons = [f"{inline(record.summary)}{cite(record)}" for record in self._reasons(path)]
        reasons += [inline(said[path])] if said.get(path) else []
        return f"- {inline(path)}: {'; '.join(reasons) or 'no reason was recorded'}"

    def _reasons(self, path: str) -> list[Record]:
        def names_it(record: Record) -> bool:
            words = f"{record.summary} {record.field_text('detail')}".split()
            return path in record.paths or path in (w.strip("`'\"(),.:;") for w in words)

        records = (standing.record for standing in self._standing)
        return [r for r in records if r.kind not in ("question", "risk") and names_it(r)]

    def _behaviour(self, outcomes: list[Record]) -> list[str]:
        lines = [
            f"- {inline(subject)} (commit {key[:10]})" for key, subject in self._commits.items()
        ]
        for record in self._of("decision"):
            lines.append(
                _item(
                    record, f"{record.field_text('chosen')}, since {record.field_text('rationale')}"
                )
            )
        return lines + [_item(record) for record in outcomes if record.move]

    def _risks(self, said: dict[str, str]) -> list[str]:
        lines = [
            _item(record, record.field_text("severity")) for record in self._unanswered("risk")
        ]
        lines += [_item(r, said.get(r.id) or "unanswered") for r in self._unanswered("question")]
        return lines + [_item(record, "an assumption") for record in self._unanswered("assumption")]

    def _conflicts(self) -> list[str]:
        own = {record.id for record in self._records}
        lines = []
        for standing in self._standing:
            record, links = standing.record, standing.record.links
            notes = [str(conflict) for conflict in standing.conflicts]
            if "confirms" not in links:  # overturning others' work is news; one's own is not
                replaced = (key for key in links.get("supersedes", ()) if key not in own)
                notes += [f"supersedes {key[:10]}" for key in replaced]
            lines += [_item(record, "; ".join(notes))] if notes else []
        return lines

    def _find_gaps(self) -> list[Gap]:
        gaps = [
            Gap(r.short_id, "unanswered-question", r.id, f"Is there an answer yet? {r.summary}")
            for r in self._unanswered("question")
        ]
        for plan in self._unanswered("plan"):
            later = self._records[self._records.index(plan) :]
            tasks = (plan.task, "") if plan.task else None
            ends = (r for r in later if r.kind == "outcome" or r.move == "block")
            if not any(tasks is None or end.task in tasks for end in ends):
                question = f"How did this plan turn out? {plan.summary}"
                gaps.append(Gap(plan.short_id, "plan-without-outcome", plan.id, question))
        bare = [path for path in self._files if not self._reasons(path)][:_MOST_FILES_ASKED]
        return gaps + [Gap(p, "file-without-reason", p, f"Why did {p} change?") for p in bare]

    def _since_last_debrief(self) -> list[Record]:
        records: list[Record] = []
        run = Session(self._workspace).run
        for _ in range(_MOST_RUNS):
            found = (
                records_where(self._index, "r.run = ? ORDER BY r.time DESC", [run]) if run else []
            )
            debriefed = any(r.kind == "session" and r.source for r in found)
            if not found or (debriefed and records):
                break
            records += [r for r in found if r.kind in KINDS or r.kind == "change"]
            run = next((r.follows for r in found if r.follows), "")
        return later_first(records)[::-1]

    def _read_commits(self) -> tuple[dict[str, str], list[str]]:
        """Each commit's subject, and the files changed."""
        repo, subjects, files = self._workspace.repo, {}, []
        if listed := "".join(f"{commit}\n" for commit in self._own_commits()).encode():
            shape = ("--format=%x00%H %s", "--no-commit-header", "--encoding=UTF-8")
            told = repo.git("rev-list", "--stdin", "--no-walk=unsorted", *shape, stdin=listed).out
            for entry in told.decode(errors="replace").split("\0")[1:]:
                commit, _, subject = entry.partition(" ")
                subjects[commit] = subject
            changed = ("--stdin", "-r", "-z", "--root", "--name-only", "--no-commit-id")
            files = os.fsdecode(repo.git("diff-tree", *changed, stdin=listed).out).split("\0")[:-1]
        files += [path for r in self._records if r.kind == "change" for path in r.paths]
        return subjects, sorted(set(map(printable, files)))

    def _own_commits(self) -> list[str]:
        """For an agent, those known to be its own. For a person, theirs since the session began."""
        repo, writer = self._workspace.repo, self._workspace.writer
        named = [record.commit for record in self._records if record.commit]
        start, head = self._records[0].head, repo.resolve("HEAD")
        since = [f"{start}..{head}" if start else head] if head else []
        if writer.is_agent:
            own = f"--grep=Agent-Session: {self.session}"
        else:
            own = f"--author={writer.author}"
            since.insert(0, f"--since={self._records[0].time[:19]}Z")
        walk = ("rev-list", "--reverse", "--no-merges", f"-{_MOST_COMMITS}", "-F", own)
        found = repo.git(*walk, *since, "--", check=False).text.split() if head else []
        if not writer.is_agent:
            agents = replacements(self._index, found, ("commit",))
            found = [commit for commit in found if commit not in agents]
        # One that was amended or rebased away is told by its successor, or by its files alone.
        kept = [c for c in dict.fromkeys(named) if head and repo.is_ancestor(c, head)]
        return list(dict.fromkeys([*kept, *found]))


def _item(record: Record, note: str = "") -> str:
    return f"- {inline(record.summary)}{f' ({inline(note)})' if note else ''}{cite(record)}"


def _verdict(outcome: Record) -> str:
    return "passed" if outcome.fields.get("passed") else "failed"
