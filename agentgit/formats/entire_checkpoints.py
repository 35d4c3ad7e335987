"""Imports Entire's checkpoints. Only `metadata.json` is opened: other files hold transcripts."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import groupby

from agentgit.authorship.written_lines import anchors_of_commit
from agentgit.errors import AgentGitError
from agentgit.formats.entire_layouts import (
    BRANCH,
    CHECKPOINT_ID,
    METADATA,
    Folder,
    list_checkpoints,
)
from agentgit.formats.entire_summaries import corrections, summary_entries, unchecked_findings
from agentgit.formats.import_items import (
    Converted,
    Item,
    NothingToImportError,
    Source,
    join_sources,
    key_of,
    refused_item,
)
from agentgit.formats.json_fields import text_at, texts_at, value_at
from agentgit.formats.json_parsing import MAX_ITEM_BYTES, decode_text, parse_object
from agentgit.formats.line_claims import NO_LINES, change_entries
from agentgit.formats.sanitize_imports import translated_entries, writer_fields
from agentgit.git.commit_details import Commit, read_commits
from agentgit.git.commit_search import messages_mentioning
from agentgit.git.objects import read_blobs
from agentgit.index.index import Index
from agentgit.model.ids import BlobId, CommitId
from agentgit.model.record import Json
from agentgit.workspace.workspace import Workspace

_TRAILER = re.compile(rf"(?im)^[ \t*]*Entire-Checkpoint:[ \t]*({CHECKPOINT_ID})\b")


def read(workspace: Workspace, sources: Sequence[str]) -> Source:
    listing = list_checkpoints(workspace.repo, sources)
    error = AgentGitError("it is in no layout known here")
    unknown = [refused_item(name, error) for name in listing.unknown]
    blobs = {folder: files[METADATA] for folder, files in listing.folders.items()}
    items = _Checkpoints(workspace).items(blobs)
    return join_sources([Source(len(unknown), unknown), Source(len(blobs), items)])


class _Checkpoints:
    """Makes items of checkpoints. It finds each one's commits by their trailers."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._unchecked = unchecked_findings(Index(workspace))
        self._commits: dict[str, list[Commit]] = {}  # by checkpoint in lower case, oldest first
        self._squashes: set[CommitId] = set()  # the commits that name several checkpoints
        messages = messages_mentioning(workspace.repo, "Entire-Checkpoint:", skipped_branch=BRANCH)
        commits = read_commits(workspace.repo, messages).values()
        for commit in sorted(commits, key=lambda commit: (commit.time, commit.id)):
            checkpoints = set(_TRAILER.findall(messages[commit.id]))
            if len(checkpoints) > 1:
                self._squashes.add(commit.id)
            for checkpoint in checkpoints:
                self._commits.setdefault(checkpoint.lower(), []).append(commit)

    def items(self, blobs: dict[Folder, BlobId]) -> Iterator[Item]:
        contents = read_blobs(self._workspace.repo, list(blobs.values()), MAX_ITEM_BYTES)
        files = zip(blobs, contents, strict=True)
        for checkpoint, group in groupby(files, key=lambda file: file[0].checkpoint):
            sessions: dict[str, Json] = {}
            for folder, data in group:
                try:
                    if metadata := _session_metadata(folder, data):
                        sessions[folder.name] = metadata
                except AgentGitError as error:
                    yield refused_item(folder.name, error)
            yield from self._session_items(checkpoint, sessions)

    def _session_items(self, checkpoint: str, sessions: dict[str, Json]) -> Iterator[Item]:
        """Yields, for each session, an item for its summary and one for each commit's lines."""
        commits = self._commits.get(checkpoint.lower(), [])
        unsquashed = [commit for commit in commits if commit.id not in self._squashes]
        first_commit = next(iter(unsquashed or commits), None)
        unshared_paths = _touched_by_one_session(list(sessions.values()))
        for name, metadata in sessions.items():
            writer = _writer(checkpoint, metadata)
            if metadata.get("summary"):
                convert = partial(self._convert_summary, metadata, writer, first_commit)
                is_to_correct = writer["run"] in self._unchecked
                yield Item(f"{name} summary", convert, "" if is_to_correct else writer["run"])
            if not unsquashed:
                reason = "only a squash names it" if commits else "no commit in this clone names it"
                yield refused_item(f"{name} lines", NothingToImportError(reason))
            paths = unshared_paths.intersection(texts_at(metadata, "files_touched"))
            for commit in unsquashed:
                key = key_of(writer["run"], commit.id)
                convert = partial(self._convert_lines, key, metadata, writer, commit, paths)
                yield Item(f"{name} lines in {commit.id[:10]}", convert, key)

    def _convert_summary(self, metadata: Json, writer: Json, commit: Commit | None) -> Converted:
        entries = summary_entries(self._workspace, metadata, writer, commit)
        caveat = ""
        if unchecked := self._unchecked.get(writer["run"]):
            entries = corrections(entries, unchecked)
            caveat = "it was here, and its findings about code were superseded to place them anew"
        records = translated_entries(self._workspace, "entire", writer["run"], entries)
        return Converted(records, caveat)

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


def _session_metadata(folder: Folder, data: bytes | None) -> Json | None:
    """Returns None for the file at the top of a checkpoint that only lists its sessions."""
    metadata = parse_object(decode_text(data))
    if text_at(metadata, "session_id"):  # Entire's first layout has this at the top too
        return metadata
    if not folder.number and "sessions" in metadata:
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
