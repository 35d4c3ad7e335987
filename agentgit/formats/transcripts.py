"""Imports authorship and abandoned attempts from past Claude Code sessions. No prompt is read."""

import os
import re
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path, PurePosixPath

from agentgit.errors import AgentGitError
from agentgit.formats.claude_transcript import Edit, Transcript, lines_of_file
from agentgit.formats.entire_transcripts import lines_in, longest_transcripts
from agentgit.formats.import_items import (
    Converted,
    Item,
    NothingToImportError,
    Source,
    key_of,
    refused_item,
)
from agentgit.formats.json_fields import repo_path
from agentgit.formats.line_claims import Claim, credit_claims
from agentgit.formats.sanitize_imports import translated_entries, writer_fields
from agentgit.formats.transcript_attempts import PastAttempt, attempts_in
from agentgit.formats.transcript_credit import Spans, committed_lines
from agentgit.git.commit_details import Commit
from agentgit.git.commits_by_path import commits_by_path
from agentgit.git.objects import read_blob
from agentgit.index.index import Index
from agentgit.index.queries import Filter, select
from agentgit.lessons.attempt_records import attempt_content, evidence_of
from agentgit.model.ids import RepoPath
from agentgit.model.record import Json
from agentgit.workspace.workspace import Workspace

FORMAT = "transcripts"
_IN_CHECKPOINTS = "entire"  # in place of a path; a folder of that name is `./entire`
_MAX_FILES_COMPARED = 20  # to tell whether a session in another folder was in this repository
_MAX_VERSIONS_COMPARED = 200  # of each
_SHORTEST_PROOF = 200  # bytes; two projects may well share a shorter file


def read(workspace: Workspace, paths: Sequence[str], dry_run: bool = False) -> Source:
    """Reads these files and folders, or else Claude Code's own folder for this checkout."""
    folders = [path for path in paths if path != _IN_CHECKPOINTS]
    if not paths:
        folders = _default_folders(workspace)
    files = [file for path in folders for file in _files_in(path)]
    # Where one file is an earlier copy of another, the longer is read.
    files.sort(key=lambda file: (-os.path.getsize(file), file))
    sources = [(file, lines_of_file(file)) for file in files]
    if _IN_CHECKPOINTS in paths:
        for name, parts in longest_transcripts(workspace.repo).items():
            sources.append((name, lines_in(workspace.repo, parts)))
    return Source(len(sources), _Sessions(workspace, dry_run).items(sources))


def _default_folders(workspace: Workspace) -> list[str]:
    env = workspace.repo.env
    settings = env.get("CLAUDE_CONFIG_DIR") or os.path.join(env.get("HOME", ""), ".claude")
    name = re.sub(r"[^A-Za-z0-9]", "-", workspace.repo.worktree())
    projects = Path(settings, "projects")
    # A session that began in a subfolder has a longer name. So may another project's.
    folders = [*projects.glob(name), *projects.glob(f"{name}-*")]
    if not folders:
        raise AgentGitError(f"{projects} has no session of this checkout; name a file or folder")
    return [str(folder) for folder in folders]


def _files_in(path: str) -> list[str]:
    if os.path.isdir(path):
        return [str(file) for file in Path(path).rglob("*.jsonl") if file.is_file()]
    if not os.path.isfile(path):
        raise AgentGitError(f"there is no file or folder {path}; name a Claude Code transcript")
    return [path]


class _Sessions:
    """Makes an item of each commit that holds a session's lines, and of each attempt."""

    def __init__(self, workspace: Workspace, dry_run: bool) -> None:
        self._workspace = workspace
        self._dry_run = dry_run
        self._index = Index(workspace)
        self._history = commits_by_path(workspace.repo)
        self._seen: set[tuple[str, str]] = set()

    def items(self, sources: list[tuple[str, Iterator[bytes]]]) -> Iterator[Item]:
        for file, lines in sources:
            try:
                yield from self._items_in(file, Transcript(lines))
            except AgentGitError as error:
                yield refused_item(file, error)
            except OSError as error:
                yield refused_item(file, AgentGitError(f"it cannot be read: {error.strerror}"))

    def _items_in(self, file: str, transcript: Transcript) -> Iterator[Item]:
        self._refuse_if_unwanted(transcript)
        root = self._root_of(transcript)
        for reason in transcript.skipped.elements():
            yield refused_item(f"{file}, a line", NothingToImportError(reason))
        path_of = partial(_path_under, root)
        writer = writer_fields("claude-code", transcript.session, transcript.model)
        commits = committed_lines(self._workspace.repo, transcript, path_of, self._history)
        attempts = attempts_in(transcript, path_of)
        if not commits and not attempts:
            raise NothingToImportError("no commit here holds its lines, and it gave nothing up")
        for commit, spans in commits:
            key = key_of(transcript.session, transcript.first_line, commit.id)
            convert = partial(self._convert_lines, key, commit, writer, spans)
            yield Item(f"{file} lines in {commit.id[:10]}", convert, key)
        for attempt in attempts:
            time = transcript.steps[attempt.last_step].time
            key = key_of(transcript.session, time)
            convert = partial(self._convert_attempt, key, attempt, writer | {"time": time}, root)
            yield Item(f"{file} attempt at {time}", convert, key)

    def _refuse_if_unwanted(self, transcript: Transcript) -> None:
        if not transcript.session:
            raise NothingToImportError("it holds no Claude Code session")
        identity = (transcript.session, transcript.first_line)
        if identity in self._seen:
            raise NothingToImportError("it is a copy of another transcript, or of its start")
        self._seen.add(identity)
        if not any(isinstance(step, Edit) for step in transcript.steps):
            raise NothingToImportError("its session edited no file")
        own = Filter(kinds=["change"], sessions=[transcript.session], bookkeeping=True)
        if any("imported_from" not in record.fields for record in select(self._index, own, 1)):
            raise NothingToImportError("the hooks recorded its session at the time")

    def _root_of(self, transcript: Transcript) -> str:
        """Returns the top of the checkout in which the session ran, perhaps on another machine."""
        folder = PurePosixPath(transcript.folder.replace("\\", "/"))
        roots = [str(each) for each in (folder, *folder.parents)]
        here = self._workspace.repo.root
        if here and os.path.realpath(folder) == here:
            return roots[0]
        firsts: dict[str, Edit] = {}
        for step in transcript.steps:
            if isinstance(step, Edit):
                firsts.setdefault(step.file, step)
        for root in roots:
            known = [
                edit for edit in firsts.values() if _path_under(root, edit.file) in self._history
            ]
            if root == here or any(self._has(root, edit) for edit in known[:_MAX_FILES_COMPARED]):
                return root
        raise NothingToImportError("nothing shows that its session was in this repository")

    def _has(self, root: str, edit: Edit) -> bool:
        """Tells whether some commit here holds the file just as it was before the edit or after."""
        path = _path_under(root, edit.file)
        versions = [text for text in (edit.old, edit.new) if len(text) >= _SHORTEST_PROOF]
        commits = self._history[path][: -_MAX_VERSIONS_COMPARED - 1 : -1] if versions else []
        repo = self._workspace.repo
        return any(read_blob(repo, f"{commit}:{path}") in versions for commit in commits)

    def _convert_lines(self, key: str, commit: Commit, writer: Json, spans: Spans) -> Converted:
        credit = credit_claims(self._workspace, commit, [Claim(writer, spans)])
        return self._held(key, credit.entries)

    def _convert_attempt(
        self, key: str, attempt: PastAttempt, writer: Json, root: str
    ) -> Converted:
        parts = [evidence_of(self._workspace, each, self._dry_run) for each in attempt.removals]
        failure = attempt.failure._replace(
            command=attempt.failure.command.replace(root, "."),
            line=attempt.failure.line.replace(root, "."),
        )
        content = attempt_content(self._workspace, failure, parts)
        if content is None:
            raise NothingToImportError("the attempt is too small, or is not in source code")
        return self._held(key, [content | writer | {"run": key_of(writer["session"])}])

    def _held(self, key: str, entries: list[Json]) -> Converted:
        records = translated_entries(self._workspace, FORMAT, key, entries)
        return Converted([r._replace(held_session=entries[0]["session"]) for r in records])


def _path_under(root: str, file: str) -> RepoPath:
    """Returns the file's path from `root`, or the empty string if it lies elsewhere."""
    file = file.replace("\\", "/")
    prefix = root.rstrip("/") + "/"
    return repo_path(file.removeprefix(prefix)) if file.startswith(prefix) else RepoPath("")
