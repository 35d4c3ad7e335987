"""A file's past: its changes along the first-parent line, and git's own blame."""

import os
import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from typing import NamedTuple

from agentgit.git.command import GitError, GitProcess
from agentgit.git.objects import look_up
from agentgit.git.repo import Repo
from agentgit.model.ids import CommitId, RepoPath, SessionId

# Each of these overrides something that a user's configuration may change.
PLAIN_DIFF = (
    *("-U0", "--inter-hunk-context=0", "--diff-algorithm=myers", "--indent-heuristic"),
    *("--no-color", "--no-ext-diff", "--no-textconv", "--no-renames", "--no-relative"),
)
PATCHES = ("-p", *PLAIN_DIFF)
BUFFERED = {"GIT_FLUSH": "0"}  # or git writes to a pipe after every commit
# Between one diff and the next, glibc would hand git's heap back and fault it in again, which is
# up to 40% of the time.
_MANY_DIFFS = BUFFERED | {
    "MALLOC_TRIM_THRESHOLD_": str(256 << 20),
    "MALLOC_MMAP_THRESHOLD_": str(32 << 20),
}
# Asking a partial clone about a commit that it lacks would otherwise go to the network.
_OFFLINE = {"GIT_NO_LAZY_FETCH": "1"}

# Compiled when first used: a repeated blame needs none of them.
_HUNK_HEADER = rb"\n@@ -(\d+)(?:,(\d+))? \+[^\n]*"
_BLAMED_RUN = rb"\n([0-9a-f]{40,64}) \d+ \d+ (\d+)\n"
_BLAMED_COMMIT = (
    rb"\n([0-9a-f]{40,64}) [\d ]+\nauthor (.*)\nauthor-mail .*\nauthor-time (-?\d+)\n"
    rb"author-tz .*\n(?:committer.*\n)*summary (.*)"
)

# Where it starts in the older version (from 0), how many lines it removes, and those that it adds.
# It is a plain tuple so that a history of many thousands can be cached as it is.
Hunk = tuple[int, int, list[bytes]]


class Change(NamedTuple):
    """What one commit did to one file."""

    commit: CommitId
    path: RepoPath
    hunks: list[Hunk] | None  # None where git would not diff the file as text


class FileChange(NamedTuple):
    """A changed file's path on each side; None where it does not exist."""

    old: RepoPath | None
    new: RepoPath | None


class CommitSummary(NamedTuple):
    author: str
    time: int
    subject: str


class BlamedFile(NamedTuple):
    line_commits: list[CommitId]
    commits: dict[CommitId, CommitSummary]


def file_changes(
    repo: Repo, tip: CommitId, path: RepoPath, cutoff: CommitId | None = None
) -> list[Change]:
    """The changes to one file, oldest first, followed through renames.

    They go back to the commit that created it, since an earlier file of that name is another. If
    it is older than `cutoff`, the first is that commit, with no hunks.
    """
    if tip == cutoff:
        return [Change(tip, path, None)]
    newest_first: list[Change] = []
    start: str = tip
    while True:
        process = start_log(repo, PATCHES, start, cutoff, [path])
        created_in = None
        for commit, entry in log_entries(process):
            patch = entry[entry.rfind(b"\ndiff --git ") + 1 :]
            newest_first.append(Change(commit, path, hunks_of(patch)))
            if creates_file(patch):
                created_in = commit
                break
        if created_in is None:
            if cutoff:
                newest_first.append(Change(cutoff, path, None))
            return newest_first[::-1]
        process.stop()
        old_path = renames_in(repo, created_in).get(path)
        if old_path is None:
            return newest_first[::-1]
        start = f"{created_in}^"
        patch = repo.git("diff", *PLAIN_DIFF, f"{start}:{old_path}", f"{created_in}:{path}").out
        newest_first[-1] = Change(created_in, path, hunks_of(patch))
        path = old_path


def start_log(
    repo: Repo, shape: Sequence[str], tip: str, cutoff: CommitId | None, paths: Sequence[RepoPath]
) -> GitProcess:
    """The log of some files along first parents, for `log_entries`."""
    walk = ("--first-parent", "--diff-merges=first-parent", "--root", "--no-follow")
    header = ("--format=commit %H", "--no-show-signature")
    limit = [f"^{cutoff}"] if cutoff else []
    return repo.start("log", *walk, *header, *shape, tip, *limit, "--", *paths, env=_MANY_DIFFS)


def log_entries(process: GitProcess) -> Iterator[tuple[CommitId, bytes]]:
    for entry in _split_log(process):
        yield CommitId(entry[: entry.index(b"\n")].decode()), entry


def creates_file(patch: bytes) -> bool:
    return b"\nnew file mode " in patch[: patch.find(b"\n@@")]


def _split_log(process: GitProcess) -> Iterator[bytes]:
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


def hunks_of(patch: bytes) -> list[Hunk] | None:
    header, *parts = re.split(_HUNK_HEADER, patch)
    if b"\nBinary files " in header:
        return None
    hunks = []
    for number, count, body in zip(parts[::3], parts[1::3], parts[2::3], strict=True):
        removed = 1 if count is None else int(count)
        # A hunk that removes nothing is numbered by the line before it.
        start = int(number) - 1 if removed else int(number)
        added = body.split(b"\n+")[1:]
        if added:
            added[-1] = added[-1].partition(b"\n")[0]
        hunks.append((start, removed, added))
    return hunks


def changed_files(repo: Repo, old: str, new: str) -> list[FileChange]:
    """The files that differ between two commits or trees, with renames paired."""
    # `git diff` would read the whole staging area, even between two commits.
    return _changed_files(repo, "diff-tree", "-r", old, new)


def uncommitted_changes(repo: Repo, commit: CommitId | None, only_staged: bool) -> list[FileChange]:
    """The files in which the worktree, or the staging area, differs from a commit."""
    base = commit or empty_tree(repo)
    if only_staged:
        return _changed_files(repo, "diff", "--cached", base)
    return _changed_files(repo, "diff", base)


def _changed_files(repo: Repo, command: str, *arguments: str) -> list[FileChange]:
    options = ("--name-status", "-z", "-M", "--no-relative", "--ignore-submodules")
    listing = repo.git(command, *options, *arguments, "--").out
    words = iter(os.fsdecode(listing).split("\0")[:-1])
    changes = []
    for status in words:
        path = RepoPath(next(words))
        if status[0] in "RC":
            changes.append(FileChange(path, RepoPath(next(words))))
        elif status == "A":
            changes.append(FileChange(None, path))
        elif status == "D":
            changes.append(FileChange(path, None))
        else:
            changes.append(FileChange(path, path))
    return changes


def renames_in(repo: Repo, commit: CommitId) -> dict[RepoPath, RepoPath]:
    """The old name of each file that a commit renamed."""
    try:
        changes = changed_files(repo, f"{commit}^", commit)
    except GitError:  # a root commit, or the edge of a shallow clone, has no parent
        return {}
    return {new: old for old, new in changes if old and new and old != new}


def empty_tree(repo: Repo) -> str:
    return repo.git("hash-object", "-t", "tree", "--stdin").text


def has_file(repo: Repo, commit: CommitId, path: RepoPath) -> bool:
    """Whether a commit has a file, and not a folder, at `path`."""
    if "\n" in path:  # cat-file cannot be asked about such a name
        return bool(repo.git("ls-tree", commit, "--", path).out)
    found, folder = look_up(repo, [f"{commit}:{path}", f"{commit}:{path}/"])
    return bool(found and not folder)


def last_change(repo: Repo, tip: CommitId, path: RepoPath) -> CommitId | None:
    """The last commit along first parents to add, change or remove `path`, if any."""
    found = repo.git("rev-list", "-1", "--first-parent", tip, "--", path).text
    return CommitId(found) if found else None


def first_parent_commits(repo: Repo, tip: CommitId, count: int) -> list[CommitId]:
    """Up to `count` commits along first parents, starting with `tip`."""
    listing = repo.git("rev-list", "--first-parent", f"-{count}", tip, "--", env=BUFFERED)
    return _commit_ids(listing.text)


def first_parent_difference(repo: Repo, one: CommitId, other: CommitId) -> list[CommitId] | None:
    """The commits on the first-parent line of only one of two tips; None if either is missing."""
    walk = ("rev-list", "--first-parent", "--exclude-first-parent-only")
    one_only = repo.start(*walk, one, f"^{other}", "--", env=BUFFERED | _OFFLINE)
    other_only = repo.start(*walk, other, f"^{one}", "--", env=BUFFERED | _OFFLINE)
    results = [one_only.finish(), other_only.finish()]
    if any(result.code for result in results):
        return None
    return [commit for result in results for commit in _commit_ids(result.text)]


def merged_by(repo: Repo, commits: Collection[CommitId]) -> dict[CommitId, list[CommitId]]:
    """For each of `commits` that is a merge, the commits that it brought in."""
    merges = repo.git("rev-list", "--no-walk", "--merges", "--stdin", stdin=_one_a_line(commits))
    return {
        merge: _commit_ids(repo.git("rev-list", f"{merge}^..{merge}").text)
        for merge in _commit_ids(merges.text)
    }


def session_trailers(repo: Repo, commits: Collection[CommitId]) -> dict[CommitId, SessionId]:
    """Each commit's `Agent-Session:`. Several mean a squash, of which no line can be told."""
    if not commits:
        return {}
    shape = "--format=%H %(trailers:key=Agent-Session,valueonly,unfold,separator=%x20)"
    walk = ("rev-list", "--no-walk", "--stdin", shape)
    sessions = {}
    for row in repo.git(*walk, stdin=_one_a_line(commits), env=BUFFERED).text.split("\n"):
        words = row.split()
        if len(words) == 2 and words[0] != "commit":
            sessions[CommitId(words[0])] = SessionId(words[1])
    return sessions


class GitBlame:
    """`git blame` of a committed file, started at once."""

    def __init__(self, repo: Repo, commit: CommitId, path: RepoPath) -> None:
        # Git dies on a configured ignore file that this repository lacks.
        ignoring = [f"--ignore-revs-file={file}" for file in _ignore_files(repo)]
        # Not --incremental: git would fill the pipe early, and stall while the caller works.
        options = ("--porcelain", "--no-textconv", "--encoding=UTF-8", "--no-ignore-revs-file")
        self._process = repo.start(
            "blame", *options, *ignoring, commit, "--", path, env=_MANY_DIFFS
        )

    def stop(self) -> None:
        self._process.stop()

    def finish(self) -> BlamedFile:
        commits = {}
        line_commits: list[CommitId] = []
        for part in self._whole_entries():
            for commit, author, time, subject in re.findall(_BLAMED_COMMIT, part):
                commits[CommitId(commit.decode())] = CommitSummary(
                    author.decode(errors="replace"), int(time), subject.decode(errors="replace")
                )
            for commit, count in re.findall(_BLAMED_RUN, part):
                line_commits += [CommitId(commit.decode())] * int(count)
        self._process.result().checked("blame")
        return BlamedFile(line_commits, commits)

    def _whole_entries(self) -> Iterator[bytes]:
        """The output in parts, cut where a line's text starts: all of it is thrice the file."""
        rest = b"\n"
        for chunk in self._process.stream():
            part, text_mark, rest = (rest + chunk).rpartition(b"\n\t")
            yield part + text_mark
            if text_mark:
                _, newline, rest = rest.partition(b"\n")
                rest = newline + rest or text_mark


def ignored_revisions(repo: Repo) -> set[CommitId]:
    """The commits that `blame.ignoreRevsFile` says changed only layout."""
    commits = set()
    for path in _ignore_files(repo):
        with open(path, encoding="utf-8", errors="replace") as file:
            for line in file:
                if commit := line.partition("#")[0].strip().lower():
                    commits.add(CommitId(commit))
    return commits


def _ignore_files(repo: Repo) -> list[str]:
    files: list[str] = []
    for name in repo.config.get("blame.ignorerevsfile", []):
        if name:
            path = os.path.expanduser(name.removeprefix(":(optional)"))
            files.append(os.path.join(repo.root or repo.cwd, path))
        else:  # as in git, an empty value drops those before it
            files.clear()
    return [file for file in files if os.path.isfile(file)]


def _commit_ids(listing: str) -> list[CommitId]:
    return [CommitId(word) for word in listing.split()]


def _one_a_line(commits: Iterable[CommitId]) -> bytes:
    return "".join(f"{commit}\n" for commit in commits).encode()
