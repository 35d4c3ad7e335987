"""Writes Agent Trace records (specification 0.1.0).

A reader finds a line's commit with `git blame`, and then looks for it in that commit's trace. So
the traces come from blame, and name the commits that history has now, whatever was squashed.
"""

import uuid
from collections.abc import Callable, Sequence
from functools import cache, partial
from typing import NamedTuple

from agentgit import __version__
from agentgit.anchors.line_ranges import as_ranges
from agentgit.formats.blamed_files import blamed_files
from agentgit.git.commit_details import line_origins, read_commits
from agentgit.index.export_queries import models_of_run
from agentgit.index.index import Index
from agentgit.model.ids import CommitId, RepoPath, RunId, SessionId, printable
from agentgit.model.record import Json
from agentgit.model.times import stamp
from agentgit.status.view import RevisionView

SPECIFICATION = "0.1.0"
_MAX_MODEL_ID = 250
_PROVIDERS = {"claude": "anthropic", "gpt": "openai", "gemini": "google"}

LinesByPath = dict[str, set[int]]  # as they were named and numbered in the commit


class _Contribution(NamedTuple):
    """What one trace is about."""

    commit: CommitId
    session: SessionId
    agent: str
    model: str


def traces(
    view: RevisionView, paths: Sequence[RepoPath], progress: Callable[[int, int], None]
) -> list[Json]:
    """Returns one for each commit and session, oldest first, for the lines that the view has."""
    lines = _lines_by_contribution(view, paths, progress)
    commits = read_commits(view.repo, [contribution.commit for contribution in lines])
    oldest_first = sorted(lines, key=lambda each: (commits[each.commit].time, each))
    return [_trace(each, commits[each.commit].time, lines[each]) for each in oldest_first]


def _lines_by_contribution(
    view: RevisionView, paths: Sequence[RepoPath], progress: Callable[[int, int], None]
) -> dict[_Contribution, LinesByPath]:
    model_of = cache(partial(_model_id, view.index))
    written: dict[_Contribution, LinesByPath] = {}
    for path, _, blame in blamed_files(view, paths, progress, with_reasons=False):
        if not view.commit or not blame or not any(line.session for line in blame.lines):
            continue
        origins = line_origins(view.repo, view.commit, path)
        if len(origins) != len(blame.lines):  # git counts the lines of UTF-16 by its bytes
            view.index.workspace.warn(f"{path} was left out: git numbers its lines differently")
            continue
        for line, (commit, old_path, old_number) in zip(blame.lines, origins, strict=True):
            if line.session:
                key = _Contribution(commit, line.session, line.agent or "", model_of(line.run))
                files = written.setdefault(key, {})
                files.setdefault(printable(old_path), set()).add(old_number)
    return written


def _model_id(index: Index, run: RunId | None) -> str:
    """Returns the run's model as `provider/model`, or "" unless it used exactly one."""
    models = models_of_run(index, run) if run else []
    if len(models) != 1:
        return ""
    (model,) = models
    provider = _PROVIDERS.get(model.partition("-")[0])
    if provider and "/" not in model:
        model = f"{provider}/{model}"
    return model[:_MAX_MODEL_ID]


def _trace(contribution: _Contribution, time: int, lines: LinesByPath) -> Json:
    contributor = {"type": "ai"}
    if contribution.model:
        contributor["model_id"] = contribution.model
    files = []
    for path in sorted(lines):
        ranges = [
            {"start_line": run[0], "end_line": run[-1]} for run in as_ranges(sorted(lines[path]))
        ]
        conversation = {"contributor": contributor, "ranges": ranges}
        files.append({"path": path, "conversations": [conversation]})
    writer = {"session": printable(contribution.session), "agent": contribution.agent or "unknown"}
    return {
        "version": SPECIFICATION,
        # Importers skip an id that they have seen, so what it is made from must never change.
        "id": str(uuid.uuid5(uuid.NAMESPACE_OID, ascii((tuple(contribution), files)))),
        "timestamp": stamp(time),
        "vcs": {"type": "git", "revision": contribution.commit},
        "tool": {"name": "agentgit", "version": __version__},
        "files": files,
        "metadata": {"agentgit": writer},
    }
