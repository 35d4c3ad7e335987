"""Finds a repository's decision files, and makes a `decision` of each decision in them."""

import posixpath
import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from datetime import UTC, datetime
from functools import cached_property
from typing import Any, NamedTuple

from agentgit.anchors.create import unmeasured_anchor
from agentgit.anchors.line_hashes import split_lines
from agentgit.git.offline_history import (
    adding_commits,
    blob_content,
    files_changed,
    files_in,
    read_messages,
)
from agentgit.lessons.decision_text import ENDED_STATUSES, Decision, read_decisions
from agentgit.lessons.derived_records import (
    MAX_REASON,
    MAX_SUMMARY,
    derived_record,
    ending,
    quoted,
)
from agentgit.model.derived import DECISION_FILE, Derivation
from agentgit.model.ids import BlobId, CommitId, RecordId, RepoPath, printable
from agentgit.model.record import Record
from agentgit.workspace.workspace import Workspace

MAX_FILE_BYTES = 2 << 20
_MOST_PATHS = 20
_EXTENSIONS = (".md", ".markdown", ".mdx", ".rst", ".txt")
_PLACE = r"(?:adrs?|madr|(?:[a-z]+[-_])?decisions?(?:[-_]?(?:log|records?))?)"
_IN_FOLDER = re.compile(rf"(?:^|/)\.?{_PLACE}/|(?:^|/)adr[-_]?\d[^/]*$")
_LOG = re.compile(rf"(?:^|/){_PLACE}\.\w+$")
_NOT_A_DECISION = re.compile(r"(?:^|/)(?:readme|_?index|toc|(?:[^/]*[-_])?template)\.\w+$")
# Their decisions are another project's, or a test's.
_NOT_OURS = re.compile(
    r"(?:^|/)(?:vendor|node_modules|third[-_]?party|testdata|_*fixtures_*|templates)/"
)
_PATH_LIKE = re.compile(r"[\w@./-]{3,300}")


class DecisionFile(NamedTuple):
    """A file as it was last read."""

    blob: BlobId
    added_in: CommitId
    records: list[RecordId]  # none if it was skipped


class DecisionChanges(NamedTuple):
    files: dict[RepoPath, DecisionFile]
    records: list[Record]  # from the files that changed
    dropped: list[RecordId]


def is_decision_file(path: str) -> bool:
    name = path.lower()
    if not name.endswith(_EXTENSIONS) or not (_IN_FOLDER.search(name) or _LOG.search(name)):
        return False
    return not _NOT_A_DECISION.search(name) and not _NOT_OURS.search(name)


def learn_decisions(
    workspace: Workspace,
    trunk: CommitId | None,
    own_commits: Sequence[CommitId],
    stored: Mapping[RepoPath, Any],
) -> DecisionChanges:
    """Read the files of `trunk`, as `own_commits` changed them. `stored` is the last `files`."""
    repo = workspace.repo
    tree = files_in(repo, trunk) if trunk else {}
    for commit in own_commits:
        # A first commit has no parent to be compared with.
        tree |= files_changed(repo, commit) or ({} if tree else files_in(repo, commit))
    blobs = {path: blob for path, blob in tree.items() if blob and is_decision_file(path)}
    earlier = {path: DecisionFile._make(row) for path, row in stored.items()}
    files = {path: file for path, file in earlier.items() if blobs.get(path) == file.blob}
    changed = [path for path in blobs if path not in files]
    records: list[Record] = []
    if changed:
        tips = [*own_commits[-1:], *([trunk] if trunk else [])]
        added_in = adding_commits(repo, tips, changed)
        commits = list({*added_in.values(), tips[0]})
        messages = {message.commit: message for message in read_messages(repo, commits)}
        reader = _Reader(workspace, [path for path, blob in tree.items() if blob])
        for path in changed:
            added = messages[added_in.get(path, tips[0])]
            found = reader.records(path, blobs[path], added.commit, added.time)
            files[path] = DecisionFile(blobs[path], added.commit, [record.id for record in found])
            records += found
    kept = {key for file in files.values() for key in file.records}
    dropped = [key for file in earlier.values() for key in file.records if key not in kept]
    return DecisionChanges(files, records, dropped)


class _Reader:
    def __init__(self, workspace: Workspace, files: list[RepoPath]) -> None:
        self._workspace = workspace
        self._files = files

    def records(self, path: RepoPath, blob: BlobId, commit: CommitId, time: int) -> list[Record]:
        lines = split_lines(blob_content(self._workspace.repo, blob, MAX_FILE_BYTES) or b"")
        text = b"\n".join(lines or []).decode()
        records = []
        for decision in read_decisions(text, is_a_log=bool(_LOG.search(path.lower()))):
            source = Derivation(DECISION_FILE, commit, RepoPath(printable(path)), decision.number)
            records += self._records_of(decision, source, _dated(decision, time))
        return records

    def _records_of(self, decision: Decision, source: Derivation, time: int) -> list[Record]:
        redactor = self._workspace.redactor
        title = quoted(redactor, decision.title, MAX_SUMMARY)
        paths = self._named_paths(decision.text, source.path)
        record = derived_record(
            "decision",
            source,
            time,
            summary=f"Proposed: {title}" if decision.status == "proposed" else title,
            chosen=quoted(redactor, decision.chosen, MAX_REASON),
            rationale=quoted(redactor, decision.rationale, MAX_REASON),
            status=decision.status,
            anchors=[unmeasured_anchor(path, "a decision file names it") for path in paths],
        )
        if decision.status not in ENDED_STATUSES:
            return [record]
        says = f"Its file says: {quoted(redactor, decision.status_text, MAX_SUMMARY)}"
        return [record, ending(source, time, says, [record.id])]

    def _named_paths(self, text: str, own_path: RepoPath) -> list[RepoPath]:
        """The files and folders that a text names: in full, by a link, or by a unique name."""
        named = []
        for word in dict.fromkeys(_PATH_LIKE.findall(text)):
            name = word.rstrip(".")
            if "/" not in name and "." not in name:
                continue  # a bare word is prose, though a folder may have that name
            linked = posixpath.normpath(posixpath.join(posixpath.dirname(own_path), name))
            for candidate in (posixpath.normpath(name).lstrip("/"), linked):
                if path := self._by_name.get(candidate):
                    named.append(path)
                    break
        others = [path for path in dict.fromkeys(named) if not is_decision_file(path)]
        return others[:_MOST_PATHS]

    @cached_property
    def _by_name(self) -> dict[str, RepoPath | None]:
        """Each file and folder by its path, and each file by its name unless another shares it."""
        by_name: dict[str, RepoPath | None] = {}
        folders = set()
        for path in self._files:
            folder, name = posixpath.split(path)
            by_name[name] = None if name in by_name else path
            while folder and folder not in folders:
                folders.add(folder)
                folder = posixpath.dirname(folder)
        return by_name | {path: RepoPath(path) for path in (*self._files, *folders)}


def _dated(decision: Decision, otherwise: int) -> int:
    with suppress(ValueError):
        return max(0, int(datetime.fromisoformat(decision.date).replace(tzinfo=UTC).timestamp()))
    return otherwise
