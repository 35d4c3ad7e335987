"""What a shell command changed, from the state of the worktree before it and after."""

from __future__ import annotations

import os
import time

from agentgit.authorship.edit_watch import settle_waiting

TYPE_CHECKING = False
if TYPE_CHECKING:
    from agentgit.authorship.edit_watch import Watch
    from agentgit.git.repo import Repo
    from agentgit.model.record import Json
    from agentgit.shell.command_hints import Hints

MAX_FILES = 1000
_MOVES_REMEMBERED = 5  # enough to find the place in the reflog again
_MOST_MOVES = 500
_MOST_STASHES = 20
_FIELDS_BEFORE_PATH = {"1": 8, "u": 10, "?": 1}


class Scene:
    """HEAD, how it got there (newest first), the stashes, and the files that differ from it."""

    def __init__(self, repo: Repo, moves: int) -> None:
        options = "--porcelain=v2 -z --branch --no-ahead-behind --no-renames --ignore-submodules"
        status = repo.start("--no-optional-locks", "status", *options.split(), "-uall")
        walk = ("log", "--walk-reflogs", "--no-show-signature", "--date=unix")
        reflog = repo.start(*walk, f"-{moves}", "--format=%H %gd %gs", "HEAD", "--")
        stashes = repo.start(*walk, f"-{_MOST_STASHES}", "--format=%H %P", "refs/stash", "--")
        listed, self.moves = status.finish(), reflog.finish().text.splitlines()
        self.stashes = stashes.finish().text.split()
        self.is_known = not listed.code
        self.dirty: dict[str, str | None] = {}  # and the blob that is staged for each
        headers = {}
        for row in os.fsdecode(listed.out).split("\0")[:-1]:
            if row[0] == "#":
                headers[row.split(" ")[1]] = row.split(" ", 2)[-1]
            elif count := _FIELDS_BEFORE_PATH.get(row[0]):
                fields = row.split(" ", count)
                self.dirty[fields[-1]] = fields[7] if row[0] == "1" else None
        head, branch = headers.get("branch.oid"), headers.get("branch.head")
        self.head = None if head == "(initial)" else head
        self.branch = None if branch == "(detached)" else branch


def before_command(watch: Watch, hints: Hints) -> None:
    scene = Scene(watch.repo, _MOVES_REMEMBERED)
    if not scene.is_known:
        return
    # With too many to copy, those that were changed last are the likeliest to change again.
    paths = list(scene.dirty)
    if len(paths) > MAX_FILES:
        paths.sort(key=lambda path: -_changed_at(os.path.join(watch.root, path)))
    versions = {path: watch.version(path) for path in paths}
    before: Json = {"time": time.time_ns(), "head": scene.head, "branch": scene.branch}
    before |= {"moves": scene.moves, "stashes": scene.stashes, "staged": scene.dirty}
    before |= {"copies": {path: watch.keep_copy(path) for path in paths[:MAX_FILES]}}
    watch.begin_call(before | {"versions": versions, "names": file_names(hints)})


def after_command(watch: Watch, hints: Hints) -> None:
    if not (before := watch.end_call()):
        return
    scene = Scene(watch.repo, _MOST_MOVES)
    versions, known = before["versions"], before["moves"]
    changed = [p for p in scene.dirty | versions if versions.get(p) != watch.version(p)]
    moves = _moves_since(known, scene.moves)
    if scene.is_known and (changed or moves):
        from agentgit.authorship.shell_credit import Command

        Command(watch, hints, before, scene, moves).log_edits(changed)
        if moves:
            settle_waiting(watch.workspace)


def _moves_since(known: list[str], reflog: list[str]) -> list[str]:
    """The entries that came after `known`, oldest first. Empty if that place is lost."""
    for count in range(len(reflog) + 1):
        if reflog[count : count + _MOVES_REMEMBERED] == known:
            return reflog[:count][::-1]
    return []


def file_names(hints: Hints) -> list[str]:
    return sorted({os.path.basename(word) for word in hints.words + hints.written})


def _changed_at(file: str) -> float:
    return os.lstat(file).st_ctime if os.path.lexists(file) else 0
