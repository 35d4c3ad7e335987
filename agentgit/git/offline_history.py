"""Reads many commits' messages and patches. A partial clone downloads nothing for it."""

import os
import re
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from agentgit.git.command import GitProcess
from agentgit.git.commit_details import unquoted_path
from agentgit.git.history import BUFFERED, PLAIN_DIFF
from agentgit.git.repo import Repo
from agentgit.model.ids import BlobId, CommitId, RepoPath

MAX_PATCH_BYTES = 8 << 20
# The second variable is for a git too old to know the first.
OFFLINE = BUFFERED | {"GIT_NO_LAZY_FETCH": "1", "GIT_ALLOW_PROTOCOL": "none"}
# Between one diff and the next, glibc would hand git's heap back and fault it in again.
_KEPT_HEAP = {"MALLOC_TRIM_THRESHOLD_": str(32 << 20), "MALLOC_MMAP_THRESHOLD_": str(8 << 20)}
# Git takes a file above the threshold for binary, and does not diff it.
_BOUNDED = (
    *("-c", "core.bigFileThreshold=2m", "-c", "core.deltaBaseCacheLimit=64m"),
    *("-c", "core.packedGitWindowSize=4m", "-c", "core.packedGitLimit=128m"),
)
_PATCH_START = b"\ncommit "  # no line of a patch can start so
_LATEST_TIME = 253_402_300_799  # the last second of the year 9999


class CommitMessage(NamedTuple):
    commit: CommitId
    is_merge: bool
    time: int  # when it was committed
    author: str  # Name <email>
    text: str


class PatchHunk(NamedTuple):
    path: RepoPath
    removed: list[bytes]
    added: list[bytes]


def list_commits(repo: Repo, tips: Iterable[str], known: Iterable[str] = ()) -> list[CommitId]:
    """The commits that lead to `tips` and not to `known`, parents first."""
    names = [*tips, *(f"^{commit}" for commit in known)]
    options = ("--topo-order", "--reverse", "--stdin")
    listing = repo.git(*_BOUNDED, "rev-list", *options, stdin=_one_a_line(names), env=OFFLINE)
    return [CommitId(commit) for commit in listing.text.split()]


def commit_named(repo: Repo, digits: str) -> CommitId | None:
    """The commit whose id starts with `digits`, if it is here."""
    name = f"{digits}^{{commit}}"
    if repo.is_partial:  # the object reader would ask the remote
        found = repo.git("rev-parse", "-q", "--verify", name, env=OFFLINE, check=False).text
    else:
        found = repo.reader.ids([name])[0] or ""
    return CommitId(found) if found.startswith(digits) else None


def read_messages(repo: Repo, commits: Sequence[CommitId]) -> Iterator[CommitMessage]:
    """The messages of `commits`, in that order."""
    if not commits:
        return
    shape = ("--format=%H%n%P%n%ct%n%an <%ae>%n%B%x00", "--no-commit-header", "--encoding=UTF-8")
    process = repo.start(
        *_BOUNDED, "rev-list", "--no-walk=unsorted", "--stdin", *shape, env=OFFLINE
    )
    unfinished = b""
    for chunk in process.stream(_one_a_line(commits)):
        *entries, unfinished = (unfinished + chunk).split(b"\0\n")
        for entry in entries:
            commit, parents, time, author, text = entry.decode(errors="replace").split("\n", 4)
            seconds = min(int(time), _LATEST_TIME) if time.isdecimal() else 0
            yield CommitMessage(CommitId(commit), " " in parents, seconds, author, text)
    process.result().checked("rev-list")


def read_patches(
    repo: Repo, commits: Sequence[CommitId], paths: Sequence[RepoPath] = ()
) -> Iterator[tuple[CommitId, list[PatchHunk]]]:
    """What each commit changed, in `paths` if given. A merge is compared with its first parent.

    A commit is left out if its patch is too large, or if a partial clone lacks its files.
    """
    if not commits:
        return
    if not repo.is_partial:
        process = _start_diffs(repo, paths)
        yield from _patches(process, commits)
        process.result().checked("diff-tree")
        return
    for commit in commits:  # singly, since git stops at the first missing file
        process = _start_diffs(repo, paths)
        found = list(_patches(process, [commit]))
        if not process.result().code:
            yield from found


def _start_diffs(repo: Repo, paths: Sequence[RepoPath]) -> GitProcess:
    shape = ("--format=commit %H", "--always", "-p", "--no-prefix", *PLAIN_DIFF)
    command = ("diff-tree", "--stdin", "-r", "--diff-merges=first-parent", *shape)
    return repo.start(*_BOUNDED, *command, "--", *paths, env=OFFLINE | _KEPT_HEAP)


def _patches(
    process: GitProcess, commits: Sequence[CommitId]
) -> Iterator[tuple[CommitId, list[PatchHunk]]]:
    buffer = bytearray(b"\n")
    is_cut = False
    for chunk in process.stream(_one_a_line(commits)):
        searched = max(1, len(buffer) - len(_PATCH_START))
        buffer += chunk
        while (end := buffer.find(_PATCH_START, searched)) > 0:
            if not is_cut:
                yield _parse_patch(bytes(buffer[:end]))
            del buffer[:end]
            searched = 1
            is_cut = False
        if len(buffer) > MAX_PATCH_BYTES:
            del buffer[: -len(_PATCH_START) - 1]
            is_cut = True
    if len(buffer) > len(_PATCH_START) and not is_cut:
        yield _parse_patch(bytes(buffer))


def _parse_patch(entry: bytes) -> tuple[CommitId, list[PatchHunk]]:
    heading, *files = entry.split(b"\ndiff --git ")
    hunks = []
    for file in files:
        header, *bodies = file.split(b"\n@@ ")
        if not bodies:
            continue
        old_name, new_name = (line[4:] for line in header.split(b"\n")[-2:])
        name = old_name if new_name == b"/dev/null" else new_name
        path = unquoted_path(name.removesuffix(b"\t"))  # a tab follows a name that has a space
        for body in bodies:
            lines = body.split(b"\n")
            removed = [line[1:] for line in lines[1:] if line[:1] == b"-"]
            added = [line[1:] for line in lines[1:] if line[:1] == b"+"]
            hunks.append(PatchHunk(path, removed, added))
    return CommitId(heading.split()[1].decode()), hunks


def files_changed(repo: Repo, commit: CommitId) -> dict[RepoPath, BlobId]:
    """The files that a commit changed, with their new blobs; a deleted one's is empty.

    It needs no file's content. It finds nothing in a clone that lacks the trees too.
    """
    options = ("-r", "-z", "--raw", "--no-renames", "--no-commit-id", "--diff-merges=first-parent")
    listing = repo.git("diff-tree", *options, commit, "--", env=OFFLINE, check=False).out
    fields = os.fsdecode(listing).split("\0")[:-1]
    changed = {}
    for header, path in zip(fields[::2], fields[1::2], strict=True):
        _, mode, _, blob, _ = header.split(" ")
        changed[RepoPath(path)] = BlobId(blob if mode.startswith("100") else "")
    return changed


def earlier_changes(
    repo: Repo, commit: CommitId, paths: Sequence[RepoPath], since: int, most: int
) -> list[CommitId]:
    """The last few commits before `commit` that changed one of `paths`, newest first."""
    options = (f"-{most}", "--no-merges", f"--max-age={max(since, 0)}", f"{commit}^")
    listing = repo.git("rev-list", *options, "--", *paths, env=OFFLINE, check=False)
    return [CommitId(found) for found in listing.text.split()]


def files_in(repo: Repo, commit: CommitId) -> dict[RepoPath, BlobId]:
    """Each regular file of a commit, with its blob; none, if this clone lacks its trees."""
    done = repo.git("ls-tree", "-r", "-z", "--full-tree", commit, env=OFFLINE, check=False)
    rows = re.findall(r"(?:^|\0)100\d+ blob (\w+)\t([^\0]+)", os.fsdecode(done.out))
    return {RepoPath(path): BlobId(blob) for blob, path in rows}


def blob_content(repo: Repo, blob: BlobId, limit: int) -> bytes | None:
    """A blob's bytes; None if it is over `limit`, or a partial clone lacks it."""
    if repo.is_partial and repo.git("cat-file", "-e", blob, env=OFFLINE, check=False).code:
        return None
    return repo.reader.contents([blob], "blob", limit)[0]


def adding_commits(
    repo: Repo, tips: Sequence[CommitId], paths: Sequence[RepoPath]
) -> dict[RepoPath, CommitId]:
    """The commit that added each of `paths`, as far as this clone's trees tell."""
    shape = ("--format=%x01%H", "--name-only", "-z", "--no-renames", "--no-show-signature")
    walk = ("--diff-filter=A", "--no-follow", "--root", "--no-relative", *tips, "--", *paths)
    added: dict[RepoPath, CommitId] = {}
    commit = CommitId("")
    for field in repo.start("log", *shape, *walk, env=OFFLINE).rows(b"\0"):
        if field.startswith(b"\x01"):
            commit = CommitId(field[1:].decode())
        else:
            added.setdefault(RepoPath(os.fsdecode(field.removeprefix(b"\n"))), commit)
        if len(added) == len(paths):
            break
    return added


def _one_a_line(names: Iterable[str]) -> bytes:
    return "".join(f"{name}\n" for name in names).encode()
