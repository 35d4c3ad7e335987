"""Writes records as Markdown statements, each of which cites its record."""

from collections.abc import Sequence

from agentgit.documents.document_records import statuses_of
from agentgit.index.queries import records_by_id
from agentgit.model.ids import RecordId
from agentgit.model.kinds import KINDS
from agentgit.model.markdown import cite, inline, section
from agentgit.model.record import Record
from agentgit.planning.tasks import Task
from agentgit.status.status import Status
from agentgit.status.view import RevisionView

_LINK_LABELS = {"supersedes": "Replaces", "depends_on": "Rests on", "answers": "Answers"}


class CitingWriter:
    """Returns lines of Markdown, and remembers the records that they cite."""

    def __init__(self, view: RevisionView) -> None:
        self._view = view
        self.cited: dict[RecordId, Record] = {}

    def cite(self, record: Record) -> str:
        self.cited[record.id] = record
        return cite(record)

    def statement(self, status: Status) -> str:
        """Return a record's summary, with each reason to doubt it."""
        labels = "; ".join(status.labels())
        doubt = f" **({inline(labels)})**" if labels else ""
        return f"{inline(status.record.summary)}{doubt}{self.cite(status.record)}"

    def summaries(self, statuses: Sequence[Status]) -> list[str]:
        """Return a list with one line for each record."""
        return [f"- {self.statement(status)}" for status in statuses]

    def items(self, statuses: Sequence[Status]) -> list[str]:
        """Return a list of records, each with its details."""
        lines = []
        for status in statuses:
            lines.append(f"- {self.statement(status)}")
            lines += _indented(self.details(status.record))
        return lines

    def fields(self, record: Record, without: Sequence[str] = ()) -> list[str]:
        """Return a list of what a record says beyond its summary."""
        lines = []
        for name, text in _facts(record).items():
            if name not in without:
                label = name.replace("_", " ").capitalize()
                lines.append(f"- {label}: {inline(text)}{self.cite(record)}")
        return lines

    def details(self, record: Record) -> list[str]:
        """Return a list of what a record says beyond its summary, and of what it links to."""
        lines = self.fields(record)
        for relation, label in _LINK_LABELS.items():
            only_confirms = relation == "supersedes" and "confirms" in record.links
            if relation in record.links and not only_confirms:
                others = records_by_id(self._view.index, record.links[relation])
                linked = statuses_of(self._view, others)
                lines += [f"- {label}: {self.statement(other)}" for other in linked]
        return lines

    def tasks(self, tasks: Sequence[Task]) -> list[str]:
        """Return a list of tasks, each with its status and details."""
        lines = []
        for task in tasks:
            details = self._task_details(task)
            lines.append(f"- {inline(task.record.summary)}{self.cite(task.record)}")
            lines += _indented(details)
        return lines

    def _task_details(self, task: Task) -> list[str]:
        record = task.record
        citations = "".join(map(self.cite, task.latest or [record]))
        lines = [f"- Status: {task.status.replace('_', ' ')}{citations}"]
        if task.clash:
            lines.append(f"- **{inline(task.clash_text())}**{self.cite(record)}")
        if task.ticket:
            lines.append(f"- Ticket: {inline(task.ticket)}{self.cite(record)}")
        return lines + self.details(record)

    def sources(self) -> list[str]:
        """Return the section that says who wrote each record cited so far, and when."""
        if not self.cited:
            return []
        lines = []
        for record in self.cited.values():
            who = ", ".join(filter(None, (record.agent, record.author)))
            kind = record.field_text("type") if record.kind == "node" else record.kind
            lines.append(f"-{cite(record)} {inline(f'{kind}, {who}')}, {record.time[:10]}")
        return section("Sources", [*lines, "", "Read one with `git agent show ID`."])


def _facts(record: Record) -> dict[str, str]:
    """Return the fields of the record's kind, its detail and its files, where they are set."""
    facts = {}
    for field in KINDS.get(record.kind, ()):
        value = record.fields.get(field.name)
        if isinstance(value, bool):
            value = "yes" if value else "no"
        if isinstance(value, str) and field.name != "final":
            facts[field.name] = value
    facts["detail"] = record.detail
    facts["files"] = ", ".join(record.paths)
    return {name: text for name, text in facts.items() if text}


def _indented(lines: list[str]) -> list[str]:
    return [f"  {line}" for line in lines]
