"""Imports Entire's checkpoints. Only `metadata.json` is opened: other files hold transcripts."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import groupby
from typing import NamedTuple

from agentgit.anchors.create import unmeasured_anchor
from agentgit.authorship.written_lines import anchors_of_commit
from agentgit.errors import AgentGitError
from agentgit.formats.import_items import (
    Converted,
    Item,
    NothingToImportError,
    Source,
    join_sources,
    key_of,
    refused_item,
)
from agentgit.formats.json_fields import (
    line_number,
    list_at,
    repo_path,
    text_at,
    texts_at,
    utc_time,
    value_at,
)
from agentgit.formats.json_parsing import MAX_ITEM_BYTES, decode_text, parse_object
from agentgit.formats.line_claims import NO_LINES, anchorer_for, change_entries, text_files
from agentgit.formats.sanitize_imports import summary_and_detail, translated_entries, writer_fields
from agentgit.git.commit_details import Commit, read_commits
from agentgit.git.commit_search import messages_mentioning
from agentgit.git.objects import list_files, read_blobs
from agentgit.git.repo import Repo
from agentgit.model.anchor import MAX_ANCHOR_LINES
from agentgit.model.ids import BlobId, CommitId
from agentgit.model.record import Json
from agentgit.workspace.workspace import Workspace

BRANCH = "entire/checkpoints/v1"
MAX_STATEMENTS = 1000  # in one summary
_METADATA_PATH = re.compile(r"([0-9a-f]{2})/([0-9a-f]{10})/(?:(\d{1,6})/)?metadata\.json")
_TRAILER = re.compile(r"(?im)^[ \t*]*Entire-Checkpoint:[ \t]*([0-9a-f]{12})\b")
# Where a summary holds text, and the fields of the entries that the text becomes.
_SUMMARY_SECTIONS: dict[tuple[str, ...], Json] = {
    ("intent",): {"kind": "plan"},
    ("learnings", "repo"): {"kind": "finding", "tags": ["repo"]},
    ("learnings", "workflow"): {"kind": "finding", "tags": ["workflow"]},
    ("friction",): {"kind": "finding", "tags": ["friction"]},
    ("open_items",): {"kind": "risk", "tags": ["open-item"]},
    ("outcome",): {"kind": "outcome"},
}


class _Location(NamedTuple):
    """Where a `metadata.json` lies."""

    checkpoint: str
    session_folder: str  # empty at the top of the checkpoint


class _Statement(NamedTuple):
    """One statement in a summary, which becomes one entry."""

    text: str
    fields: Json


def read(workspace: Workspace, branches: Sequence[str]) -> Source:
    repo = workspace.repo
    blobs: dict[_Location, BlobId] = {}
    unknown = []
    for tip in _tips(repo, branches):
        for path, blob in list_files(repo, tip):
            if found := _METADATA_PATH.fullmatch(path):
                blobs.setdefault(_Location(found[1] + found[2], found[3] or ""), blob)
            elif path.endswith("/metadata.json") and path.count("/") <= 3:
                unknown.append(refused_item(path, AgentGitError("it is in no layout known here")))
    items = _Checkpoints(workspace).items(dict(sorted(blobs.items())))
    return join_sources([Source(len(unknown), unknown), Source(len(blobs), items)])


def _tips(repo: Repo, branches: Sequence[str]) -> list[CommitId]:
    if branches:
        return [repo.commit(branch) for branch in branches]
    refs = repo.refs(f"refs/heads/{BRANCH}", f"refs/remotes/*/{BRANCH}")
    if not refs:
        raise AgentGitError(
            f"there is no branch {BRANCH} here; get it with `git fetch origin {BRANCH}:{BRANCH}`"
        )
    return [CommitId(tip) for tip in dict.fromkeys(refs.values())]


class _Checkpoints:
    """Makes items of checkpoints. It finds each one's commits by their trailers."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._commits: dict[str, list[Commit]] = {}  # by checkpoint, oldest first
        self._squashes: set[CommitId] = set()  # the commits that name several checkpoints
        messages = messages_mentioning(workspace.repo, "Entire-Checkpoint:", skipped_branch=BRANCH)
        commits = read_commits(workspace.repo, messages).values()
        for commit in sorted(commits, key=lambda commit: (commit.time, commit.id)):
            checkpoints = set(_TRAILER.findall(messages[commit.id]))
            if len(checkpoints) > 1:
                self._squashes.add(commit.id)
            for checkpoint in checkpoints:
                self._commits.setdefault(checkpoint.lower(), []).append(commit)

    def items(self, blobs: dict[_Location, BlobId]) -> Iterator[Item]:
        contents = read_blobs(self._workspace.repo, list(blobs.values()), MAX_ITEM_BYTES)
        files = zip(blobs, contents, strict=True)
        for checkpoint, group in groupby(files, key=lambda file: file[0].checkpoint):
            sessions: dict[str, Json] = {}
            for location, data in group:
                name = f"checkpoint {checkpoint}/{location.session_folder}".rstrip("/")
                try:
                    if metadata := _session_metadata(location, data):
                        sessions[name] = metadata
                except AgentGitError as error:
                    yield refused_item(name, error)
            yield from self._session_items(checkpoint, sessions)

    def _session_items(self, checkpoint: str, sessions: dict[str, Json]) -> Iterator[Item]:
        """Yields, for each session, an item for its summary and one for each commit's lines."""
        commits = self._commits.get(checkpoint, [])
        unsquashed = [commit for commit in commits if commit.id not in self._squashes]
        first_commit = next(iter(unsquashed or commits), None)
        unshared_paths = _touched_by_one_session(list(sessions.values()))
        for name, metadata in sessions.items():
            writer = _writer(checkpoint, metadata)
            if metadata.get("summary"):
                convert = partial(_convert_summary, self._workspace, metadata, writer, first_commit)
                yield Item(f"{name} summary", convert, writer["run"])
            if not unsquashed:
                reason = "only a squash names it" if commits else "no commit in this clone names it"
                yield refused_item(f"{name} lines", NothingToImportError(reason))
            paths = unshared_paths.intersection(texts_at(metadata, "files_touched"))
            for commit in unsquashed:
                key = key_of(writer["run"], commit.id)
                convert = partial(self._convert_lines, key, metadata, writer, commit, paths)
                yield Item(f"{name} lines in {commit.id[:10]}", convert, key)

    def _convert_lines(
        self, key: str, metadata: Json, writer: Json, commit: Commit, paths: set[str]
    ) -> Converted:
        counts = metadata.get("initial_attribution")
        if value_at(counts, "agent_lines") == 0 or len(commit.parents) > 1:
            raise NothingToImportError(NO_LINES)
        if value_at(counts, "human_added") or value_at(counts, "human_modified"):
            raise NothingToImportError(
                "a person wrote some of its lines, and it does not say which"
            )
        parent = commit.parents[0] if commit.parents else None
        if parent and not self._workspace.repo.resolve(parent):
            raise NothingToImportError("its commit's parent is not in this clone")
        added = anchors_of_commit(self._workspace, parent, commit.id)
        anchors = [anchor for anchor in added if anchor["path"] in paths]
        entries = change_entries(commit, writer, anchors)
        if not entries:
            raise NothingToImportError(
                "its commit adds no line to a file that only this session touched"
            )
        return Converted(translated_entries(self._workspace, "entire", key, entries))


def _session_metadata(location: _Location, data: bytes | None) -> Json | None:
    """Returns None for the file at the top of a checkpoint that only lists its sessions."""
    metadata = parse_object(decode_text(data))
    if text_at(metadata, "session_id"):  # Entire's first layout has this at the top too
        return metadata
    if not location.session_folder and "sessions" in metadata:
        return None
    raise AgentGitError("it has no session_id")


def _touched_by_one_session(sessions: list[Json]) -> set[str]:
    touches: set[tuple[str, str]] = set()
    for metadata in sessions:
        if value_at(metadata, "initial_attribution", "agent_lines") != 0:
            session = text_at(metadata, "session_id")
            touches.update((session, path) for path in texts_at(metadata, "files_touched"))
    counts = Counter(path for _, path in touches)
    return {path for path, count in counts.items() if count == 1}


def _writer(checkpoint: str, metadata: Json) -> Json:
    session = text_at(metadata, "session_id")
    return writer_fields(text_at(metadata, "agent"), session, text_at(metadata, "model")) | {
        "run": key_of(checkpoint, session),
        "branch": text_at(metadata, "branch"),
        "checkpoint": checkpoint,
    }


def _convert_summary(
    workspace: Workspace, metadata: Json, writer: Json, commit: Commit | None
) -> Converted:
    statements = _statements(workspace, metadata["summary"], commit)
    if not statements:
        raise NothingToImportError("it is empty")
    whole_seconds = utc_time(metadata.get("created_at"), "created_at")[:19]
    common = dict(writer)
    if commit:
        common |= {"author": commit.author, "commit": commit.id, "head": commit.id}
    entries = []
    for number, statement in enumerate(statements):
        entry = common | statement.fields | summary_and_detail(workspace, statement.text)
        entry["time"] = (
            f"{whole_seconds}.{number:06}Z"  # a microsecond apart, to keep them in order
        )
        entries.append(entry)
    return Converted(translated_entries(workspace, "entire", writer["run"], entries))


def _statements(workspace: Workspace, summary: object, commit: Commit | None) -> list[_Statement]:
    """Returns the statements of a summary, with its outcome last."""
    statements = []
    for keys, fields in _SUMMARY_SECTIONS.items():
        statements += [_Statement(text, fields) for text in texts_at(summary, *keys)]
    about_code = list_at(summary, "learnings", "code")
    learnings = [learning for learning in about_code if text_at(learning, "finding")]
    if len(statements) + len(learnings) > MAX_STATEMENTS:
        raise AgentGitError(f"its summary has over {MAX_STATEMENTS} statements")
    for learning in learnings:
        fields = {"kind": "finding", "anchors": _anchors(workspace, learning, commit)}
        statements.append(_Statement(text_at(learning, "finding"), fields))
    return sorted(statements, key=lambda statement: statement.fields["kind"] == "outcome")


def _anchors(workspace: Workspace, learning: Json, commit: Commit | None) -> list[Json]:
    path = repo_path(text_at(learning, "path"))
    if not path:
        return []
    first = line_number(learning.get("line")) or 0
    last = line_number(learning.get("end_line")) or first
    if commit and 0 < first <= last < first + MAX_ANCHOR_LINES:
        for _, lines in text_files(workspace.repo, commit.id, [path]):
            anchorer = anchorer_for(workspace, path, tuple(lines))
            if last <= len(lines) and (anchor := anchorer.span(range(first - 1, last))):
                return [anchor]
    return [unmeasured_anchor(path, "it was imported, and its lines were not found")]
