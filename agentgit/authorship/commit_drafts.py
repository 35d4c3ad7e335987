"""Writes the draft of a commit's note, and reads notes. `commit_notes.py` describes both."""

import json
import os
import time
from collections.abc import Sequence
from contextlib import suppress
from typing import Any, NamedTuple

from agentgit.authorship.commit_notes import FOLDER, NOTE, waiting_files
from agentgit.git.commit_state import HeadMove, undone_by_reset
from agentgit.git.fork_point import TrunkQuery
from agentgit.model.ids import CommitId
from agentgit.system.files import remove, write_atomically
from agentgit.workspace.session import Session
from agentgit.workspace.workspace import Workspace

_DRAFTS = "committing"  # in the worktree's private folder, each named by git's process id
_MAX_WAITING = 30  # a question may have to finish them all
_DRAFT_KEPT_S = 24 * 3600


class CommitContext(NamedTuple):
    """What a commit's record depends on, besides the commit."""

    time_ns: int
    writer: list[str]  # the arguments of a `Writer`
    worktree: str  # its git folder, relative to the common one, since a clone may be moved
    session_state: dict[str, Any]
    is_watched: bool  # by edit hooks, which know which of the lines the session wrote
    old_head: CommitId
    branch: str | None
    trunk_tips: list[CommitId]
    is_on_trunk: bool
    redact: Any  # that section of the config


class CommitNote(NamedTuple):
    """A note, but for its patch."""

    context: CommitContext
    commit: CommitId
    parents: list[CommitId]
    how: str  # the reflog's entry
    patch_offset: int


class DamagedNoteError(Exception):
    """A note was cut short, as by a loss of power."""


def write_draft(
    workspace: Workspace, git_pid: str, moves: Sequence[HeadMove], trunk: TrunkQuery
) -> bool:
    """Lets the commit that is being made go without its record. Returns whether it may.

    With no draft, the post-commit hook writes the record itself. So none is written where the
    record depends on more than a note holds.
    """
    repo = workspace.repo
    writer = workspace.writer
    session = Session(workspace)
    checkout = trunk.result()
    if not checkout or not moves or undone_by_reset(moves) or workspace.read_only:
        return False
    if not session.name or len(waiting_files(workspace, NOTE)) >= _MAX_WAITING:
        return False
    context = CommitContext(
        time_ns=time.time_ns(),
        writer=[writer.author, writer.agent, writer.runtime, writer.session, session.model],
        worktree=os.path.relpath(repo.git_dir, repo.common_dir),
        session_state=session.state_as_json(),
        is_watched=session.is_watched,
        old_head=checkout.head,
        branch=checkout.branch,
        trunk_tips=checkout.trunk_tips,
        is_on_trunk=checkout.is_on_trunk,
        redact=workspace.config.values.get("redact"),
    )
    _ = workspace.redactor  # it raises now if that section is wrong, while someone is listening
    name = f"{context.time_ns:020}.{os.urandom(3).hex()}{NOTE}"
    compared = "" if context.is_watched else context.old_head
    text = f"{name} {compared}\n{json.dumps(context._asdict())}\n"
    os.makedirs(workspace.shared_file(FOLDER), exist_ok=True)
    write_atomically(workspace.worktree_file(_DRAFTS, git_pid), text.encode())
    _remove_old_drafts(workspace)
    return True


def read_note(path: str) -> CommitNote:
    with open(path, "rb") as file:
        _, context, commits, how = (file.readline() for _ in range(4))
        patch_offset = file.tell()
    if not how.endswith(b"\n"):
        raise DamagedNoteError
    try:
        commit, *parents = map(CommitId, commits.decode().split())
        parsed = CommitContext(**json.loads(context))
    except (ValueError, TypeError):
        raise DamagedNoteError from None
    return CommitNote(parsed, commit, parents, os.fsdecode(how), patch_offset)


def _remove_old_drafts(workspace: Workspace) -> None:
    """A commit that was given up leaves its draft behind."""
    for draft in os.scandir(workspace.worktree_file(_DRAFTS)):
        with suppress(FileNotFoundError):  # another commit's, which has just become a note
            if time.time() - draft.stat().st_mtime > _DRAFT_KEPT_S:
                remove(draft.path)
