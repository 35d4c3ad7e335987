"""Writing commits durably through `git fast-import`, without the worktree or the staging area."""

import os
import time
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from agentgit.git.command import DURABLE, GitError, GitProcess
from agentgit.git.move_refs import RefMove, move_refs, start_update_ref
from agentgit.git.repo import Repo
from agentgit.model.ids import BlobId, CommitId

# By path: a file's new content, the blob that holds it, or None to delete the file.
FileChanges = Mapping[str, bytes | BlobId | None]

_START_COMMIT = b"commit refs/agent-scratch\nmark :1\n"
# Resetting the branch to nothing makes fast-import leave every ref alone.
_PRINT_COMMIT_AND_END = b"\nget-mark :1\nreset refs/agent-scratch\n\ndone\n"


class Replay(NamedTuple):
    """A commit to write again, with some of its files changed."""

    raw_commit: bytes
    changes: FileChanges


def write_commit(
    repo: Repo,
    parent: CommitId | None,
    changes: FileChanges,
    message: str,
    committer: str,
    from_empty_tree: bool = False,
) -> CommitId:
    """Commit `changes` on `parent`, and move no ref."""
    script = _commit_script(parent, changes, message, committer, from_empty_tree)
    return _run_script(_start_fast_import(repo), script)


def commit_to_ref(
    repo: Repo, ref: str, tip: CommitId | None, changes: FileChanges, message: str, committer: str
) -> CommitId | None:
    """Commit on `tip`, and move `ref` there. None means that the ref was no longer at `tip`."""
    fast_import = _start_fast_import(repo)
    update_ref = start_update_ref(repo)  # it starts up while the commit is written
    try:
        commit = _run_script(fast_import, _commit_script(tip, changes, message, committer))
        return commit if move_refs(repo, [RefMove(ref, commit, tip)], update_ref) else None
    finally:
        update_ref.stop()


def replay_commits(repo: Repo, parent: CommitId | None, replays: Iterable[Replay]) -> CommitId:
    """Write commits again, in a line on `parent`. Returns the last.

    Names, dates and messages stay. Signatures cannot.
    """
    script = []
    for raw_commit, changes in replays:
        header, _, message = raw_commit.partition(b"\n\n")
        tree_row, *rows = header.split(b"\n")
        script.append(_START_COMMIT)
        script += [row + b"\n" for row in rows if row.startswith((b"author ", b"committer "))]
        script.append(b"data %d\n%s\n" % (len(message), message))
        if parent:
            script.append(b"from %s\n" % parent.encode())
            parent = None  # the next commit follows this one by itself
        script.append(b'M 040000 %s ""\n' % tree_row.removeprefix(b"tree "))
        script += _change_script(changes)
    return _run_script(_start_fast_import(repo), script)


def sign_commit(
    repo: Repo, commit: CommitId, parent: CommitId | None, message: str, time_limit: float | None
) -> CommitId:
    """The same commit, signed if the user's own are. With a time limit, nothing may prompt."""
    if not repo.flag("commit.gpgsign"):
        return commit
    command = ["commit-tree", "-S", "-m", message]
    if parent:
        command += ["-p", parent]
    signer = repo.start(*DURABLE, *command, f"{commit}^{{tree}}", detach=time_limit is not None)
    done = signer.finish(timeout=time_limit)
    if done.code:
        raise GitError(f"commit.gpgSign is set, but git could not sign: {done.complaint}")
    return CommitId(done.text)


def _commit_script(
    parent: CommitId | None,
    changes: FileChanges,
    message: str,
    committer: str,
    from_empty_tree: bool = False,
) -> list[bytes]:
    text = message.encode() + b"\n"
    script = [
        _START_COMMIT,
        b"committer %s %d +0000\n" % (os.fsencode(committer), time.time()),
        b"data %d\n%s" % (len(text), text),
    ]
    if parent:
        script.append(b"from %s\n" % parent.encode())
    if from_empty_tree:
        script.append(b"deleteall\n")
    return script + _change_script(changes)


def _change_script(changes: FileChanges) -> list[bytes]:
    script = []
    for path, content in changes.items():
        name = _quoted(path)
        if content is None:
            script.append(b"D %s\n" % name)
        elif isinstance(content, str):
            script.append(b"M 100644 %s %s\n" % (content.encode(), name))
        else:
            script.append(b"M 100644 inline %s\ndata %d\n%s\n" % (name, len(content), content))
    return script


def _quoted(path: str) -> bytes:
    name = os.fsencode(path).replace(b"\\", b"\\\\").replace(b'"', b'\\"')
    return b'"%s"' % name.replace(b"\n", b"\\n")


def _start_fast_import(repo: Repo) -> GitProcess:
    command = (*DURABLE, "-c", "core.ignoreCase=false", "fast-import", "--quiet", "--done")
    return repo.start(*command, detach=True)


def _run_script(fast_import: GitProcess, script: list[bytes]) -> CommitId:
    done = fast_import.finish(b"".join([*script, _PRINT_COMMIT_AND_END]))
    return CommitId(done.checked("fast-import").text)
