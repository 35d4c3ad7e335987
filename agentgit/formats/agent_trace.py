"""Reading Agent Trace records (specification 0.1.0)."""

from __future__ import annotations

import os
import re
from collections.abc import Sequence
from datetime import datetime
from functools import cache, cached_property, partial

from agentgit.errors import AgentGitError
from agentgit.formats import items
from agentgit.formats.attribution import NO_COMMIT, NO_LINES, Claim, changes
from agentgit.formats.items import Item, Made, NothingToImportError, Reading, listed, member, text
from agentgit.formats.json_input import read_files
from agentgit.git.commit_details import Commit, read_commits
from agentgit.model.record import Json
from agentgit.workspace.workspace import Workspace

USUAL_FOLDER = ".agent-trace"
# The reference hook sets one of these. It traces an edit as it is made, and gives as the revision
# the commit that the edit was made on top of.
_HOOK_FIELDS = ("generation_id", "tool_use_id", "tool_name")
_SYSTEMS = ("git", "jj", "hg", "svn")
_CONTRIBUTORS = ("human", "ai", "mixed", "unknown")


def read(workspace: Workspace, paths: Sequence[str]) -> Reading:
    usual = os.path.join(workspace.repo.root or workspace.repo.cwd, USUAL_FOLDER)
    if not paths and not os.path.isdir(usual):
        raise AgentGitError(f"there is no {USUAL_FOLDER} folder here; name a file of traces")
    return read_files(paths or [os.path.relpath(usual)], Traces(workspace).item)


class Traces:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace, self._repo = workspace, workspace.repo
        self._commit = cache(self._find_commit)

    def item(self, name: str, trace: Json) -> Item:
        key = items.key_of(text(trace, "id").lower()) if text(trace, "id") else ""
        return Item(name, partial(self._make, key, trace), key)

    def _make(self, key: str, trace: Json) -> Made:
        if not key or not isinstance(trace.get("files"), list):
            raise AgentGitError("it is not a trace: it has no id, or no list of files")
        time = items.instant(trace.get("timestamp"), "timestamp")
        if not (claims := _claims(trace)):
            raise NothingToImportError(NO_LINES)
        revision = text(trace, "vcs", "revision").lower()
        if _type_of(trace.get("vcs"), _SYSTEMS) != "git" or not revision:
            raise NothingToImportError("it names no git commit, so its lines cannot be found")
        if not (commit := self._commit(revision)):
            raise NothingToImportError(NO_COMMIT)
        if any(text(trace, "metadata", field) for field in _HOOK_FIELDS):
            commit = self._next_commit(commit, time)
        entries, caveat = changes(self._workspace, commit, claims)
        return Made(items.translated(self._workspace, "agent-trace", key, entries), caveat)

    def _find_commit(self, revision: str) -> Commit | None:
        name = self._repo.resolve(revision) if re.fullmatch("[0-9a-f]{7,64}", revision) else None
        return read_commits(self._repo, [name])[name] if name else None

    @cached_property
    def _children(self) -> dict[str, list[str]]:
        walk = ("rev-list", "--parents", "--no-merges", "--branches", "--remotes", "--tags", "HEAD")
        children: dict[str, list[str]] = {}
        for row in self._repo.git(*walk, "--", check=False).text.splitlines():
            child, _, parent = row.partition(" ")
            children.setdefault(parent, []).append(child)
        return children

    def _next_commit(self, base: Commit, time: str) -> Commit:
        """The first commit made on `base` since `time`."""
        since = int(datetime.fromisoformat(time).timestamp())
        children = filter(None, map(self._commit, self._children.get(base.id, ())))
        if not (later := [child for child in children if child.time >= since]):
            raise NothingToImportError("the edit that it traces is not in a commit here")
        return min(later, key=lambda child: (child.time, child.id))


def _claims(trace: Json) -> list[Claim]:
    about = trace.get("metadata")
    tool = text(about, "agentgit", "agent") or text(trace, "tool", "name")
    named = (
        text(about, "agentgit", "session")
        or text(about, "session_id")
        or text(about, "conversation_id")
    )
    claims: dict[tuple[str, str], Claim] = {}
    for file in trace["files"]:
        path = items.inside_path(text(file, "path"))
        for conversation in listed(file, "conversations"):
            # A URL may lead to the transcript or into a home folder, so only its hash is kept.
            session = named or items.key_of(text(conversation, "url") or text(trace, "id").lower())
            for lines in listed(conversation, "ranges"):
                who = member(lines, "contributor") or member(conversation, "contributor")
                if _type_of(who, _CONTRIBUTORS) in ("ai", "mixed"):
                    model = text(who, "model_id")
                    if (session, model) not in claims:
                        claims[session, model] = Claim(items.written_by(tool, session, model), {})
                    claims[session, model].spans.setdefault(path, []).append(_span(lines))
    return list(claims.values())


def _type_of(value: object, allowed: Sequence[str]) -> str:
    if (name := text(value, "type").lower()) and name not in allowed:
        raise AgentGitError(f"it has a type that is not one of {', '.join(allowed)}")
    return name


def _span(lines: object) -> range:
    first, last = (items.line_number(member(lines, n)) for n in ("start_line", "end_line"))
    if not first or not last or last < first:
        raise AgentGitError("it has a range whose start_line and end_line are not lines in order")
    return range(first - 1, last)
