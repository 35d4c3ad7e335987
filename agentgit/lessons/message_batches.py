"""Reads commit messages a batch at a time. A long history is shared among worker processes."""

import sys
from collections.abc import Iterator, Sequence
from functools import cache
from typing import Any, NamedTuple

from agentgit.git.offline_history import CommitMessage, read_messages
from agentgit.lessons.commit_messages import is_odd, message_record
from agentgit.lessons.reverts import may_undo
from agentgit.model.ids import CommitId
from agentgit.model.record import Record, make_record
from agentgit.workspace.workspace import Workspace

_BATCH = 2000
_FEW_BATCHES = 2  # so few are not worth starting workers

_open_workspace = cache(Workspace)


class MessageBatch(NamedTuple):
    size: int
    records: list[Record]
    times: dict[CommitId, int]  # of the commits that are no merges
    authors: dict[CommitId, str]  # of the same
    odd: list[CommitId]
    undoing: list[CommitMessage]  # they speak of taking a change back, or of bringing one back


def read_in_batches(workspace: Workspace, commits: Sequence[CommitId]) -> Iterator[MessageBatch]:
    """The batches come in the order of `commits`."""
    batches = [commits[start : start + _BATCH] for start in range(0, len(commits), _BATCH)]
    if len(batches) <= _FEW_BATCHES:
        yield from (_read(workspace, batch) for batch in batches)
        return
    # Imported late: it loads `subprocess`, which only a long history has a use for.
    from agentgit.system.workers import in_workers

    folder = workspace.repo.root or workspace.repo.git_dir
    for (_, batch), pieces in in_workers(read_in_worker, ((folder, each) for each in batches)):
        done = [_from_plain(*piece) for piece in pieces]
        yield done[0] if done else _read(workspace, batch)  # what a failed worker left


def read_in_worker(folder: str, commits: Sequence[CommitId]) -> Iterator[tuple[Any, ...]]:
    """One batch in built-in types alone, since it passes between processes."""
    size, records, times, authors, odd, undoing = _read(_open_workspace(folder), commits)
    plain_records = [(record.id, record.fields) for record in records]
    yield size, plain_records, times, authors, odd, [tuple(message) for message in undoing]


def _from_plain(
    size: int, records: Any, times: Any, authors: Any, odd: Any, undoing: Any
) -> MessageBatch:
    typed_records = [make_record(*record) for record in records]
    return MessageBatch(
        size, typed_records, times, authors, odd, [*map(CommitMessage._make, undoing)]
    )


def _read(workspace: Workspace, commits: Sequence[CommitId]) -> MessageBatch:
    batch = MessageBatch(len(commits), [], {}, {}, [], [])
    for message in read_messages(workspace.repo, commits):
        if not message.is_merge:
            batch.times[message.commit] = message.time
            batch.authors[message.commit] = sys.intern(message.author)
        if is_odd(message):
            batch.odd.append(message.commit)
            continue
        if may_undo(message):
            batch.undoing.append(message)
        if record := message_record(workspace.redactor, message):
            batch.records.append(record)
    return batch
