"""Entire's checkpoints. Only `metadata.json` is opened: the other files hold the conversation."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import groupby

from agentgit.anchors.create import unmeasured_anchor
from agentgit.authorship.written_lines import anchors_of_commit
from agentgit.errors import AgentGitError
from agentgit.formats import items
from agentgit.formats.attribution import NO_LINES, anchorer_for, change_entries, text_files
from agentgit.formats.items import Item, Made, NothingToImportError, Reading, member, text, texts
from agentgit.formats.json_input import MAX_ITEM_BYTES, decoded, load_object
from agentgit.git.commit_details import Commit, read_commits
from agentgit.git.history import empty_tree
from agentgit.git.objects import list_files, read_blobs
from agentgit.git.repo import Repo
from agentgit.model.anchor import MAX_ANCHOR_LINES
from agentgit.model.record import Json
from agentgit.workspace.workspace import Workspace

BRANCH = "entire/checkpoints/v1"
MAX_POINTS = 1000  # in one summary
_METADATA = re.compile(r"([0-9a-f]{2})/([0-9a-f]{10})/(?:(\d{1,6})/)?metadata\.json")
_TRAILER = re.compile(r"(?im)^[ \t*]*Entire-Checkpoint:[ \t]*([0-9a-f]{12})\b")
_POINTS = (  # where in a summary, and the kind and tag that each becomes
    (("intent",), "plan", None),
    (("learnings", "repo"), "finding", "repo"),
    (("learnings", "workflow"), "finding", "workflow"),
    (("friction",), "finding", "friction"),
    (("open_items",), "risk", "open-item"),
    (("outcome",), "outcome", None),
)


def read(workspace: Workspace, branches: Sequence[str]) -> Reading:
    repo = workspace.repo
    usual = repo.refs(f"refs/heads/{BRANCH}", f"refs/remotes/*/{BRANCH}").values()
    tips = [repo.commit(branch) for branch in branches] or list(dict.fromkeys(usual))
    if not tips:
        raise AgentGitError(
            f"there is no branch {BRANCH} here; get it with `git fetch origin {BRANCH}:{BRANCH}`"
        )
    files: dict[tuple[str, str], str] = {}
    strays = []
    for tip in tips:
        for path, blob in list_files(repo, tip):
            if found := _METADATA.fullmatch(path):
                files.setdefault((found[1] + found[2], found[3] or ""), blob)
            elif path.endswith("/metadata.json") and path.count("/") <= 3:
                strays.append(items.refused(path, AgentGitError("it is in no layout known here")))
    checkpoints = _Checkpoints(workspace).items(dict(sorted(files.items())))
    return items.joined([Reading(len(strays), strays), Reading(len(files), checkpoints)])


def _commits_by_checkpoint(repo: Repo) -> tuple[dict[str, list[Commit]], set[str]]:
    """Each checkpoint's commits, oldest first; and the squashes, which name several."""
    tips = (f"--exclude=*{BRANCH}", "--branches", f"--exclude=*{BRANCH}", "--remotes", "--tags")
    head = ["HEAD"] if repo.resolve("HEAD") else []
    search = ("-i", "--grep=Entire-Checkpoint:", "--format=%x00%B%x00", "--encoding=UTF-8")
    words = repo.git("rev-list", *search, *tips, *head, "--").text.split("\0")
    named = {
        header.split()[-1]: set(_TRAILER.findall(message))
        for header, message in zip(words[::2], words[1::2], strict=False)
    }
    commits: dict[str, list[Commit]] = {}
    for commit in sorted(read_commits(repo, named).values(), key=lambda c: (c.time, c.id)):
        for checkpoint in named[commit.id]:
            commits.setdefault(checkpoint.lower(), []).append(commit)
    return commits, {commit for commit, checkpoints in named.items() if len(checkpoints) > 1}


class _Checkpoints:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._commits, self._squashes = _commits_by_checkpoint(workspace.repo)

    def items(self, files: dict[tuple[str, str], str]) -> Iterator[Item]:
        contents = read_blobs(self._workspace.repo, list(files.values()), MAX_ITEM_BYTES)
        for checkpoint, group in groupby(zip(files, contents, strict=True), lambda f: f[0][0]):
            sessions: dict[str, Json] = {}
            for (_, folder), data in group:
                name = f"checkpoint {checkpoint}/{folder}".rstrip("/")
                try:
                    metadata = load_object(decoded(data))
                    if text(metadata, "session_id"):  # at the top too, in the first layout
                        sessions[name] = metadata
                    elif folder or "sessions" not in metadata:
                        raise AgentGitError("it has no session_id")
                except AgentGitError as problem:
                    yield items.refused(name, problem)
            yield from self._of_checkpoint(checkpoint, sessions)

    def _of_checkpoint(self, checkpoint: str, sessions: dict[str, Json]) -> Iterator[Item]:
        commits = self._commits.get(checkpoint, [])
        own = [commit for commit in commits if commit.id not in self._squashes]
        touches = {
            (text(metadata, "session_id"), path)
            for metadata in sessions.values()
            if member(metadata, "initial_attribution", "agent_lines") != 0
            for path in texts(metadata, "files_touched")
        }
        writers = Counter(path for _, path in touches)
        for name, metadata in sessions.items():
            run = items.key_of(checkpoint, session := text(metadata, "session_id"))
            writer = items.written_by(text(metadata, "agent"), session, text(metadata, "model"))
            writer |= {"run": run, "branch": text(metadata, "branch"), "checkpoint": checkpoint}
            if metadata.get("summary"):
                first = next(iter(own or commits), None)
                yield Item(f"{name} summary", partial(self._summary, metadata, writer, first), run)
            if not own:
                reason = "only a squash names it" if commits else "no commit in this clone names it"
                yield items.refused(f"{name} lines", NothingToImportError(reason))
            paths = {path for path in texts(metadata, "files_touched") if writers[path] == 1}
            for commit in own:
                key = items.key_of(run, commit.id)
                make = partial(self._lines, key, metadata, writer, commit, paths)
                yield Item(f"{name} lines in {commit.id[:10]}", make, key)

    def _lines(
        self, key: str, metadata: Json, writer: Json, commit: Commit, paths: set[str]
    ) -> Made:
        counts = metadata.get("initial_attribution")
        if member(counts, "agent_lines") == 0 or len(commit.parents) > 1:
            raise NothingToImportError(NO_LINES)
        if member(counts, "human_added") or member(counts, "human_modified"):
            raise NothingToImportError(
                "a person wrote some of its lines, and it does not say which"
            )
        repo = self._workspace.repo
        if commit.parents and not repo.resolve(commit.parents[0]):
            raise NothingToImportError("its commit's parent is not in this clone")
        parent = commit.parents[0] if commit.parents else empty_tree(repo)
        added = anchors_of_commit(self._workspace, parent, commit.id)
        entries = change_entries(commit, writer, [a for a in added if a["path"] in paths])
        if not entries:
            raise NothingToImportError("its commit adds no line to a file that it alone touched")
        return Made(items.translated(self._workspace, "entire", key, entries))

    def _summary(self, metadata: Json, writer: Json, commit: Commit | None) -> Made:
        summary, workspace = metadata["summary"], self._workspace
        points: list[tuple[str, Json]] = [
            (words, {"kind": kind, "tags": tag and [tag]})
            for where, kind, tag in _POINTS
            for words in texts(summary, *where)
        ]
        code = [one for one in items.listed(summary, "learnings", "code") if text(one, "finding")]
        if len(points) + len(code) > MAX_POINTS:
            raise AgentGitError(f"it makes over {MAX_POINTS} points")
        for learning in code:
            anchors = self._anchors(learning, commit)
            points.append((text(learning, "finding"), {"kind": "finding", "anchors": anchors}))
        if not points:
            raise NothingToImportError("it is empty")
        second = items.instant(metadata.get("created_at"), "created_at")[:19]
        about = {"author": commit.author, "commit": commit.id, "head": commit.id} if commit else {}
        points.sort(key=lambda point: point[1]["kind"] == "outcome")
        entries = [  # a microsecond apart, to keep them in this order
            writer | about | fields | items.prose(workspace, words) | {"time": f"{second}.{n:06}Z"}
            for n, (words, fields) in enumerate(points)
        ]
        return Made(items.translated(workspace, "entire", writer["run"], entries))

    def _anchors(self, learning: Json, commit: Commit | None) -> list[Json]:
        path = items.inside_path(text(learning, "path"))
        first = items.line_number(learning.get("line")) or 0
        last = items.line_number(learning.get("end_line")) or first
        if commit and 0 < first <= last < first + MAX_ANCHOR_LINES:
            for _, lines in text_files(self._workspace.repo, commit.id, [path]):
                anchorer = anchorer_for(self._workspace, path, tuple(lines))
                if last <= len(lines) and (anchor := anchorer.span(range(first - 1, last))):
                    return [anchor]
        why = "it was imported, and its lines were not found"
        return [unmeasured_anchor(path, why)] if path else []
