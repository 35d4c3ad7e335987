"""The commit-msg run: name the session that wrote the commit, and judge the message."""

from __future__ import annotations

import os

from agentgit.git.commit_state import BORROWED, head_moves, is_merging, undone_by_reset
from agentgit.git.invoking_command import is_amending
from agentgit.git.staging import staged_against
from agentgit.guard.findings import Finding, is_skipped
from agentgit.guard.message import Message, judge_message
from agentgit.guard.settings import Settings
from agentgit.workspace.workspace import Workspace

TRAILER = "Agent-Session"
_NO_COMMENTS = "\x01"  # a comment character that no line starts with


def check_message(workspace: Workspace, path: str) -> list[Finding]:
    findings: list[Finding] = []
    if is_skipped(workspace, "commit-msg", findings):
        return findings
    repo, rules = workspace.repo, Settings(workspace.config).message
    message = Message(repo, path)
    if rules.trailer and not message.is_blank and (session := _writing_session(workspace)):
        mark = message.mark if message.comment or message.has_scissors else _NO_COMMENTS
        placing = ("--no-divider", "--where=end", "--if-exists=addIfDifferent", "--if-missing=add")
        adding = ("--in-place", *placing, "--trailer", f"{TRAILER}: {session}")
        file = os.path.abspath(path)
        repo.git("-c", f"core.commentChar={mark}", "interpret-trailers", *adding, file)
        message = Message(repo, path)
    problems = [] if is_merging(repo) else judge_message(message, rules)
    skipped = {name for name in {f.name for f in problems} if is_skipped(workspace, name, findings)}
    return findings + [problem for problem in problems if problem.name not in skipped]


def _writing_session(workspace: Workspace) -> str | None:
    """The committer's session, unless the lines of this commit were written before."""
    repo, writer = workspace.repo, workspace.writer
    if not writer.is_agent or os.path.exists(workspace.worktree_file(BORROWED)):
        return None
    session = writer.session
    if not session:
        from agentgit.workspace.session import Session

        session = Session(workspace).name or writer.agent
    # A session's id is a stranger's text, and a trailer's value must stay one word.
    session = "".join(c if c.isprintable() and not c.isspace() else "-" for c in session)
    if undone := undone_by_reset(head_moves(repo, 2)):
        if staged_against(repo, "HEAD") - staged_against(repo, undone):
            return None  # a squash by `reset --soft`, or the like
    elif is_amending() and not staged_against(repo, "HEAD"):
        shape = f"--format=%(trailers:key={TRAILER},valueonly)"
        earlier = repo.git("log", "-1", "--no-show-signature", shape).text.split()
        return session if session in earlier else None  # rewording wrote no line
    return session
