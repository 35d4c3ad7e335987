"""Noting which lines a session wrote."""

from __future__ import annotations

import json

from agentgit.authorship.written_lines import anchors_of_commit
from agentgit.git.cat_file import reader
from agentgit.git.commit_state import head_moves, undone_by_reset
from agentgit.model.encoding import MAX_RECORD_BYTES
from agentgit.store.entries import store_entries
from agentgit.workspace.session import Session

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from agentgit.model.record import Json, Record
    from agentgit.workspace.workspace import Workspace

_PLAIN, _AMEND = "commit:", "commit (amend):"
_OWN_WORK = (_PLAIN, _AMEND, "commit (initial):")


def record_commit(workspace: Workspace) -> list[Record]:
    """Credit the lines of the commit just made to the writer's session, if it wrote them."""
    if not workspace.writer.is_agent or workspace.read_only:
        return []
    repo = workspace.repo
    objects = reader(repo)  # it starts up while the reflog is read
    moves = head_moves(repo, 3)
    commit, parent, merged = objects.ids(["HEAD", "HEAD^1", "HEAD^2"])
    is_logged = moves and moves[0][0] == commit
    how, earlier = (moves[0][1], moves[1:]) if is_logged else (_PLAIN, [])
    if not commit or merged or not how.startswith(_OWN_WORK):
        return []
    if Session(workspace).is_watched:  # its edit hooks know which of these lines it wrote
        anchors = []
    elif how.startswith(_AMEND) and earlier:
        anchors = anchors_of_commit(workspace, earlier[0][0], commit)
    else:
        anchors = anchors_of_commit(workspace, parent, commit)
        # After a reset, lines of the undone commits are committed again but not written again.
        undone = undone_by_reset(earlier)
        if anchors and undone and parent and repo.is_ancestor(parent, undone):
            anchors = _common(anchors, anchors_of_commit(workspace, undone, commit))
    return record_change(workspace, anchors, {"commit": commit, "head": parent})


def _common(anchors: list[Json], others: list[Json]) -> list[Json]:
    """Those of `others` that start on a line of `anchors`."""
    keys = {(a["path"], key) for a in anchors for key in a["lines"].split()}
    return [other for other in others if (other["path"], other["lines"].split()[0]) in keys]


def record_change(workspace: Workspace, anchors: Sequence[Json], fields: Json) -> list[Record]:
    """Store `change` records for `anchors`: several, if one would be too large."""
    batches: list[list[Json]] = [[]]
    size = 0
    for anchor in anchors:
        weight = len(json.dumps(anchor))
        if size and size + weight > MAX_RECORD_BYTES // 2:
            batches.append([])
            size = 0
        batches[-1].append(anchor)
        size += weight
    contents = []
    for batch in batches:
        lines = sum(len(anchor["lines"].split()) for anchor in batch)
        summary = f"Wrote {lines} line(s) in {len({anchor['path'] for anchor in batch})} file(s)"
        contents.append(
            {"kind": "change", "summary": summary, "provisional": True, "anchors": batch}
        )
    return store_entries(workspace, [content | fields for content in contents])
