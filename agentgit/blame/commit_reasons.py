"""What commit messages add to blame: the reason for a line, and the agent named in a trailer."""

from bisect import bisect_right
from collections.abc import Iterable
from itertools import accumulate

from agentgit.anchors.line_hashes import DISTINCTIVE_LENGTH, without_layout
from agentgit.git.line_origin import Replacement, blame_line, replacement_around
from agentgit.index.index import Index
from agentgit.index.learnt_queries import agents_of
from agentgit.index.queries import in_given_order
from agentgit.model.derived import MESSAGE, Derivation
from agentgit.model.ids import CommitId, RecordId, RepoPath
from agentgit.model.record import Record
from agentgit.status.endings import endings_of
from agentgit.status.view import RevisionView

_MOST_FORMATTINGS = 10


def trailer_agents(index: Index, commits: Iterable[CommitId]) -> dict[CommitId, str]:
    """The agent that each commit's trailer credits, for those that have one."""
    by_record = {_message_id(commit): commit for commit in commits}
    return {by_record[key]: agent for key, agent in agents_of(index, by_record).items()}


def message_of(view: RevisionView, commit: CommitId) -> Record | None:
    """What was learnt from a commit's body, unless someone has ended it."""
    return messages_of(view, [commit]).get(commit)


def messages_of(view: RevisionView, commits: Iterable[CommitId]) -> dict[CommitId, Record]:
    """As `message_of`, for those of the commits that have one, in the same order."""
    by_record = {_message_id(commit): commit for commit in commits}
    found = [record for record in in_given_order(view.index, by_record) if record.detail]
    standing = (each.record for each in endings_of(view, found) if not each.ended)
    return {by_record[record.id]: record for record in standing}


def writing_commit(view: RevisionView, path: RepoPath, line: int) -> CommitId | None:
    """The last commit to change more of a line than its layout."""
    start = None if view.revision.overlay else view.commit
    blamed = blame_line(view.repo, start, path, line, dict(view.revision.unsaved).get(path))
    for _ in range(_MOST_FORMATTINGS):
        if blamed is None or blamed.parent is None:
            break
        replacement = replacement_around(view.repo, blamed)
        earlier = replacement and _line_before_formatting(replacement, blamed.origin.line)
        if not earlier:
            break
        blamed = blame_line(view.repo, blamed.parent, blamed.parent_path, earlier)
    return blamed.origin.commit if blamed else None


def _line_before_formatting(replacement: Replacement, line: int) -> int | None:
    """Where the line's text began before, if only its spacing, quotes or wrapping changed."""
    old = [without_layout(text) for text in replacement.old]
    new = [without_layout(text) for text in replacement.new]
    position = line - replacement.new_start
    text = new[position]
    flow = b"".join(old)
    if flow == b"".join(new):
        offset = min(sum(map(len, new[:position])), len(flow) - 1)
    elif text and text in old:
        return replacement.old_start + old.index(text)
    elif len(text) >= DISTINCTIVE_LENGTH and text in flow and flow.count(text) == 1:
        offset = flow.index(text)
        following = b"".join(new[position:])
        ends = accumulate(map(len, old))
        end_of_old_line = next(end for end in ends if end >= offset + len(text))
        if not following.startswith(flow[offset:end_of_old_line]):
            return None  # the rest of the old line was cut, and not wrapped
    else:
        return None
    if offset < 0:
        return None
    return replacement.old_start + bisect_right(list(accumulate(map(len, old))), offset)


def _message_id(commit: CommitId) -> RecordId:
    return Derivation(MESSAGE, commit).record_id("commit")
