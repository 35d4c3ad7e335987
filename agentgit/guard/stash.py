"""A private stash: working files moved out of a check's sight, and put back.

A stash is a folder with a manifest, written before any working file is touched. Entry N has:

- `N.work`, the user's own file. It is moved, not rewritten, so putting it back needs no space.
- `N.base`, a copy of what stands in for it. Anything else found there was saved meanwhile.

Which of these exist says how far a run got, so restoring can be stopped and done again.
"""

from __future__ import annotations

import os
import time

from agentgit.errors import AgentGitError
from agentgit.git.staging import check_out, merge_files
from agentgit.guard import safe_file_moves as moves
from agentgit.guard.findings import WARN, Finding
from agentgit.system.files import read_state, write_atomically, write_state

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Collection, Mapping

    from agentgit.workspace.workspace import Workspace

# Stashes still to be put back, and those that hold a version which could not be.
ASIDE, KEPT = "aside", "kept"
# What stands in for an entry: a file, a file where there was none, an empty folder, or nothing.
_FILE, _ADDED, _FOLDER, _NOTHING = "file", "added", "folder", "nothing"
_BACKUP = "backup"  # only a copy: the working file stays where it is
_MANIFEST = "manifest.json"


class Stash:
    def __init__(self, workspace: Workspace, folder: str | None = None) -> None:
        from blake3 import blake3  # late: every commit looks for stashes, and few have one

        self._workspace = workspace
        # A name starts with its worktree's, which holds when the repository is moved.
        place = os.path.relpath(workspace.repo.git_dir, workspace.repo.common_dir)
        owner = blake3(os.fsencode(place)).hexdigest(4)
        self.folder = folder or workspace.shared_file(ASIDE, f"{owner}-{time.time_ns():x}")
        manifest = read_state(os.path.join(folder, _MANIFEST)) if folder else {}
        self.entries: list[tuple[str, str]] = [(p, k) for p, k in manifest.get("entries", ())]
        self.worktree: str = manifest.get("worktree", workspace.repo.root or "")
        self.id = os.path.basename(self.folder)
        self.is_ours = self.id.startswith(owner)
        # With no manifest at all, a run died before it touched anything.
        written = os.path.exists(os.path.join(self.folder, _MANIFEST))
        self._is_unreadable = written and manifest.get("v") != 1

    def saved(self, n: int) -> str:
        return self._slot(n, "work")

    def hide(self, differing: Collection[str], extra: Collection[str] = ()) -> None:
        """Show the staged version of each path in `differing`, and nothing at those in `extra`."""
        self._create()
        staged = os.path.join(self.folder, "staged")
        check_out(self._workspace.repo, list(differing), staged)
        self.substitute({path: os.path.join(staged, path) for path in differing}, extra)

    def substitute(self, sources: Mapping[str, str], extra: Collection[str] = ()) -> None:
        """Show at each path a copy of its source."""
        plan: dict[str, str] = {}
        for path in sources:
            for folder in _ancestors(path):
                if not moves.is_folder(self._working(folder)) or os.path.dirname(folder) in plan:
                    plan[folder] = _FOLDER
            present = os.path.lexists(self._working(path)) and os.path.dirname(path) not in plan
            plan[path] = _FILE if present else _ADDED
        for path in extra:
            if path not in plan and not any(folder in plan for folder in _ancestors(path)):
                plan[path] = _NOTHING
        self._create()
        for n, (path, kind) in enumerate(plan.items()):
            if kind in (_FILE, _ADDED):
                moves.copy(sources[path], self._slot(n, "base"))
                moves.copy(sources[path], self._slot(n, "new"))
            if moves.is_file(self._working(path)):
                moves.sync(self._working(path))
        self._commit(list(plan.items()))
        for n, (path, kind) in enumerate(self.entries):
            working = self._working(path)
            if os.path.lexists(working):
                moves.take(working, self.saved(n))
            if kind == _FOLDER:
                write_atomically(self._slot(n, "base"), b"")
                os.mkdir(working)
            elif kind != _NOTHING and not moves.move(self._slot(n, "new"), working):
                raise AgentGitError(f"{path} was saved just as it was set aside; try again")
        moves.sync(self.folder)

    def back_up(self, paths: Collection[str]) -> None:
        """Copy files that a fixer may rewrite. Under `commit -a`, no lasting index holds them."""
        self._create()
        for n, path in enumerate(paths):
            moves.copy(self._working(path), self.saved(n))
        self._commit([(path, _BACKUP) for path in paths])

    def changed(self) -> list[int]:
        """The entries whose working file is not the saved one."""
        paths = (self._working(path) for path, _ in self.entries)
        return [n for n, path in enumerate(paths) if not moves.alike(path, self.saved(n))]

    def revert(self, n: int) -> None:
        """Put the saved file back over a working file that is known to be nobody's work."""
        moves.delete(working := self._working(self.entries[n][0]))
        moves.move(self.saved(n), working)

    def release(self, n: int) -> None:
        moves.delete(self.saved(n))

    def restore(self) -> list[Finding]:
        """Put everything back, but never over newer work. Tells of what could not be."""
        if self._is_unreadable:
            raise AgentGitError(
                f"{self.folder} has a manifest that this release cannot read; "
                "take your files (*.work) from it, then delete it"
            )
        merged, stuck = [], []
        for n in reversed(range(len(self.entries))):
            try:
                if self._restore(n):
                    merged.append(self.entries[n][0])
            except OSError as error:
                stuck.append(f"{self.entries[n][0]} ({error.strerror})")
        if stuck:
            raise AgentGitError(
                f"could not put back {', '.join(stuck)}; your work is safe in {self.folder}: "
                "mend that, then run `git agent recover`"
            )
        said = "was saved while set aside; both sets of changes are in it"
        return [Finding(WARN, "isolation", f"{path} {said}") for path in merged] + self._close()

    def holdings(self) -> list[tuple[str, str]]:
        """Each path of which a version is here, and where that version is."""
        places = ((path, self.saved(n)) for n, (path, _) in enumerate(self.entries))
        return [(path, place) for path, place in places if os.path.lexists(place)]

    def discard(self) -> None:
        moves.delete(os.path.join(self.folder, _MANIFEST))  # first: the rest is then only litter
        moves.delete(self.folder)
        moves.remove_if_empty(os.path.dirname(self.folder))  # the shims look for that folder

    def _restore(self, n: int) -> bool:
        """Returns whether it took a merge."""
        path, kind = self.entries[n]
        working, saved, base = self._working(path), self.saved(n), self._slot(n, "base")
        parent = os.path.dirname(working)
        if not os.path.lexists(parent) and os.path.lexists(saved) and _is_direct(parent):
            os.makedirs(parent)
        if not os.path.isdir(parent) or not _is_direct(parent):
            return False
        moves.delete(moves.draft_of(working))
        self._return_taken(n)
        merged = False
        if moves.alike(working, saved):
            if kind == _BACKUP:
                moves.delete(saved)
            else:
                self._remove_if_like(n, saved)
        elif kind == _FOLDER:
            if os.path.lexists(base):
                moves.remove_if_empty(working)
        elif kind == _BACKUP:
            # A fixer that is killed as it writes leaves an empty file.
            if os.path.lexists(saved) and moves.is_file(working) and not os.path.getsize(working):
                moves.delete(working)
        elif moves.alike(working, base):
            if os.path.lexists(saved) or kind == _ADDED:
                self._remove_if_like(n, base)
        elif all(map(moves.is_file, (working, saved, base))):
            merged = self._merge(n)
        if os.path.lexists(saved) and not os.path.lexists(working):
            if kind == _FILE and moves.is_file(saved):
                os.utime(saved)  # a build that saw the stand-in must see that this is newer
            moves.move(saved, working)
        return merged

    def _remove_if_like(self, n: int, expected: str) -> bool:
        """Take the file away before judging it, so that a save at that instant is not lost."""
        moves.take(self._working(self.entries[n][0]), taken := self._slot(n, "taken"))
        if same := moves.alike(taken, expected):
            moves.delete(taken)
        self._return_taken(n)
        return same

    def _return_taken(self, n: int) -> None:
        if os.path.lexists(taken := self._slot(n, "taken")):
            moves.move(taken, self._working(self.entries[n][0]))
            moves.delete(taken)  # still here only if a yet newer save has the name

    def _merge(self, n: int) -> bool:
        working, saved = self._working(self.entries[n][0]), self.saved(n)
        base, newer, result = (self._slot(n, name) for name in ("base", "newer", "merged"))
        moves.delete(newer)
        moves.copy(working, newer)
        text = merge_files(self._workspace.repo, newer, base, saved)
        if text is None:
            return False
        write_atomically(result, text)
        mode_changed = moves.permissions(newer) != moves.permissions(base)
        os.chmod(result, moves.permissions(newer if mode_changed else saved))
        moves.sync(result)
        # From here the merge is the work to put back, and the newer save is what stands in for it.
        os.replace(result, saved)
        os.replace(newer, base)
        return self._remove_if_like(n, base)

    def _close(self) -> list[Finding]:
        if not self.holdings():
            self.discard()
            return []
        aside, kept = os.path.dirname(self.folder), self._workspace.shared_file(KEPT, self.id)
        os.makedirs(os.path.dirname(kept), exist_ok=True)
        os.rename(self.folder, kept)
        self.folder = kept
        moves.remove_if_empty(aside)
        return [
            Finding(
                WARN,
                "isolation",
                f"{path} changed meanwhile and is left as it is; your earlier version is {place}",
                [["git", "diff", "--no-index", "--", place, path]],
                note=f"when you have what you need: git agent recover --drop {self.id}",
            )
            for path, place in self.holdings()
        ]

    def _create(self) -> None:
        while not os.path.isdir(self.folder):
            try:
                os.makedirs(self.folder, 0o700)
            except FileNotFoundError:  # another worktree removed the empty parent just then
                continue

    def _commit(self, entries: list[tuple[str, str]]) -> None:
        path = os.path.join(self.folder, _MANIFEST)
        write_state(path, {"v": 1, "worktree": self.worktree, "entries": entries})
        for written in (path, self.folder, os.path.dirname(self.folder)):
            moves.sync(written)
        self.entries = entries

    def _slot(self, n: int, name: str) -> str:
        return os.path.join(self.folder, f"{n}.{name}")

    def _working(self, path: str) -> str:
        return os.path.join(self._workspace.repo.worktree(), path)


def _ancestors(path: str) -> list[str]:
    parts = path.split("/")
    return ["/".join(parts[:n]) for n in range(1, len(parts))]


def _is_direct(folder: str) -> bool:
    return os.path.realpath(folder) == folder
