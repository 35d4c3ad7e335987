"""A private, crash-safe stash: it moves working files out of a check's sight, and puts them back.

A stash is a folder with a manifest, written before any working file is touched. Entry N has:

- `N.work`, the user's own file. It is moved, not rewritten, so putting it back needs no space.
- `N.base`, a copy of its stand-in: the version that the check sees. If anything else is found in
  the worktree, someone saved it meanwhile.

Which of these exist says how far a run got, so restoring can be stopped and done again.
"""

import os
import time
from collections.abc import Collection, Mapping
from contextlib import suppress

from blake3 import blake3

from agentgit.errors import AgentGitError
from agentgit.git.repo import Repo
from agentgit.git.staging import check_out, merge_files
from agentgit.guard.findings import WARN, Finding, suggest_git
from agentgit.system import safe_file_moves as moves
from agentgit.system.files import read_state, write_atomically, write_state
from agentgit.workspace.workspace import Workspace

# The folders for stashes that are still to be put back, and for those that could not be.
ASIDE = "aside"
KEPT = "kept"

# The kinds of entry, by what stands in for the user's file.
_FILE = "file"
_ADDED = "added"  # a file, where the worktree had none
_FOLDER = "folder"  # an empty folder, to hold other stand-ins
_NOTHING = "nothing"
_BACKUP = "backup"  # the user's file stays where it is, and the stash has a copy

_MANIFEST = "manifest.json"
_MANIFEST_VERSION = 1


class StashEntry:
    """One path in a stash, and the steps that set it aside and put it back."""

    def __init__(self, repo: Repo, folder: str, number: int, path: str, kind: str) -> None:
        self.path = path
        self.kind = kind
        self._repo = repo
        self._prefix = os.path.join(folder, str(number))
        self.saved = f"{self._prefix}.work"
        self._base = f"{self._prefix}.base"
        self._stand_in = f"{self._prefix}.new"  # until it is moved into the worktree
        self._taken = f"{self._prefix}.taken"  # the working file, while it is being compared

    @property
    def working(self) -> str:
        """The full path of the file in the worktree."""
        return os.path.join(self._repo.worktree(), self.path)

    def prepare_stand_in(self, source: str) -> None:
        moves.copy(source, self._base)
        moves.copy(source, self._stand_in)

    def set_aside(self) -> None:
        """Move the user's file into the stash, and its stand-in into the worktree."""
        if os.path.lexists(self.working):
            moves.move_away(self.working, self.saved)
        if self.kind == _FOLDER:
            write_atomically(self._base, b"")
            os.mkdir(self.working)
        elif self.kind != _NOTHING and not moves.move_if_free(self._stand_in, self.working):
            raise AgentGitError(f"{self.path} was saved just as it was set aside; try again")

    def revert(self) -> None:
        """Put the saved file back over a working file that is known to be nobody's work."""
        moves.delete(self.working)
        moves.move_if_free(self.saved, self.working)

    def delete_saved(self) -> None:
        moves.delete(self.saved)

    def restore(self) -> bool:
        """Put the saved file back, but never over newer work. Return whether it took a merge."""
        parent = os.path.dirname(self.working)
        if _passes_through_link(parent):
            return False
        if not os.path.lexists(parent) and os.path.lexists(self.saved):
            os.makedirs(parent)
        if not os.path.isdir(parent):
            return False
        moves.delete(moves.draft_path(self.working))
        self._return_taken()
        merged = self._clear_working_path()
        if os.path.lexists(self.saved) and not os.path.lexists(self.working):
            if self.kind == _FILE and moves.is_file(self.saved):
                os.utime(self.saved)  # a build that saw the stand-in must see that this is newer
            moves.move_if_free(self.saved, self.working)
        return merged

    def _clear_working_path(self) -> bool:
        """Remove what is in the worktree, if no work is lost. Return whether it took a merge."""
        has_saved = os.path.lexists(self.saved)
        if moves.are_identical(self.working, self.saved):
            if self.kind == _BACKUP:
                self.delete_saved()
            else:
                self._remove_working_if_same_as(self.saved)
        elif self.kind == _FOLDER:
            if os.path.lexists(self._base):
                moves.remove_if_empty(self.working)
        elif self.kind == _BACKUP:
            # A fixer that is killed as it writes leaves an empty file.
            if has_saved and moves.is_file(self.working) and not os.path.getsize(self.working):
                moves.delete(self.working)
        elif moves.are_identical(self.working, self._base):
            if has_saved or self.kind == _ADDED:
                self._remove_working_if_same_as(self._base)
        elif all(map(moves.is_file, (self.working, self.saved, self._base))):
            return self._merge_newer_save()
        return False

    def _remove_working_if_same_as(self, expected: str) -> bool:
        """Take the file away before comparing it, so that a save at that instant is not lost."""
        moves.move_away(self.working, self._taken)
        is_same = moves.are_identical(self._taken, expected)
        if is_same:
            moves.delete(self._taken)
        self._return_taken()
        return is_same

    def _return_taken(self) -> None:
        if os.path.lexists(self._taken):
            moves.move_if_free(self._taken, self.working)
            moves.delete(self._taken)  # still here only if a yet newer save has the name

    def _merge_newer_save(self) -> bool:
        newer = f"{self._prefix}.newer"
        merged = f"{self._prefix}.merged"
        moves.delete(newer)
        moves.copy(self.working, newer)
        text = merge_files(self._repo, newer, self._base, self.saved)
        if text is None:
            return False
        write_atomically(merged, text)
        mode_changed = moves.permissions(newer) != moves.permissions(self._base)
        os.chmod(merged, moves.permissions(newer if mode_changed else self.saved))
        moves.flush_to_disk(merged)
        # From here the merge is the work to put back, and the newer save is its stand-in.
        os.replace(merged, self.saved)
        os.replace(newer, self._base)
        return self._remove_working_if_same_as(self._base)


class Stash:
    """A new stash, or with `folder`, one that an earlier run left."""

    def __init__(self, workspace: Workspace, folder: str | None = None) -> None:
        self._workspace = workspace
        self._repo = workspace.repo
        worktree_key = _worktree_key(self._repo)
        self.folder = folder or workspace.shared_file(ASIDE, f"{worktree_key}-{time.time_ns():x}")
        self.id = os.path.basename(self.folder)
        self.is_of_this_worktree = self.id.startswith(worktree_key)
        manifest = read_state(self._manifest_path) if folder else {}
        self.worktree: str = manifest.get("worktree", self._repo.root or "")
        self.entries = self._make_entries(dict(manifest.get("entries", ())))
        # With no manifest at all, a run died before it touched anything.
        has_manifest = os.path.exists(self._manifest_path)
        self._is_unreadable = has_manifest and manifest.get("v") != _MANIFEST_VERSION

    def hide(self, modified: Collection[str], untracked: Collection[str] = ()) -> None:
        """Show the staged version of each `modified` path, and nothing at the `untracked` ones."""
        self._create_folder()
        staged = os.path.join(self.folder, "staged")
        check_out(self._repo, list(modified), staged)
        self.substitute({path: os.path.join(staged, path) for path in modified}, untracked)

    def substitute(self, sources: Mapping[str, str], hidden: Collection[str] = ()) -> None:
        """Show at each path a copy of its source, and nothing at the `hidden` paths."""
        entries = self._make_entries(self._choose_kinds(sources, hidden))
        self._create_folder()
        for entry in entries:
            if entry.kind in (_FILE, _ADDED):
                entry.prepare_stand_in(sources[entry.path])
            if moves.is_file(entry.working):
                moves.flush_to_disk(entry.working)
        self._write_manifest(entries)
        for entry in entries:
            entry.set_aside()
        moves.flush_to_disk(self.folder)

    def back_up(self, paths: Collection[str]) -> None:
        """Copy files that a fixer may rewrite. Under `commit -a`, no lasting index holds them."""
        entries = self._make_entries(dict.fromkeys(paths, _BACKUP))
        self._create_folder()
        for entry in entries:
            moves.copy(entry.working, entry.saved)
        self._write_manifest(entries)

    def changed_entries(self) -> list[StashEntry]:
        """Return the entries whose working file differs from the saved one."""
        return [each for each in self.entries if not moves.are_identical(each.working, each.saved)]

    def held_entries(self) -> list[StashEntry]:
        """Return the entries whose saved file is still in the stash."""
        return [entry for entry in self.entries if os.path.lexists(entry.saved)]

    def restore(self) -> list[Finding]:
        """Put everything back. Return findings for what had to be merged, or kept in the stash."""
        if self._is_unreadable:
            raise AgentGitError(
                f"{self.folder} has a manifest that this release cannot read; "
                "take your files (*.work) from it, then delete it"
            )
        findings = []
        stuck = []
        for entry in reversed(self.entries):
            try:
                took_a_merge = entry.restore()
            except OSError as error:
                stuck.append(f"{entry.path} ({error.strerror})")
                continue
            if took_a_merge:
                message = f"{entry.path} was saved while set aside; both sets of changes are in it"
                findings.append(Finding(WARN, "isolation", message))
        if stuck:
            raise AgentGitError(
                f"could not put back {', '.join(stuck)}; your work is safe in {self.folder}: "
                "mend that, then run `git agent recover`"
            )
        if self.held_entries():
            return findings + self._keep()
        self.discard()
        return findings

    def discard(self) -> None:
        moves.delete(self._manifest_path)  # first: without it, nothing else is ever put back
        moves.delete(self.folder)
        moves.remove_if_empty(os.path.dirname(self.folder))  # the shims look for that folder

    def _keep(self) -> list[Finding]:
        """Move the stash among the kept ones, and tell the user where each file is."""
        aside = os.path.dirname(self.folder)
        kept = self._workspace.shared_file(KEPT, self.id)
        os.makedirs(os.path.dirname(kept), exist_ok=True)
        os.rename(self.folder, kept)
        moves.remove_if_empty(aside)
        self.folder = kept
        self.entries = self._make_entries({entry.path: entry.kind for entry in self.entries})
        findings = []
        for entry in self.held_entries():
            message = (
                f"{entry.path} changed meanwhile and is left as it is; "
                f"your earlier version is {entry.saved}"
            )
            compare = suggest_git("diff", "--no-index", "--", entry.saved, entry.path)
            note = f"when you have what you need: git agent recover --drop {self.id}"
            findings.append(Finding(WARN, "isolation", message, [compare], note))
        return findings

    def _choose_kinds(self, replaced: Collection[str], hidden: Collection[str]) -> dict[str, str]:
        """Return the kind of entry for each path, with each folder before what is in it."""
        root = self._repo.worktree()
        kinds: dict[str, str] = {}
        for path in replaced:
            for folder in _ancestors(path):
                is_parent_replaced = os.path.dirname(folder) in kinds
                if is_parent_replaced or not moves.is_folder(os.path.join(root, folder)):
                    kinds[folder] = _FOLDER
            is_parent_replaced = os.path.dirname(path) in kinds
            if is_parent_replaced or not os.path.lexists(os.path.join(root, path)):
                kinds[path] = _ADDED
            else:
                kinds[path] = _FILE
        for path in hidden:
            if path not in kinds and not any(folder in kinds for folder in _ancestors(path)):
                kinds[path] = _NOTHING
        return kinds

    def _make_entries(self, kinds: Mapping[str, str]) -> list[StashEntry]:
        return [
            StashEntry(self._repo, self.folder, number, path, kind)
            for number, (path, kind) in enumerate(kinds.items())
        ]

    @property
    def _manifest_path(self) -> str:
        return os.path.join(self.folder, _MANIFEST)

    def _create_folder(self) -> None:
        while not os.path.isdir(self.folder):
            with suppress(FileNotFoundError):  # another worktree removed the empty parent just then
                os.makedirs(self.folder, 0o700)

    def _write_manifest(self, entries: list[StashEntry]) -> None:
        listed = [(entry.path, entry.kind) for entry in entries]
        manifest = {"v": _MANIFEST_VERSION, "worktree": self.worktree, "entries": listed}
        write_state(self._manifest_path, manifest)
        for written in (self._manifest_path, self.folder, os.path.dirname(self.folder)):
            moves.flush_to_disk(written)
        self.entries = entries


def _worktree_key(repo: Repo) -> str:
    """Return a name for this worktree that stays the same when the repository is moved."""
    relative = os.path.relpath(repo.git_dir, repo.common_dir)
    return blake3(os.fsencode(relative)).hexdigest(4)


def _ancestors(path: str) -> list[str]:
    parts = path.split("/")
    return ["/".join(parts[:depth]) for depth in range(1, len(parts))]


def _passes_through_link(folder: str) -> bool:
    return os.path.realpath(folder) != folder
