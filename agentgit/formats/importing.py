"""Runs an import. Every item ends as imported, or as skipped with a reason."""

import os
import time
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from agentgit.errors import AgentGitError
from agentgit.formats import (
    agent_memory,
    agent_trace,
    git_ai,
    jsonl,
    notes,
    tempyr,
    tempyr_graph,
    transcripts,
)
from agentgit.formats import entire_checkpoints as entire
from agentgit.formats.import_items import Converted, Item, NothingToImportError, Source
from agentgit.formats.import_writer import COLLIDES, ImportWriter
from agentgit.formats.json_input import json_files, read_files
from agentgit.index.index import Index
from agentgit.model.ids import RecordId
from agentgit.model.record import Json
from agentgit.workspace.workspace import Workspace

READERS: dict[str, Callable[[Workspace, Sequence[str]], Source]] = {
    "jsonl": jsonl.read,
    "agent-memory": agent_memory.read,
    "tempyr": tempyr.read,
    "git-ai": git_ai.read,
    "entire": entire.read,
    "agent-trace": agent_trace.read,
    "notes": notes.read,
    transcripts.FORMAT: transcripts.read,
}
_BATCH_ITEMS = 5000
_BATCH_BYTES = 16 << 20
_BATCH_SECONDS = 5  # the most work that an interruption loses


class ItemOutcome(NamedTuple):
    """What became of one item."""

    item: str
    ids: Sequence[RecordId] = ()  # of the records stored; none means that it was skipped
    reason: str = ""  # why it was skipped, or what part of it was left out
    failed: bool = False  # it was skipped for a fault in it

    @property
    def collided(self) -> bool:
        return self.reason == COLLIDES

    def status(self, dry_run: bool) -> str:
        if not self.ids:
            return "skipped"
        return "dry-run" if dry_run else "imported"

    def as_json(self, dry_run: bool) -> Json:
        return {
            "item": self.item,
            "status": self.status(dry_run),
            "ids": list(self.ids),
            "reason": self.reason or None,
            "failed": self.failed,
        }


class _PendingItem(NamedTuple):
    outcome: ItemOutcome  # so far
    converted: Converted


def detect_format(path: str) -> str:
    """Returns the format of a file or folder, by its name or its first JSON object."""
    if os.path.basename(os.path.abspath(path)) == agent_trace.DEFAULT_FOLDER:
        return "agent-trace"
    if tempyr_graph.is_graph(path):
        return "tempyr"
    if path.lower().endswith(".md") or (os.path.isdir(path) and _is_debrief_folder(path)):
        return "agent-memory"
    if not os.path.isfile(path) and not os.path.isdir(path):  # a pipe can be read only once
        return "jsonl"
    first = _first_object(path)
    if "ts" in first:
        return "tempyr"
    if "timestamp" in first and "kind" not in first:
        return "agent-trace"
    return "jsonl"


def _first_object(path: str) -> Json:
    objects: list[Json] = []

    def collect(name: str, value: Json) -> Item:
        objects.append(value)
        return Item(name, lambda: Converted([]))

    for _ in read_files([path], collect).items:
        if objects:
            return objects[0]
    return {}


def _is_debrief_folder(folder: str) -> bool:
    has_markdown = any(agent_memory.may_be_debrief(file) for file in agent_memory.files_in(folder))
    return has_markdown or not json_files(folder)


def run_import(
    index: Index,
    format_name: str,
    locations: Sequence[str],
    dry_run: bool = False,
    progress: Callable[[int, int], None] = lambda done, total: None,
) -> Iterator[ItemOutcome]:
    """Yields each item's outcome, in order, once its records are stored."""
    if not dry_run:
        index.workspace.require_writable()
    if format_name == "tempyr" and (graphs := _tempyr_graphs(index.workspace, locations)):
        yield from map(ItemOutcome._make, tempyr_graph.import_graph(index, graphs, dry_run))
        journals = [each for each in locations if each not in graphs or _has_json(each)]
        if not journals and (locations or not tempyr.has_journals(index.workspace)):
            return
        locations = journals
    writer = ImportWriter(index, dry_run)
    imported_before = writer.imported_before(format_name)
    if format_name == transcripts.FORMAT:  # it alone keeps files of its own beside the records
        source = transcripts.read(index.workspace, locations, dry_run)
    elif format_name == "git-ai":  # it alone converts items before they are asked for
        source = git_ai.read(index.workspace, locations, imported_before)
    else:
        source = READERS[format_name](index.workspace, locations)
    batch: list[_PendingItem] = []
    batch_bytes = 0
    batch_due = time.monotonic() + _BATCH_SECONDS
    done = 0
    for item in source.items:
        progress(done, max(done + 1, source.estimated_items))
        done += 1
        pending = _convert(item, imported_before)
        batch.append(pending)
        batch_bytes += sum(len(record.data) for record in pending.converted.records)
        is_full = len(batch) >= _BATCH_ITEMS or batch_bytes >= _BATCH_BYTES
        if is_full or time.monotonic() >= batch_due:
            yield from _store(writer, batch)
            batch = []
            batch_bytes = 0
            batch_due = time.monotonic() + _BATCH_SECONDS
    yield from _store(writer, batch)
    progress(done, done)
    if not done:
        index.workspace.warn("the source is empty; check that it is the one you meant")


def _has_json(path: str) -> bool:
    return os.path.isdir(path) and bool(json_files(path))


def _tempyr_graphs(workspace: Workspace, locations: Sequence[str]) -> list[str]:
    """Returns those of `locations` that hold nodes; with none given, the project's own folder."""
    if not locations and workspace.repo.root:
        locations = [os.path.relpath(os.path.join(workspace.repo.root, tempyr_graph.FOLDER))]
    return [each for each in locations if tempyr_graph.is_graph(each)]


def _convert(item: Item, imported_before: dict[str, str]) -> _PendingItem:
    if item.key and item.key in imported_before:
        return _PendingItem(ItemOutcome(item.name, reason=imported_before[item.key]), Converted([]))
    try:
        return _PendingItem(ItemOutcome(item.name), item.convert())
    except AgentGitError as error:
        failed = not isinstance(error, NothingToImportError)
        return _PendingItem(ItemOutcome(item.name, (), str(error), failed), Converted([]))


def _store(writer: ImportWriter, batch: list[_PendingItem]) -> Iterator[ItemOutcome]:
    records = [record for pending in batch for record in pending.converted.records]
    reasons = iter(writer.store(records))
    for outcome, converted in batch:
        stored = []
        skipped = []
        for record in converted.records:
            if reason := next(reasons):
                skipped.append(reason)
            else:
                stored.append(record.id)
        if stored:
            yield ItemOutcome(outcome.item, stored, converted.caveat)
        elif skipped:
            yield ItemOutcome(outcome.item, reason=skipped[0], failed=skipped[0] == COLLIDES)
        else:
            yield outcome
