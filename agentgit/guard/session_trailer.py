"""Decides which session wrote a commit's lines, and names it in an `Agent-Session` trailer."""

from collections.abc import Sequence

from agentgit.git.commit_state import (
    HeadMove,
    head_trailer_values,
    parse_trailers,
    undone_by_reset,
)
from agentgit.git.invoking_command import is_amending
from agentgit.git.repo import Repo
from agentgit.git.staging import staged_against
from agentgit.guard.message_file import TRAILER, CommitMessage
from agentgit.model.ids import SessionId
from agentgit.workspace.session import Session
from agentgit.workspace.workspace import Workspace


def writing_session(workspace: Workspace, moves: Sequence[HeadMove]) -> SessionId | None:
    """Return the committing agent's session, unless this commit's lines were written before."""
    repo = workspace.repo
    writer = workspace.writer
    session = _as_one_word(writer.session or Session(workspace).name or writer.agent)
    if undone := undone_by_reset(moves):
        # As in a squash by `reset --soft`, a staged file is as the undone commit had it.
        recommits_a_file = staged_against(repo, "HEAD") - staged_against(repo, undone)
        return None if recommits_a_file else session
    is_rewording = is_amending() and not staged_against(repo, "HEAD")
    if is_rewording and session not in head_trailer_values(repo, TRAILER):
        return None
    return session


def add_session_trailer(repo: Repo, message: CommitMessage, session: SessionId) -> None:
    """Git is only asked where it belongs: its own way of adding one respells the others."""
    trailer = f"{TRAILER}: {session}"
    found = parse_trailers(repo, "\n".join([*message.lines, trailer, ""])).count(trailer)
    if found < 2:  # or it was there already
        message.append(trailer, as_paragraph=not found)


def _as_one_word(session: str) -> SessionId:
    """A client chooses the id, and a line break in it could forge another trailer."""
    return SessionId("".join(c if c.isprintable() and not c.isspace() else "-" for c in session))
