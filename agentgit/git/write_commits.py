"""Writing commits and moving refs, durably, with no use of the worktree or the staging area."""

from __future__ import annotations

import os
import time

from agentgit.system.process import GitError, Process

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Mapping

    from agentgit.git.repo import Repo

    Files = Mapping[str, bytes | str | None]

# Git does not fsync loose objects or refs unless asked.
DURABLE = ("-c", "core.fsync=objects,reference")
_LOCK_PATIENCE_S = 1.0


def write_commit(
    repo: Repo,
    parent: str | None,
    files: Files,
    message: str,
    identity: str,
    fresh_tree: bool = False,
) -> str:
    """Commit `files` (content, a blob id, or None to delete) on `parent`, and move no ref."""
    script = _commit_script(parent, files, message, identity, fresh_tree)
    return _import(_start_importer(repo), script)


def commit_to_ref(
    repo: Repo, ref: str, tip: str | None, files: Files, message: str, identity: str
) -> str | None:
    """`write_commit` on `tip`, then `move_ref`. None means that the ref was no longer there."""
    importer, mover = _start_importer(repo), _start_mover(repo)  # it starts up meanwhile
    try:
        commit = _import(importer, _commit_script(tip, files, message, identity))
        return commit if _move(repo, mover, {ref: (commit, tip)}) else None
    finally:
        mover.stop()


def _commit_script(
    parent: str | None, files: Files, message: str, identity: str, fresh_tree: bool = False
) -> list[bytes]:
    text = message.encode() + b"\n"
    script = [
        b"commit refs/agent-scratch\nmark :1\n",
        b"committer %s %d +0000\n" % (os.fsencode(identity), time.time()),
        b"data %d\n%s" % (len(text), text),
    ]
    if parent:
        script.append(b"from %s\n" % parent.encode())
    if fresh_tree:
        script.append(b"deleteall\n")
    return script + _changes(files)


def replay_commits(repo: Repo, parent: str | None, commits: Iterable[tuple[bytes, Files]]) -> str:
    """Write raw `commits` again on `parent`, each with some files changed. Returns the last.

    Names, dates and messages stay. Signatures cannot.
    """
    script = []
    for raw, files in commits:
        header, _, message = raw.partition(b"\n\n")
        rows = header.split(b"\n")
        script.append(b"commit refs/agent-scratch\nmark :1\n")
        script += [row + b"\n" for row in rows if row.startswith((b"author ", b"committer "))]
        script.append(b"data %d\n%s\n" % (len(message), message))
        if parent:
            script.append(b"from %s\n" % parent.encode())
        script += [b'M 040000 %s ""\n' % rows[0].removeprefix(b"tree "), *_changes(files)]
        parent = None  # the next follows by itself
    return _import(_start_importer(repo), script)


def _changes(files: Files) -> list[bytes]:
    script = []
    for path, content in files.items():
        name = _quoted(path)
        if content is None:
            script.append(b"D %s\n" % name)
        elif isinstance(content, str):
            script.append(b"M 100644 %s %s\n" % (content.encode(), name))
        else:
            script.append(b"M 100644 inline %s\ndata %d\n%s\n" % (name, len(content), content))
    return script


def _start_importer(repo: Repo) -> Process:
    command = (*DURABLE, "-c", "core.ignoreCase=false", "fast-import", "--quiet", "--done")
    return repo.start(*command, detach=True)


def _import(importer: Process, script: list[bytes]) -> str:
    # Resetting the branch to nothing makes fast-import leave every ref alone.
    ending = b"\nget-mark :1\nreset refs/agent-scratch\n\ndone\n"
    return importer.finish(b"".join([*script, ending])).checked("fast-import").text


def _quoted(path: str) -> bytes:
    name = os.fsencode(path).replace(b"\\", b"\\\\").replace(b'"', b'\\"')
    return b'"%s"' % name.replace(b"\n", b"\\n")


def sign_commit(
    repo: Repo, commit: str, parent: str | None, message: str, time_limit: float | None
) -> str:
    """The same commit, signed if the user's own are. With a time limit, nothing may prompt."""
    if not repo.flag("commit.gpgsign"):
        return commit
    command = ("commit-tree", "-S", *(("-p", parent) if parent else ()), "-m", message)
    unattended = time_limit is not None
    signer = repo.start(*DURABLE, *command, f"{commit}^{{tree}}", detach=unattended)
    done = signer.finish(timeout=time_limit)
    if done.code:
        raise GitError(f"commit.gpgSign is set, but git could not sign: {done.complaint}")
    return done.text


def move_ref(repo: Repo, ref: str, new: str, old: str | None) -> bool:
    """Compare and swap. False means that the ref was no longer at `old`.

    Call it only under the lock that guards `ref`.
    """
    return move_refs(repo, {ref: (new, old)})


def move_refs(repo: Repo, moves: Mapping[str, tuple[str, str | None]]) -> bool:
    """As `move_ref`, for several refs, each with its new and its old commit."""
    return _move(repo, _start_mover(repo), moves)


def _move(repo: Repo, mover: Process, moves: Mapping[str, tuple[str, str | None]]) -> bool:
    for ref in moves:
        clear_dead_lock(repo, ref)
    rows = (f"update {ref} {new} {old or '0' * len(new)}\n" for ref, (new, old) in moves.items())
    done = mover.finish(os.fsencode("".join(rows)))
    if done.code and all(repo.resolve(ref) == old for ref, (_, old) in moves.items()):
        raise GitError(
            f"could not move {', '.join(moves)}: {done.complaint}; "
            "mend that or run `git agent doctor`, and try again"
        )
    return not done.code


def drop_refs(repo: Repo, refs: Mapping[str, str]) -> None:
    """Delete each ref that is still where it was seen."""
    for ref, old in refs.items():
        clear_dead_lock(repo, ref)
        _start_mover(repo).finish(os.fsencode(f"delete {ref} {old}\n"))


def _start_mover(repo: Repo) -> Process:
    patient = ("-c", "core.filesRefLockTimeout=2000", "-c", "reftable.lockTimeout=2000")
    return repo.start(*DURABLE, *patient, "update-ref", "--stdin", detach=True)


def clear_dead_lock(repo: Repo, ref: str) -> None:
    """Remove the `.lock` that a killed git left on one of our refs. Git never does."""
    path = os.path.join(repo.common_dir, ref + ".lock")
    give_up = time.monotonic() + _LOCK_PATIENCE_S
    try:
        # A young one may be pack-refs at work.
        while time.time() - os.stat(path).st_mtime < _LOCK_PATIENCE_S:
            if time.monotonic() > give_up:
                break
            time.sleep(0.02)
        os.unlink(path)
    except (FileNotFoundError, NotADirectoryError):
        pass
