"""Documents built from linked records. Every statement cites the record that it comes from."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import NamedTuple

from agentgit.errors import AgentGitError
from agentgit.index.index import Index
from agentgit.model.kinds import KINDS
from agentgit.model.markdown import cite, fenced, inline, section
from agentgit.model.record import Record
from agentgit.planning.document_records import DEFAULT_MOST, Selection
from agentgit.planning.tasks import Task
from agentgit.status.status import Standing

_PRECEDENCE = "Where they disagree, the code outranks a record, and a record outranks this page."
_LINKS = {"supersedes": "Replaces", "depends_on": "Rests on", "answers": "Answers"}
_LATEST_OUTCOMES = 10


class Document(NamedTuple):
    text: str
    records: list[str]  # those that it cites
    left_out: int


def render(
    index: Index,
    name: str,
    task: str | None = None,
    as_of: str | None = None,
    most: int = DEFAULT_MOST,
) -> Document:
    if name not in DOCUMENTS:
        raise AgentGitError(f"{name!r} is not a document; use one of {', '.join(DOCUMENTS)}")
    chosen = Selection(index, task, as_of, most)
    page = _Page(chosen)
    title = f"# {name.capitalize()}"
    if chosen.task:
        title += f": {inline(chosen.task.record.summary)}{page.cite(chosen.task.record)}"
    body = DOCUMENTS[name](page, chosen) or ["", "No record belongs here yet."]
    notes = [f"As of commit {chosen.commit[:10]}."] if chosen.commit else []
    if chosen.left_out:
        notes.append(f"Older records left out: {chosen.left_out}.")
    lines = [title, "", " ".join([*notes, _PRECEDENCE]), *body, *page.sources()]
    chosen.assessor.save()
    return Document("\n".join(lines) + "\n", list(page.cited), chosen.left_out)


class _Page:
    """Writes statements, and remembers what they cite."""

    def __init__(self, chosen: Selection) -> None:
        self._chosen = chosen
        self.cited: dict[str, Record] = {}

    def cite(self, record: Record) -> str:
        self.cited[record.id] = record
        return cite(record)

    def statement(self, standing: Standing) -> str:
        record, labels = standing.record, "; ".join(standing.labels())
        doubt = f" **({inline(labels)})**" if labels else ""
        return f"{inline(record.summary)}{doubt}{self.cite(record)}"

    def items(self, standings: Sequence[Standing], in_full: bool = True) -> list[str]:
        lines = []
        for standing in standings:
            lines.append(f"- {self.statement(standing)}")
            if in_full:
                lines += [f"  {line}" for line in self.particulars(standing.record)]
        return lines

    def particulars(self, record: Record) -> list[str]:
        facts = {field.name: record.fields.get(field.name) for field in KINDS.get(record.kind, ())}
        facts |= {"detail": record.detail, "files": ", ".join(record.paths)}
        lines = []
        for name, value in facts.items():
            text = ("no", "yes")[value] if isinstance(value, bool) else value
            if text and isinstance(text, str) and name != "final":
                label = name.replace("_", " ").capitalize()
                lines.append(f"- {label}: {inline(text)}{self.cite(record)}")
        for how, label in _LINKS.items():
            if how != "supersedes" or "confirms" not in record.links:
                linked = self._chosen.named(record.links.get(how, ()))
                lines += [f"- {label}: {self.statement(other)}" for other in linked]
        return lines

    def task(self, task: Task) -> list[str]:
        record = task.record
        status = f"- Status: {task.status.replace('_', ' ')}"
        lines = [status + "".join(map(self.cite, task.latest or [record]))]
        if task.clash:
            lines.append(f"- **{inline(task.clash_text())}**{self.cite(record)}")
        if ticket := record.field_text("ticket"):
            lines.append(f"- Ticket: {inline(ticket)}{self.cite(record)}")
        lines += self.particulars(record)
        return [f"- {inline(record.summary)}{self.cite(record)}", *(f"  {x}" for x in lines)]

    def sources(self) -> list[str]:
        def source(record: Record) -> str:
            who = ", ".join(filter(None, map(record.field_text, ("agent", "author"))))
            return f"-{cite(record)} {inline(f'{record.kind}, {who}')}, {record.time[:10]}"

        lines = [source(record) for record in self.cited.values()]
        return section("Sources", lines and [*lines, "", "Read one with `git agent show ID`."])


def _decisions(page: _Page, chosen: Selection) -> list[str]:
    lines = []
    for standing in chosen.standing("decision"):
        lines += ["", f"## {page.statement(standing)}", "", *page.particulars(standing.record)]
    return lines + section("No longer standing", page.items(chosen.ended("decision"), False))


def _design(page: _Page, chosen: Selection) -> list[str]:
    by_file: dict[str, list[Standing]] = {}
    for standing in chosen.standing("decision"):
        by_file.setdefault(next(iter(standing.record.paths), ""), []).append(standing)
    lines = []
    for path, decisions in sorted(by_file.items()):
        lines += section(
            f"Decisions in {inline(path)}" if path else "Decisions", page.items(decisions)
        )
    return [
        *lines,
        *section("Findings", page.items(chosen.standing("finding"))),
        *section("Assumptions", page.items(chosen.standing("assumption"))),
        *section("Rejected approaches", page.items(chosen.standing("dead_end"))),
        *_loose_ends(page, chosen),
    ]


def _requirements(page: _Page, chosen: Selection) -> list[str]:
    return [
        *section("Tasks", [line for task in chosen.tasks() for line in page.task(task)]),
        *section("Stated requirements", page.items(chosen.standing(*KINDS, tag="requirement"))),
        *section("Assumptions", page.items(chosen.standing("assumption"))),
        *section("Questions settled", page.items(chosen.answers())),
        *_loose_ends(page, chosen),
    ]


def _handoff(page: _Page, chosen: Selection) -> list[str]:
    debrief: list[str] = []
    if last := chosen.debrief():
        debrief = [page.statement(last), "", *fenced(last.record.field_text("body"))]
        if outranking := chosen.assessor.outranking(last.record):
            debrief += ["", "These records have changed since, and outrank it:", ""]
            debrief += page.items(outranking, False)
    tasks = [task for task in chosen.tasks() if chosen.task or not task.is_over]
    outcomes = chosen.standing("outcome", most=_LATEST_OUTCOMES)
    return [
        *section("Tasks", [line for task in tasks for line in page.task(task)]),
        *section("Last debrief", debrief),
        *section("Outcomes", page.items(outcomes)),
        *section("Standing decisions", page.items(chosen.standing("decision"), False)),
        *section("Dead ends", page.items(chosen.standing("dead_end"))),
        *_loose_ends(page, chosen),
    ]


def _loose_ends(page: _Page, chosen: Selection) -> list[str]:
    return [
        *section("Open questions", page.items(chosen.unanswered("question"))),
        *section("Risks", page.items(chosen.unanswered("risk"))),
    ]


DOCUMENTS: dict[str, Callable[[_Page, Selection], list[str]]] = {
    "decisions": _decisions,
    "design": _design,
    "requirements": _requirements,
    "handoff": _handoff,
}
