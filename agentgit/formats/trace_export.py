"""Writing Agent Trace records (specification 0.1.0).

A reader finds a line's commit with `git blame`, and then looks for it in that commit's trace. So
the traces come from blame, and name the commits that history has now, whatever was squashed.
"""

from __future__ import annotations

import uuid
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cache

from agentgit import __version__
from agentgit.anchors.line_ranges import runs
from agentgit.formats.survey import Progress, survey
from agentgit.git.commit_details import line_origins, read_commits
from agentgit.model.ids import printable
from agentgit.model.record import Json
from agentgit.model.times import stamp
from agentgit.tracking.tracer import Tracer

SPECIFICATION = "0.1.0"
_MAX_MODEL_ID = 250
_PROVIDERS = {"claude": "anthropic", "gpt": "openai", "gemini": "google"}


def traces(tracer: Tracer, paths: Sequence[str], progress: Progress) -> Iterator[Json]:
    """One for each commit and session, for the lines that the tracer's commit still has."""

    @cache
    def model_of(run: str | None) -> str:
        sql = """SELECT DISTINCT json_extract(CAST(data AS TEXT), '$.model') FROM records
            WHERE run = ? AND +kind = 'change'"""
        models = [model for (model,) in tracer.index.query(sql, [run]) if model] if run else []
        return _model_id(models[0]) if len(models) == 1 else ""

    written: dict[tuple[str, str, str, str], dict[str, set[int]]] = {}
    for path, _, result in survey(tracer, paths, progress, with_reasons=False):
        if result and any(line.session for line in result.lines):
            origins = line_origins(tracer.repo, tracer.revision.commit or "HEAD", path)
            if len(origins) != len(result.lines):  # git counts the lines of UTF-16 by its bytes
                tracer.workspace.warn(f"{path} was left out: git numbers its lines differently")
                continue
            for line, (commit, old_path, number) in zip(result.lines, origins, strict=True):
                if line.session:
                    who = (commit, line.session, line.agent or "", model_of(line.run))
                    written.setdefault(who, defaultdict(set))[printable(old_path)].add(number)
    commits = read_commits(tracer.repo, (who[0] for who in written))
    for who in sorted(written, key=lambda who: (commits[who[0]].time, who)):
        yield _trace(who, commits[who[0]].time, written[who])


def _trace(who: tuple[str, str, str, str], time: int, files: dict[str, set[int]]) -> Json:
    commit, session, agent, model = who
    contributor = {"type": "ai"} | ({"model_id": model} if model else {})

    def conversation(numbers: set[int]) -> Json:
        ranges = [{"start_line": run[0], "end_line": run[-1]} for run in runs(sorted(numbers))]
        return {"contributor": contributor, "ranges": ranges}

    listed = [{"path": p, "conversations": [conversation(files[p])]} for p in sorted(files)]
    return {
        "version": SPECIFICATION,
        "id": str(uuid.uuid5(uuid.NAMESPACE_OID, ascii((who, listed)))),
        "timestamp": stamp(time),
        "vcs": {"type": "git", "revision": commit},
        "tool": {"name": "agentgit", "version": __version__},
        "files": listed,
        "metadata": {"agentgit": {"session": printable(session), "agent": agent or "unknown"}},
    }


def _model_id(model: str) -> str:
    provider = None if "/" in model else _PROVIDERS.get(model.partition("-")[0])
    return (f"{provider}/{model}" if provider else model)[:_MAX_MODEL_ID]
