"""Imports Agent Trace records (specification 0.1.0)."""

import os
import re
from collections.abc import Sequence
from datetime import datetime
from functools import cache, cached_property, partial

from agentgit.errors import AgentGitError
from agentgit.formats.import_items import Converted, Item, NothingToImportError, Source, key_of
from agentgit.formats.json_fields import (
    line_number,
    list_at,
    repo_path,
    text_at,
    utc_time,
    value_at,
)
from agentgit.formats.json_input import read_files
from agentgit.formats.line_claims import NO_COMMIT, NO_LINES, Claim, credit_claims
from agentgit.formats.sanitize_imports import translated_entries, writer_fields
from agentgit.git.commit_details import Commit, read_commits
from agentgit.git.commit_search import children_by_parent
from agentgit.model.ids import CommitId
from agentgit.model.record import Json
from agentgit.workspace.workspace import Workspace

DEFAULT_FOLDER = ".agent-trace"
# The reference hook sets one of these. It traces an edit as it is made, and gives as the revision
# the commit that the edit was made on top of.
_HOOK_FIELDS = ("generation_id", "tool_use_id", "tool_name")
_VCS_TYPES = ("git", "jj", "hg", "svn")
_CONTRIBUTOR_TYPES = ("human", "ai", "mixed", "unknown")


def read(workspace: Workspace, paths: Sequence[str]) -> Source:
    if not paths:
        folder = os.path.join(workspace.repo.root or workspace.repo.cwd, DEFAULT_FOLDER)
        if not os.path.isdir(folder):
            raise AgentGitError(f"there is no {DEFAULT_FOLDER} folder here; name a file of traces")
        paths = [os.path.relpath(folder)]
    return read_files(paths, _TraceConverter(workspace).item)


class _TraceConverter:
    """It remembers the commits that it has looked up, since many traces name the same one."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._repo = workspace.repo
        self._commit = cache(self._find_commit)

    def item(self, name: str, trace: Json) -> Item:
        trace_id = text_at(trace, "id").lower()
        key = key_of(trace_id) if trace_id else ""
        return Item(name, partial(self._convert, key, trace), key)

    def _convert(self, key: str, trace: Json) -> Converted:
        if not key or not isinstance(trace.get("files"), list):
            raise AgentGitError("it is not a trace: it has no id, or no list of files")
        time = utc_time(trace.get("timestamp"), "timestamp")
        claims = _claims(trace)
        if not claims:
            raise NothingToImportError(NO_LINES)
        revision = text_at(trace, "vcs", "revision").lower()
        if _type_of(trace.get("vcs"), _VCS_TYPES) != "git" or not revision:
            raise NothingToImportError("it names no git commit, so its lines cannot be found")
        commit = self._commit(revision)
        if not commit:
            raise NothingToImportError(NO_COMMIT)
        if any(text_at(trace, "metadata", field) for field in _HOOK_FIELDS):
            commit = self._next_commit(commit, time)
        entries, caveat = credit_claims(self._workspace, commit, claims)
        return Converted(translated_entries(self._workspace, "agent-trace", key, entries), caveat)

    def _find_commit(self, revision: str) -> Commit | None:
        if not re.fullmatch("[0-9a-f]{7,64}", revision):
            return None
        commit_id = self._repo.resolve(revision)
        return read_commits(self._repo, [commit_id])[commit_id] if commit_id else None

    @cached_property
    def _children(self) -> dict[CommitId, list[CommitId]]:
        return children_by_parent(self._repo)

    def _next_commit(self, base: Commit, time: str) -> Commit:
        """Returns the first commit made on `base` since `time`."""
        since = int(datetime.fromisoformat(time).timestamp())
        children = [self._commit(child) for child in self._children.get(base.id, ())]
        later = [child for child in children if child and child.time >= since]
        if not later:
            raise NothingToImportError("the edit that it traces is not in a commit here")
        return min(later, key=lambda child: (child.time, child.id))


def _claims(trace: Json) -> list[Claim]:
    """Returns one claim for each session and model that the trace credits."""
    tool = text_at(trace, "metadata", "agentgit", "agent") or text_at(trace, "tool", "name")
    claims: dict[tuple[str, str], Claim] = {}
    for file in trace["files"]:
        path = repo_path(text_at(file, "path"))
        for conversation in list_at(file, "conversations"):
            session = _session(trace, conversation)
            for lines in list_at(conversation, "ranges"):
                author = value_at(lines, "contributor") or value_at(conversation, "contributor")
                if _type_of(author, _CONTRIBUTOR_TYPES) not in ("ai", "mixed"):
                    continue
                model = text_at(author, "model_id")
                if (session, model) not in claims:
                    claims[session, model] = Claim(writer_fields(tool, session, model), {})
                claims[session, model].spans.setdefault(path, []).append(_span(lines))
    return list(claims.values())


def _session(trace: Json, conversation: object) -> str:
    for keys in (("agentgit", "session"), ("session_id",), ("conversation_id",)):
        if session := text_at(trace, "metadata", *keys):
            return session
    # A URL may lead to the transcript or into a home folder, so only its hash is kept.
    return key_of(text_at(conversation, "url") or text_at(trace, "id").lower())


def _type_of(value: object, allowed: Sequence[str]) -> str:
    name = text_at(value, "type").lower()
    if name and name not in allowed:
        raise AgentGitError(f"it has a type that is not one of {', '.join(allowed)}")
    return name


def _span(lines: object) -> range:
    first = line_number(value_at(lines, "start_line"))
    last = line_number(value_at(lines, "end_line"))
    if not first or not last or last < first:
        raise AgentGitError("it has a range whose start_line and end_line are not lines in order")
    return range(first - 1, last)
