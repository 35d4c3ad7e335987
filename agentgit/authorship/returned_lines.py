"""Recognises lines that only come back from a file's history, by whatever means."""

from collections.abc import Sequence

from agentgit.anchors.line_hashes import DISTINCTIVE_LENGTH, without_spacing
from agentgit.git.past_changes import past_changes
from agentgit.git.repo import Repo
from agentgit.model.ids import CommitId, RepoPath

COMMITS_SEARCHED = 300
# Amid new code, a shorter stretch may be an idiom that the writer came to by itself.
_FEWEST_LINES = 3
_LEAST_LENGTH = 60  # without spaces
_MAX_PLACES = 20  # that are tried for a line which was removed many times

_Lines = tuple[bytes, ...]  # without their spaces, and without the blank ones


class RemovedLines:
    """The lines that the latest commits up to `tip` took out of some files."""

    def __init__(self, repo: Repo, tip: CommitId, paths: Sequence[RepoPath]) -> None:
        self._replacements: dict[_Lines, set[_Lines]] = {}  # what took each hunk's place
        self._places: dict[bytes, list[tuple[_Lines, int]]] = {}  # each line's hunks, and its index
        if repo.is_partial:  # git would fetch every old version
            return
        for change in past_changes(repo, tip, paths, COMMITS_SEARCHED):
            removed = _bare(change.removed)
            self._replacements.setdefault(removed, set()).add(_bare(change.added))
            for index, line in enumerate(removed):
                self._places.setdefault(line, []).append((removed, index))

    def returning(self, removed: Sequence[bytes], added: Sequence[bytes]) -> set[int]:
        """Returns the indexes of those of a hunk's `added` lines that come back."""
        lines = _bare(added)
        if lines and lines in self._replacements:
            is_undone = bool(_bare(removed)) and _bare(removed) in self._replacements[lines]
            if is_undone or sum(map(len, lines)) >= DISTINCTIVE_LENGTH:
                return set(range(len(added)))
        indexes = [index for index, line in enumerate(added) if without_spacing(line)]
        found: set[int] = set()
        start = 0
        while start < len(lines):
            stop = start + self._longest_stretch(lines, start)
            if stop - start >= _FEWEST_LINES and sum(map(len, lines[start:stop])) >= _LEAST_LENGTH:
                found.update(range(indexes[start], indexes[stop - 1] + 1))
                start = stop
            else:
                start += 1
        return found

    def _longest_stretch(self, lines: _Lines, start: int) -> int:
        """How many lines from `start` on were once removed together."""
        longest = 0
        for hunk, index in self._places.get(lines[start], [])[:_MAX_PLACES]:
            most = min(len(hunk) - index, len(lines) - start)
            differing = (n for n in range(most) if hunk[index + n] != lines[start + n])
            longest = max(longest, next(differing, most))
        return longest


def _bare(lines: Sequence[bytes]) -> _Lines:
    return tuple(filter(None, map(without_spacing, lines)))
