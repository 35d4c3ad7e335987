"""What `git blame` would say of many files, worked out from one log of their patches.

That is exact only for a plain history, so any other file is left for `git blame` itself: one that a
merge or an ignored commit changed, that may have been renamed, or that git takes for binary.
"""

from collections.abc import Collection, Iterator, Sequence

from agentgit.git.history import (
    BUFFERED,
    PATCHES,
    BlamedFile,
    Change,
    CommitSummary,
    creates_file,
    hunks_of,
    ignored_revisions,
    log_entries,
    start_log,
)
from agentgit.git.repo import Repo
from agentgit.model.ids import CommitId, RepoPath

# Both names on a patch's first line, whatever the user's configuration says.
NAMED_PATCHES = (*PATCHES, "--src-prefix=a/", "--dst-prefix=b/")


def blame_by_replay(
    repo: Repo, tip: CommitId, paths: Sequence[RepoPath]
) -> dict[RepoPath, BlamedFile]:
    """The blame of those of `paths` whose history is plain. None may be a name that git quotes."""
    histories = _plain_histories(repo, tip, paths)
    may_rename = _deleting_commits(repo, {changes[0].commit for changes in histories.values()})
    line_commits = {
        path: _replay(changes)
        for path, changes in histories.items()
        if changes[0].commit not in may_rename
    }
    summaries = _summaries(repo, set().union(*line_commits.values()))
    return {
        path: BlamedFile(commits, {commit: summaries[commit] for commit in commits})
        for path, commits in line_commits.items()
    }


def patch_header(path: RepoPath) -> bytes:
    return f"a/{path} b/{path}".encode()


def patches_in(entry: bytes) -> Iterator[tuple[bytes, bytes]]:
    """Each file's patch in a log entry, with its `patch_header`."""
    for patch in entry.split(b"\ndiff --git ")[1:]:
        yield patch.partition(b"\n")[0], patch


def _plain_histories(
    repo: Repo, tip: CommitId, paths: Sequence[RepoPath]
) -> dict[RepoPath, list[Change]]:
    """Each file's changes, oldest first, from the commit that created it."""
    merges = repo.git("rev-list", "--first-parent", "--merges", tip, "--", env=BUFFERED)
    not_plain = {*merges.text.split(), *ignored_revisions(repo)}
    unfinished = {patch_header(path): path for path in paths}
    newest_first: dict[RepoPath, list[Change]] = {path: [] for path in paths}
    histories = {}
    process = start_log(repo, NAMED_PATCHES, tip, None, paths)
    for commit, entry in log_entries(process):
        for header, patch in patches_in(entry):
            if not (path := unfinished.get(header)):
                continue
            hunks = hunks_of(patch)
            newest_first[path].append(Change(commit, path, hunks))
            if commit in not_plain or hunks is None or _deletes_file(patch):
                del unfinished[header]
            elif creates_file(patch):
                del unfinished[header]
                histories[path] = newest_first[path][::-1]
        if not unfinished:
            process.stop()
            break
    return histories


def _deletes_file(patch: bytes) -> bool:
    """A file that becomes a link, or the reverse, is deleted and created in one commit."""
    return b"\ndeleted file mode " in patch[: patch.find(b"\n@@")]


def _deleting_commits(repo: Repo, commits: Collection[CommitId]) -> set[str]:
    """Those that delete some file, from which a file that they create may have been renamed."""
    only_deletions = ("-r", "--no-renames", "--diff-filter=D", "--no-patch")
    asked = "".join(f"{commit}\n" for commit in commits).encode()
    return set(repo.git("diff-tree", "--stdin", *only_deletions, stdin=asked).text.split())


def _replay(changes: list[Change]) -> list[CommitId]:
    line_commits: list[CommitId] = []
    for change in changes:
        # From the last hunk up, so that each one's place in the older version still holds.
        for start, removed, added in reversed(change.hunks or []):
            line_commits[start : start + removed] = [change.commit] * len(added)
    return line_commits


def _summaries(repo: Repo, commits: Collection[CommitId]) -> dict[CommitId, CommitSummary]:
    """As blame gives them: the mailmap's name, and the message's first line."""
    if not commits:
        return {}
    shape = ("--no-commit-header", "--encoding=UTF-8", "--format=%x00%H%n%aN%n%at%n%B")
    asked = "".join(f"{commit}\n" for commit in commits).encode()
    listing = repo.git("rev-list", "--no-walk", "--stdin", *shape, stdin=asked, env=BUFFERED)
    summaries = {}
    for entry in listing.out.decode(errors="replace").split("\0")[1:]:
        commit, author, time, message = entry.split("\n", 3)
        subject = message.lstrip("\n").partition("\n")[0] or f"({commit})"
        summaries[CommitId(commit)] = CommitSummary(author, int(time or 0), subject)
    return summaries
