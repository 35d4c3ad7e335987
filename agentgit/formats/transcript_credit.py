"""Finds the commits that took in the lines which a transcript's session wrote."""

from collections.abc import Callable, Iterator
from datetime import datetime
from typing import NamedTuple

from agentgit.anchors.line_hashes import DISTINCTIVE_LENGTH, split_lines, without_spacing
from agentgit.anchors.line_ranges import as_ranges
from agentgit.authorship.working_files import MAX_FILE_BYTES
from agentgit.formats.claude_transcript import Edit, Transcript
from agentgit.git.commit_details import Commit, read_commits
from agentgit.git.line_diff import changed_ranges
from agentgit.git.objects import read_blob
from agentgit.git.repo import Repo
from agentgit.model.ids import CommitId, RepoPath

_LONGEST_WAIT_S = 30 * 24 * 3600  # from an edit to its commit

Spans = dict[RepoPath, list[range]]


class _Written(NamedTuple):
    """What one edit did to a file, as lines without their spacing."""

    time: int
    added: set[bytes]
    gone: set[bytes]


def committed_lines(
    repo: Repo,
    transcript: Transcript,
    path_of: Callable[[str], RepoPath],
    history: dict[RepoPath, list[CommitId]],
) -> list[tuple[Commit, Spans]]:
    """Returns the session's lines in each commit. `history` holds each file's commits."""
    edits: dict[RepoPath, list[_Written]] = {}
    for step in transcript.steps:
        if isinstance(step, Edit) and (path := path_of(step.file)) in history:
            edits.setdefault(path, []).append(_written_by(step))
    known = read_commits(repo, [commit for path in edits for commit in history[path]])
    found: dict[CommitId, Spans] = {}
    for path, written in edits.items():
        first, last = written[0].time, written[-1].time + _LONGEST_WAIT_S
        commits = [known[name] for name in history[path] if first <= known[name].time <= last]
        commits.sort(key=lambda commit: (commit.time, commit.id))
        for commit, spans in _follow(repo, path, written, commits):
            found.setdefault(commit.id, {})[path] = spans
    return [(known[name], spans) for name, spans in found.items()]


def _follow(
    repo: Repo, path: RepoPath, edits: list[_Written], commits: list[Commit]
) -> Iterator[tuple[Commit, list[range]]]:
    """Yields the commits that added the session's lines. Each line goes to the first only."""
    waiting: set[bytes] = set()
    later = edits[::-1]
    for commit in commits:
        while later and later[-1].time <= commit.time:
            edit = later.pop()
            waiting = (waiting - edit.gone) | edit.added
        if not _distinctive(waiting):
            continue
        lines = _lines_at(repo, commit.id, path)
        parent = _lines_at(repo, commit.parents[0], path) if commit.parents else []
        added = [number for _, span in changed_ranges(parent, lines) for number in span]
        new = _distinctive({lines[number] for number in added})
        shared = new & waiting
        # Someone else's commit may share a common line or two with the session.
        if not shared or len(shared) * 2 < min(len(new), len(_distinctive(waiting))):
            continue
        runs = as_ranges(number for number in added if lines[number] in waiting)
        yield commit, [run for run in runs if not shared.isdisjoint(lines[run.start : run.stop])]
        waiting -= shared


def _written_by(edit: Edit) -> _Written:
    old, new = _bare_lines(edit.old), _bare_lines(edit.new)
    added = {new[number] for _, span in changed_ranges(old, new) for number in span}
    time = int(datetime.fromisoformat(edit.time).timestamp())
    return _Written(time, added, set(old).difference(new))


def _lines_at(repo: Repo, commit: CommitId, path: RepoPath) -> list[bytes]:
    return _bare_lines(read_blob(repo, f"{commit}:{path}", MAX_FILE_BYTES) or b"")


def _bare_lines(data: bytes) -> list[bytes]:
    return [without_spacing(line) for line in split_lines(data) or []]


def _distinctive(lines: set[bytes]) -> set[bytes]:
    return {line for line in lines if len(line) >= DISTINCTIVE_LENGTH}
