"""Questions about a file or a line: who wrote it, and why."""

from agentgit.anchors.create import split_place
from agentgit.blame.annotate import Blame, Line, Reason, blame
from agentgit.blame.line_story import LineStory, Origin, line_story
from agentgit.blame.writer_shares import WriterShares, writer_shares
from agentgit.errors import AgentGitError
from agentgit.index.index import Index
from agentgit.service.before_query import open_index
from agentgit.service.caller import Caller
from agentgit.status.view import RevisionView
from agentgit.tracking.revision import MAX_BLAMED_BYTES, Revision

__all__ = [
    "MAX_BLAMED_BYTES",
    "Blame",
    "Line",
    "LineStory",
    "Origin",
    "Reason",
    "WriterShares",
    "blame_file",
    "count_writers",
    "is_revision",
    "why",
]


def blame_file(
    caller: Caller, path: str, revision: str | None = None, contents: bytes | None = None
) -> Blame:
    """Without a `revision`, of the working file, or of `contents` as if they were saved in it."""
    if contents is not None and revision is not None:
        raise AgentGitError(f"--contents stands in for the working file; leave out {revision}")
    index = open_index(caller)
    inside = index.workspace.repo.relative(path)
    if contents is not None:
        index.workspace.repo.worktree()  # a bare repository has no working file to stand in for
        index.workspace.unsaved[inside] = contents
    with _view(caller, index, revision) as view:
        trace = view.tracer.trace(inside)
        if trace and trace.is_binary:
            caller.warn(f"{inside} is binary, so it has no lines")
        return blame(view, inside, read_on_use=True)


def count_writers(caller: Caller, path: str, revision: str | None = None) -> WriterShares:
    with _view(caller, open_index(caller), revision) as view:
        return writer_shares(view, view.repo.relative(path))


def why(caller: Caller, place: str, revision: str | None = None) -> LineStory:
    """`place` is `FILE:LINE`, `FILE:A-B` or `FILE::NAME`."""
    index = open_index(caller)
    path, span = split_place(index.workspace, place)
    if span is None:
        raise AgentGitError(f"{place} names no line; write it like {path}:12 or {path}:12-20")
    with _view(caller, index, revision) as view:
        return line_story(view, view.repo.relative(path), span.start + 1, len(span))


def is_revision(caller: Caller, name: str) -> bool:
    return caller.open_workspace().repo.resolve(name) is not None


def _view(caller: Caller, index: Index, revision: str | None) -> RevisionView:
    repo = index.workspace.repo
    is_named = revision is not None or repo.root is None
    view = RevisionView(index, Revision.named(repo, revision) if is_named else None)
    if show := caller.progress:
        view.tracer.progress = lambda done, total: show(done, total, "Placing records")
    return view
