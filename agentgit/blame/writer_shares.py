"""The share of lines that each agent and each person wrote."""

from __future__ import annotations

import os
from collections import Counter

from agentgit.authorship.written_lines import MAX_FILE_BYTES, hand_written
from agentgit.blame.annotate import blame
from agentgit.errors import AgentGitError
from agentgit.git.objects import list_files
from agentgit.model.record import Json
from agentgit.tracking.tracer import Tracer


def tracked_files(tracer: Tracer, path: str) -> list[str]:
    """The files at or under `path`, at the tracer's revision."""
    revision = tracer.revision
    if revision.overlay or not revision.commit:
        listing = tracer.repo.git("ls-files", "-z", "--", path).out
        return list(dict.fromkeys(os.fsdecode(listing).split("\0")[:-1]))
    return [name for name, _ in list_files(tracer.repo, revision.commit, path)]


def shares(tracer: Tracer, path: str) -> Json:
    """Counts every line of the hand-written text files at or under `path`."""
    files = tracked_files(tracer, path)
    if not files and path != ".":
        raise AgentGitError(f"git tracks no file under {path}; check the path with `git ls-files`")
    agents: Counter[str] = Counter()
    people: Counter[str] = Counter()
    counted = 0
    for name in files if files == [path] else hand_written(tracer.workspace, files):
        try:
            trace = tracer.trace(name)
        except AgentGitError:  # too large
            continue
        small = trace and (name == path or sum(map(len, trace.lines)) <= MAX_FILE_BYTES)
        if trace and small and not trace.is_binary:
            result = blame(tracer, name, with_reasons=False)
            for line in result.lines:
                if line.session:
                    agents[line.agent or "unknown agent"] += 1
                else:
                    people[result.commits.get(line.commit or "", ("Not committed",))[0]] += 1
            counted += 1
        tracer.forget(name)
    total = agents.total() + people.total()

    def ranked(counts: Counter[str]) -> list[Json]:
        return [
            {"name": k, "lines": n, "share": round(n / total, 4)} for k, n in counts.most_common()
        ]

    totals = {"path": path, "files": counted, "skipped": len(files) - counted, "lines": total}
    return totals | {"agents": ranked(agents), "people": ranked(people)}
