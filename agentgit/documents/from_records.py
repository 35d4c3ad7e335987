"""The documents that are built from all the records, and the sections of each."""

from collections.abc import Callable

from agentgit.documents.citing_writer import CitingWriter
from agentgit.documents.document import PRECEDENCE, Document
from agentgit.documents.document_records import Selection
from agentgit.errors import AgentGitError
from agentgit.index.index import Index
from agentgit.model.ids import short_id
from agentgit.model.kinds import KINDS
from agentgit.model.markdown import fenced, inline, section
from agentgit.model.record import DebriefRecord
from agentgit.status.debriefs import outranking_records
from agentgit.status.status import Status

_LATEST_OUTCOMES = 10


def build_document(
    index: Index, name: str, task: str | None, as_of: str | None, limit: int
) -> Document:
    """Return the document `name`, built from the newest `limit` records of each kind."""
    if name not in _BODIES:
        raise AgentGitError(f"{name!r} is not a document; use one of {', '.join(_BODIES)}")
    selection = Selection(index, task, as_of, limit)
    writer = CitingWriter(selection.view)
    title = f"# {name.capitalize()}"
    if selection.task:
        title += f": {inline(selection.task.record.summary)}{writer.cite(selection.task.record)}"
    with selection.view:
        body = _BODIES[name](writer, selection) or ["", "No record belongs here yet."]
    notes = []
    if selection.commit:
        notes.append(f"As of commit {short_id(selection.commit)}.")
    if selection.left_out:
        notes.append(f"Older records left out: {selection.left_out}.")
    lines = [title, "", " ".join([*notes, PRECEDENCE]), *body, *writer.sources()]
    return Document(name, "\n".join(lines) + "\n", list(writer.cited), selection.left_out)


def _decisions(writer: CitingWriter, selection: Selection) -> list[str]:
    lines = []
    for status in selection.standing("decision"):
        lines += ["", f"## {writer.statement(status)}", "", *writer.details(status.record)]
    return lines + section("No longer standing", writer.summaries(selection.ended("decision")))


def _design(writer: CitingWriter, selection: Selection) -> list[str]:
    by_file: dict[str, list[Status]] = {}
    for status in selection.standing("decision"):
        paths = status.record.paths
        by_file.setdefault(paths[0] if paths else "", []).append(status)
    lines = []
    for path in sorted(by_file):
        title = f"Decisions in {inline(path)}" if path else "Decisions"
        lines += section(title, writer.items(by_file[path]))
    return [
        *lines,
        *section("Findings", writer.items(selection.standing("finding"))),
        *section("Assumptions", writer.items(selection.standing("assumption"))),
        *section("Rejected approaches", writer.items(selection.standing("dead_end"))),
        *_questions_and_risks(writer, selection),
    ]


def _requirements(writer: CitingWriter, selection: Selection) -> list[str]:
    stated = selection.standing(*KINDS, tag="requirement")
    return [
        *section("Tasks", writer.tasks(selection.tasks())),
        *section("Stated requirements", writer.items(stated)),
        *section("Assumptions", writer.items(selection.standing("assumption"))),
        *section("Questions settled", writer.items(selection.answers())),
        *_questions_and_risks(writer, selection),
    ]


def _handoff(writer: CitingWriter, selection: Selection) -> list[str]:
    debrief = _last_debrief(writer, selection)
    tasks = [task for task in selection.tasks() if selection.task or not task.is_over]
    outcomes = selection.standing("outcome", limit=_LATEST_OUTCOMES)
    return [
        *section("Tasks", writer.tasks(tasks)),
        *section("Last debrief", debrief),
        *section("Outcomes", writer.items(outcomes)),
        *section("Standing decisions", writer.summaries(selection.standing("decision"))),
        *section("Dead ends", writer.items(selection.standing("dead_end"))),
        *_questions_and_risks(writer, selection),
    ]


def _last_debrief(writer: CitingWriter, selection: Selection) -> list[str]:
    last = selection.debrief()
    if last is None or not isinstance(last.record, DebriefRecord):
        return []
    lines = [writer.statement(last), "", *fenced(last.record.body)]
    if outranking := outranking_records(selection.view, last.record):
        lines += ["", "These records have changed since, and outrank it:", ""]
        lines += writer.summaries(outranking)
    return lines


def _questions_and_risks(writer: CitingWriter, selection: Selection) -> list[str]:
    return [
        *section("Open questions", writer.items(selection.unanswered("question"))),
        *section("Risks", writer.items(selection.unanswered("risk"))),
    ]


_BODIES: dict[str, Callable[[CitingWriter, Selection], list[str]]] = {
    "decisions": _decisions,
    "design": _design,
    "requirements": _requirements,
    "handoff": _handoff,
}
DOCUMENT_NAMES = tuple(_BODIES)
