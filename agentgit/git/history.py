"""A file's past: its changes along the first-parent line, and git's own blame."""

from __future__ import annotations

import os
import re
from collections.abc import Collection, Iterable, Iterator
from typing import NamedTuple

from agentgit.git.repo import Repo
from agentgit.system.process import GitError, Process

# Each of these overrides something that a user's configuration may change.
PLAIN_DIFF = (
    *("-U0", "--inter-hunk-context=0", "--diff-algorithm=myers", "--indent-heuristic"),
    *("--no-color", "--no-ext-diff", "--no-textconv", "--no-renames", "--no-relative"),
)
BUFFERED = {"GIT_FLUSH": "0"}  # or git writes to a pipe after every commit
# Between one diff and the next, glibc would hand git's heap back and fault it in again, which is
# up to 40% of the time.
_MANY_DIFFS = BUFFERED | {
    "MALLOC_TRIM_THRESHOLD_": str(256 << 20),
    "MALLOC_MMAP_THRESHOLD_": str(32 << 20),
}
# Compiled when first used: a repeated blame needs none of them.
_HUNK = rb"\n@@ -(\d+)(?:,(\d+))? \+[^\n]*"
_BLAMED = rb"\n([0-9a-f]{40,64}) \d+ \d+ (\d+)\n"  # the head of a run of lines
_ABOUT = (
    rb"\n([0-9a-f]{40,64}) [\d ]+\nauthor (.*)\nauthor-mail .*\nauthor-time (-?\d+)\n"
    rb"author-tz .*\n(?:committer.*\n)*summary (.*)"
)


# Where it starts in the older version (from 0), how many lines it removes, and those that it adds.
Hunk = tuple[int, int, list[bytes]]


class Change(NamedTuple):
    commit: str
    path: str
    hunks: list[Hunk] | None  # None where git would not diff the file as text


def file_changes(repo: Repo, commit: str, path: str, horizon: str | None = None) -> list[Change]:
    """The changes to one file, oldest first, followed through renames.

    They go back to the commit that created it, since an earlier file of that name is another. If
    it is older than `horizon`, the first is that commit, with no hunks.
    """
    walk = ("--first-parent", "--diff-merges=first-parent", "--root", "--no-follow")
    shape = ("--format=commit %H", "--no-show-signature", "-p", *PLAIN_DIFF)
    limit = [f"^{horizon}"] if horizon else []
    changes: list[Change] = []
    if commit == horizon:
        return [Change(commit, path, None)]
    while True:
        process = repo.start("log", *walk, *shape, commit, *limit, "--", path, env=_MANY_DIFFS)
        for entry in _entries(process):
            commit = entry[: entry.index(b"\n")].decode()
            patch = entry[entry.rfind(b"\ndiff --git ") + 1 :]
            changes.append(Change(commit, path, _hunks(patch)))
            if b"\nnew file mode " in patch[: patch.find(b"\n@@")]:
                break
        else:
            return [*([Change(horizon, path, None)] if horizon else []), *reversed(changes)]
        process.stop()
        if (older := renamed_from(repo, path, f"{commit}^", commit)) is None:
            return changes[::-1]
        patch = repo.git("diff", *PLAIN_DIFF, f"{commit}^:{older}", f"{commit}:{path}").out
        changes[-1] = Change(commit, path, _hunks(patch))
        commit, path = f"{commit}^", older


def _entries(process: Process) -> Iterator[bytes]:
    """Each commit's part of the log. No line of a patch can start with `commit`."""
    mark = b"\ncommit "
    buffer = bytearray(b"\n")
    for chunk in process.stream():
        searched = max(1, len(buffer) - len(mark))
        buffer += chunk
        while (end := buffer.find(mark, searched)) > 0:
            yield bytes(buffer[len(mark) : end + 1])
            del buffer[:end]
            searched = 1
    if (done := process.result()).code:
        raise GitError(f"git log failed: {done.complaint}; run `git fsck`")
    if len(buffer) > len(mark):
        yield bytes(buffer[len(mark) :])


def _hunks(patch: bytes) -> list[Hunk] | None:
    header, *parts = re.split(_HUNK, patch)
    if b"\nBinary files " in header:
        return None
    hunks = []
    for start, count, body in zip(parts[::3], parts[1::3], parts[2::3], strict=True):
        removed = 1 if count is None else int(count)
        added = body.split(b"\n+")[1:]
        if added:
            added[-1] = added[-1].partition(b"\n")[0]
        hunks.append((int(start) - bool(removed), removed, added))
    return hunks


class FileChange(NamedTuple):
    """One side's path is None for a file that was added or deleted."""

    old: str | None
    new: str | None


def changed_files(repo: Repo, *compared: str) -> list[FileChange]:
    """The files that `git diff COMPARED` would show, with renames paired."""
    options = ("--name-status", "-z", "-M", "--no-relative", "--ignore-submodules")
    # Between two commits, `git diff` would still read the whole staging area.
    between_commits = len(compared) == 2 and not compared[0].startswith("-")
    command = ("diff-tree", "-r") if between_commits else ("diff",)
    rows = iter(os.fsdecode(repo.git(*command, *options, *compared, "--").out).split("\0")[:-1])
    changes = []
    for status in rows:
        old = next(rows)
        new = next(rows) if status[0] in "RC" else old
        changes.append(FileChange(None if status == "A" else old, None if status == "D" else new))
    return changes


def renamed_from(repo: Repo, path: str, *compared: str) -> str | None:
    try:
        return next((c.old for c in changed_files(repo, *compared) if c.new == path), None)
    except GitError:  # a root commit, or the edge of a shallow clone, has no parent
        return None


def empty_tree(repo: Repo) -> str:
    return repo.git("hash-object", "-t", "tree", "--stdin").text


class GitBlame:
    """`git blame` of a committed file, started at once."""

    def __init__(self, repo: Repo, commit: str, path: str) -> None:
        # Git dies on a configured ignore file that this repository lacks.
        ignoring = [f"--ignore-revs-file={file}" for file in _ignore_files(repo)]
        # Not --incremental: git would fill the pipe early, and stall while the caller works.
        options = ("--porcelain", "--no-textconv", "--encoding=UTF-8", "--no-ignore-revs-file")
        self._process = repo.start(
            "blame", *options, *ignoring, commit, "--", path, env=_MANY_DIFFS
        )

    def stop(self) -> None:
        self._process.stop()

    def finish(self) -> tuple[list[str], dict[str, tuple[str, int, str]]]:
        """Each line's commit, and each commit's author, time and subject."""
        done = self._process.finish()
        if done.code:
            raise GitError(f"git blame failed: {done.complaint}; mend that and try again")
        out = b"\n" + done.out
        about = {
            commit.decode(): (
                name.decode(errors="replace"),
                int(time),
                title.decode(errors="replace"),
            )
            for commit, name, time, title in re.findall(_ABOUT, out)
        }
        blamed: list[str] = []
        for commit, count in re.findall(_BLAMED, out):
            blamed += [commit.decode()] * int(count)
        return blamed, about


def session_trailers(repo: Repo, commits: Iterable[str]) -> dict[str, str]:
    """Each commit's `Agent-Session:`. Several mean a squash, of which no line can be told."""
    if not (asked := "".join(f"{commit}\n" for commit in set(commits)).encode()):
        return {}
    shape = "--format=%H %(trailers:key=Agent-Session,valueonly,unfold,separator=%x20)"
    listing = repo.git("rev-list", "--no-walk", "--stdin", shape, stdin=asked, env=BUFFERED).text
    rows = map(str.split, listing.split("\n"))
    return {row[0]: row[1] for row in rows if len(row) == 2 and row[0] != "commit"}


def merged_by(repo: Repo, commits: Collection[str]) -> dict[str, list[str]]:
    """The commits that each of these brought in, if it is a merge."""
    asked = "".join(f"{commit}\n" for commit in commits).encode()
    merges = repo.git("rev-list", "--no-walk", "--merges", "--stdin", stdin=asked).text.split()
    return {merge: repo.git("rev-list", f"{merge}^..{merge}").text.split() for merge in merges}


def ignored_revisions(repo: Repo) -> set[str]:
    """The commits that `blame.ignoreRevsFile` says changed only layout."""
    commits: set[str] = set()
    for path in _ignore_files(repo):
        with open(path, encoding="utf-8", errors="replace") as file:
            commits.update(line.partition("#")[0].strip().lower() for line in file)
    return commits - {""}


def _ignore_files(repo: Repo) -> list[str]:
    files: list[str] = []
    for name in repo.config.get("blame.ignorerevsfile", []):
        path = os.path.expanduser(name.removeprefix(":(optional)"))
        files = [*files, os.path.join(repo.root or repo.cwd, path)] if name else []
    return [file for file in files if os.path.isfile(file)]
