"""Running an import: every item ends as imported, or as skipped with a reason."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import NamedTuple

from agentgit.errors import AgentGitError
from agentgit.formats import agent_memory, agent_trace, entire, git_ai, jsonl, notes, tempyr
from agentgit.formats.intake import COLLIDES, Intake
from agentgit.formats.items import Item, Made, NothingToImportError, Reading
from agentgit.formats.json_input import json_files, read_files
from agentgit.formats.survey import Progress
from agentgit.index.index import Index
from agentgit.model.record import Json
from agentgit.workspace.workspace import Workspace

READERS: dict[str, Callable[[Workspace, Sequence[str]], Reading]] = {
    "jsonl": jsonl.read,
    "agent-memory": agent_memory.read,
    "tempyr": tempyr.read,
    "git-ai": git_ai.read,
    "entire": entire.read,
    "agent-trace": agent_trace.read,
    "notes": notes.read,
}
_BATCH_ITEMS, _BATCH_BYTES = 5000, 16 << 20


class Outcome(NamedTuple):
    item: str
    ids: Sequence[str] = ()  # of the records stored; none means that it was skipped
    reason: str = ""  # why it was skipped, or what of it was left behind
    failed: bool = False  # skipped for a fault in it

    def as_json(self, dry_run: bool) -> Json:
        status = "skipped" if not self.ids else "dry-run" if dry_run else "imported"
        about = {"reason": self.reason or None, "failed": self.failed}
        return {"item": self.item, "status": status, "ids": list(self.ids)} | about


def format_of(path: str) -> str:
    """The format of a file or folder, by a look at its start."""
    if os.path.basename(os.path.abspath(path)) == agent_trace.USUAL_FOLDER:
        return "agent-trace"
    if path.lower().endswith(".md") or (os.path.isdir(path) and _is_for_debriefs(path)):
        return "agent-memory"
    if not os.path.isfile(path) and not os.path.isdir(path):  # a pipe can be read only once
        return "jsonl"
    guesses: list[str] = []

    def guess(name: str, value: Json) -> Item:
        is_trace = "timestamp" in value and "kind" not in value
        guesses.append("tempyr" if "ts" in value else "agent-trace" if is_trace else "jsonl")
        return Item(name, partial(Made, []))

    return next((guesses[0] for _ in read_files([path], guess).items if guesses), "jsonl")


def _is_for_debriefs(folder: str) -> bool:
    has_markdown = any(map(agent_memory.may_be_debrief, agent_memory.files_in(folder)))
    return has_markdown or not json_files(folder)


def run_import(
    index: Index,
    source: str,
    places: Sequence[str],
    dry_run: bool = False,
    progress: Progress = lambda done, total: None,
) -> Iterator[Outcome]:
    """Each item's outcome, in order, given once its records are stored."""
    if not dry_run:
        index.workspace.require_writable()
    reading = READERS[source](index.workspace, places)
    intake = Intake(index, dry_run)
    known = intake.imported_before(source)
    batch: list[tuple[Outcome, Made]] = []
    size = done = 0
    for done, item in enumerate(reading.items, 1):
        progress(done - 1, max(done, reading.total))
        batch.append(_prepare(item, known.get(item.key) if item.key else None))
        size += sum(len(arrival.data) for arrival in batch[-1][1].arrivals)
        if len(batch) >= _BATCH_ITEMS or size >= _BATCH_BYTES:
            yield from _store(intake, batch)
            batch, size = [], 0
    yield from _store(intake, batch)
    progress(done, done)
    if not done:
        index.workspace.warn("the source is empty; check that it is the one you meant")


def _prepare(item: Item, known: str | None) -> tuple[Outcome, Made]:
    if known:
        return Outcome(item.name, reason=known), Made([])
    try:
        return Outcome(item.name), item.make()
    except AgentGitError as problem:
        failed = not isinstance(problem, NothingToImportError)
        return Outcome(item.name, reason=str(problem), failed=failed), Made([])


def _store(intake: Intake, batch: list[tuple[Outcome, Made]]) -> Iterator[Outcome]:
    answers = iter(intake.store([arrival for _, made in batch for arrival in made.arrivals]))
    for outcome, (arrivals, caveat) in batch:
        reasons = [next(answers) for _ in arrivals]
        if ids := [one.id for one, reason in zip(arrivals, reasons, strict=True) if not reason]:
            yield outcome._replace(ids=ids, reason=caveat)
        elif reasons:
            yield outcome._replace(reason=reasons[0] or "", failed=reasons[0] == COLLIDES)
        else:
            yield outcome
