"""Stores `change` records, which say that a session wrote some lines."""

import json
from collections.abc import Sequence

from agentgit.authorship.written_lines import anchors_of_commit
from agentgit.git.commit_state import head_moves, undone_by_reset
from agentgit.git.worktree_state import is_new_commit
from agentgit.model.encoding import MAX_RECORD_BYTES
from agentgit.model.ids import CommitId
from agentgit.model.record import Json, Record
from agentgit.store.entries import store_entries
from agentgit.workspace.session import Session
from agentgit.workspace.workspace import Workspace

_MAX_ANCHOR_BYTES = MAX_RECORD_BYTES // 2  # in one record


def record_commit(workspace: Workspace) -> list[Record]:
    """Credits the lines of the commit just made to the writer's session, if it wrote them."""
    if not workspace.writer.is_agent or workspace.read_only:
        return []
    repo = workspace.repo
    repo.start_reader()  # it gets ready while the reflog is read
    moves = head_moves(repo, 3)
    found = repo.reader.ids(["HEAD", "HEAD^1", "HEAD^2"])
    commit, parent, second_parent = (CommitId(name) if name else None for name in found)
    if not commit or second_parent:
        return []
    # With no reflog to say how the commit was made, it is taken for a plain one.
    message = "commit:"
    earlier_moves = []
    if moves and moves[0][0] == commit:
        (_, message), *earlier_moves = moves
    if not is_new_commit(message):
        return []

    if Session(workspace).is_watched:  # its edit hooks know which of these lines it wrote
        anchors = []
    elif message.startswith("commit (amend):") and earlier_moves:
        amended, _ = earlier_moves[0]
        anchors = anchors_of_commit(workspace, CommitId(amended), commit)
    else:
        anchors = anchors_of_commit(workspace, parent, commit)
        # After a reset, lines of the undone commits are committed again but not written again.
        undone = undone_by_reset(earlier_moves)
        if anchors and undone and parent and repo.is_ancestor(parent, undone):
            since_reset = anchors_of_commit(workspace, CommitId(undone), commit)
            anchors = _starting_within(since_reset, anchors)
    return record_change(workspace, anchors, {"commit": commit, "head": parent})


def record_change(workspace: Workspace, anchors: Sequence[Json], fields: Json) -> list[Record]:
    """Stores a `change` record for `anchors`, or several if one would be too large."""
    return store_entries(workspace, change_contents(anchors, fields))


def change_contents(anchors: Sequence[Json], fields: Json) -> list[Json]:
    contents = []
    for batch in _batches(anchors):
        line_count = sum(len(anchor["lines"].split()) for anchor in batch)
        file_count = len({anchor["path"] for anchor in batch})
        summary = f"Wrote {line_count} line(s) in {file_count} file(s)"
        content = {"kind": "change", "summary": summary, "provisional": True, "anchors": batch}
        contents.append(content | fields)
    return contents


def _batches(anchors: Sequence[Json]) -> list[list[Json]]:
    """Splits anchors into batches that each fit in a record. There is always at least one."""
    batches: list[list[Json]] = [[]]
    batch_bytes = 0
    for anchor in anchors:
        anchor_bytes = len(json.dumps(anchor))
        if batch_bytes and batch_bytes + anchor_bytes > _MAX_ANCHOR_BYTES:
            batches.append([])
            batch_bytes = 0
        batches[-1].append(anchor)
        batch_bytes += anchor_bytes
    return batches


def _starting_within(anchors: list[Json], others: list[Json]) -> list[Json]:
    """Returns those of `anchors` whose first line is a line of one of `others`."""
    lines = {(other["path"], key) for other in others for key in other["lines"].split()}
    return [anchor for anchor in anchors if (anchor["path"], anchor["lines"].split()[0]) in lines]
