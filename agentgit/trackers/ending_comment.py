"""The comment that goes to a task's issue when the task ends: its outcome and its decisions."""

from collections.abc import Sequence
from typing import NamedTuple

from agentgit.index.status_queries import linking_to
from agentgit.model.markdown import cite, inline
from agentgit.model.pulled import is_pulled
from agentgit.model.record import OutcomeRecord, Record
from agentgit.planning.graph import Graph
from agentgit.planning.nodes import Node
from agentgit.planning.task_work import written_for
from agentgit.status.endings import endings_of
from agentgit.trackers.connection import digest

_MAX_DECISIONS = 30
_MAX_STATEMENT = 1000


class Ending(NamedTuple):
    task: Node
    key: str  # the same in every clone, and another if the task is reopened and ends again
    outcomes: list[Record]


def endings(graph: Graph, tasks: Sequence[Node]) -> list[Ending]:
    """How these tasks ended. What a tracker did to them is no news to it."""
    written = written_for(graph.view, [task.id for task in tasks])
    found = []
    for task in tasks:
        records = sorted(written[task.id], key=lambda record: (record.time, record.id))
        if task.status == "dropped":
            last = outcomes = linking_to(graph.index, [task.id], ["retires"])[:1]
        else:
            last = [r for r in records if r.move == "done" and not is_pulled(r)][-1:]
            others = [r for r in records if isinstance(r, OutcomeRecord) and not r.move]
            outcomes = [*others[-1:], *last]
        outcomes = [record for record in outcomes if not is_pulled(record)]
        key = digest(" ".join([task.status, *(record.id for record in last)]))
        found.append(Ending(task, key, outcomes))
    return found


def comment_text(graph: Graph, ending: Ending) -> str:
    """Empty if there is nothing to say."""
    standing = [each.record for each in endings_of(graph.view, ending.outcomes) if not each.ended]
    paragraphs = [_outcome(record) for record in standing]
    decisions = [each.node for each in graph.neighbours(ending.task, of_type="decision")]
    decided = {node.id: node for node in decisions if node.status == "decided"}
    lines = [_decision(node.record) for node in list(decided.values())[:_MAX_DECISIONS]]
    if len(decided) > _MAX_DECISIONS:
        lines.append(f"- and {len(decided) - _MAX_DECISIONS} more")
    if lines:
        paragraphs += ["Decisions:", "\n".join(lines)]
    return "\n\n".join(paragraphs)


def _outcome(record: Record) -> str:
    words = [record.summary if isinstance(record, OutcomeRecord) else "Dropped", record.detail]
    if record.commit:
        words.append(f"Commit {record.commit[:12]}")
    return _statement(words) + cite(record)


def _decision(record: Record) -> str:
    labels = {"chosen": "Chosen", "rationale": "Why"}
    given = {label: record.field_text(field) for field, label in labels.items()}
    words = [record.summary, *(f"{label}: {text}" for label, text in given.items() if text)]
    return f"- {_statement(words)}{cite(record)}"


def _statement(sentences: list[str]) -> str:
    text = " ".join(each if each[-1] in ".!?" else f"{each}." for each in sentences if each)
    return inline(text[:_MAX_STATEMENT])
