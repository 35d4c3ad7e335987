"""Counts the lines that each agent and each person wrote."""

from collections import Counter
from typing import NamedTuple

from agentgit.authorship.working_files import MAX_FILE_BYTES
from agentgit.blame.annotate import blame
from agentgit.errors import AgentGitError
from agentgit.git.file_edits import tracked_paths
from agentgit.git.generated_files import hand_written_files
from agentgit.git.objects import list_files
from agentgit.model.ids import RepoPath
from agentgit.model.record import Json
from agentgit.status.view import RevisionView


class Share(NamedTuple):
    name: str
    lines: int
    share: float


class WriterShares(NamedTuple):
    path: RepoPath
    files: int
    skipped: int  # files that are binary, generated, vendored or large
    lines: int
    agents: list[Share]  # the largest first
    people: list[Share]

    def as_json(self) -> Json:
        return self._asdict() | {
            "agents": [share._asdict() for share in self.agents],
            "people": [share._asdict() for share in self.people],
        }


def tracked_files(view: RevisionView, path: RepoPath) -> list[RepoPath]:
    """The files at or under `path`."""
    if view.revision.overlay or not view.commit:
        return tracked_paths(view.repo, path)
    return [RepoPath(name) for name, _ in list_files(view.repo, view.commit, path)]


def writer_shares(view: RevisionView, path: RepoPath) -> WriterShares:
    """Counts every line of the hand-written text files at or under `path`."""
    files = tracked_files(view, path)
    if not files and path != ".":
        raise AgentGitError(f"git tracks no file under {path}; check the path with `git ls-files`")
    is_one_file = files == [path]
    agents: Counter[str] = Counter()
    people: Counter[str] = Counter()
    counted = []
    for name in files if is_one_file else hand_written_files(view.repo, files):
        if _is_countable(view, name, any_size=is_one_file):
            counted.append(name)
        view.tracer.evict(name)
    view.tracer.expect(counted)
    for name in counted:
        blamed = blame(view, name, with_reasons=False)
        for line in blamed.lines:
            if line.session:
                agents[line.agent or "unknown agent"] += 1
            elif line.co_author:
                agents[f"{line.co_author} (by trailer)"] += 1
            else:
                commit = blamed.commit_of(line)
                people[commit.author if commit else "Not committed"] += 1
        view.tracer.evict(name)
    total = agents.total() + people.total()
    skipped = len(files) - len(counted)
    return WriterShares(
        path, len(counted), skipped, total, _ranked(agents, total), _ranked(people, total)
    )


def _is_countable(view: RevisionView, path: RepoPath, any_size: bool) -> bool:
    try:
        trace = view.tracer.trace(path)
    except AgentGitError:  # it is too large to follow
        return False
    if trace is None or trace.is_binary:
        return False
    return any_size or sum(map(len, trace.lines)) <= MAX_FILE_BYTES


def _ranked(lines: Counter[str], total: int) -> list[Share]:
    return [Share(name, count, round(count / total, 4)) for name, count in lines.most_common()]
