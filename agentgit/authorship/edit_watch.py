"""Following a session's tools, to learn which lines it writes."""

from __future__ import annotations

import json
import os
import time

from agentgit.agents.events import fingerprint
from agentgit.authorship import edit_log
from agentgit.authorship.edit_log import PRIVATE, WAITING, working_file
from agentgit.errors import AgentGitError
from agentgit.system.files import read_state, remove, write_atomically, write_state
from agentgit.workspace.session import Session

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

    from agentgit.agents.events import Event
    from agentgit.git.repo import Repo
    from agentgit.model.record import Json
    from agentgit.workspace.workspace import Workspace

_MOST_WAITING = 200  # edits
_FORGOTTEN_AFTER_S = 30 * 24 * 3600


class Watch:
    """What the hooks keep for one session in one worktree, a file for each thing.

    Hooks of one session may run at once, and so need no lock.
    """

    def __init__(self, workspace: Workspace, event: Event) -> None:
        self.workspace, self.event = workspace, event
        self.repo, self.root = workspace.repo, workspace.repo.worktree()
        self.folder = Session(workspace).hooks_folder
        self.key = os.path.basename(self.folder)

    def file(self, *parts: str) -> str:
        return os.path.join(self.folder, *parts)

    def has(self, *parts: str) -> bool:
        return os.path.exists(self.file(*parts))

    def mark(self, *parts: str) -> bool:
        """Note that something has happened. True only the first time."""
        os.makedirs(os.path.dirname(self.file(*parts)), exist_ok=True)
        try:
            os.close(os.open(self.file(*parts), os.O_CREAT | os.O_EXCL, PRIVATE))
        except FileExistsError:
            return False
        return True

    def clear(self, name: str) -> None:
        if self.has(name):
            import shutil

            shutil.rmtree(self.file(name), ignore_errors=True)

    def note_model(self) -> None:
        """Not every payload names the model, and nothing tells the agent's shell."""
        writer, known = self.workspace.writer, read_state(self.file("model.json")).get("model")
        if writer.model and writer.model != known:
            write_state(self.file("model.json"), {"model": writer.model})
        writer.model = writer.model or known or ""

    def inside(self, names: Iterable[str]) -> list[str]:
        """Those that are this repository's files, as paths from its top."""
        paths = []
        for name in names:
            try:
                path = self.repo.relative(
                    os.path.realpath(os.path.join(self.event.tool_folder, name))
                )
            except (AgentGitError, ValueError):
                continue
            folder = os.path.dirname(path)
            while folder and not os.path.exists(os.path.join(self.root, folder, ".git")):
                folder = os.path.dirname(folder)
            if not folder:
                paths.append(path)
        return list(dict.fromkeys(paths))

    def keep_copy(self, path: str) -> str | None:
        """Keep a file as it is until the agent stops. Returns a name for `copy`."""
        if not (version := self.version(path)):
            return ""
        if not self.has("copies", version):
            if (data := working_file(self.root, path)) is None:
                return None
            write_atomically(self.file("copies", version), data, PRIVATE)
        return version

    def version(self, path: str) -> str:
        """A name that changes whenever the file does. Empty if there is no file."""
        try:
            about = os.lstat(os.path.join(self.root, path))
        except (FileNotFoundError, NotADirectoryError):
            return ""
        return fingerprint([path, about.st_ino, about.st_size, about.st_ctime_ns])

    def copy(self, name: str | None) -> bytes | None:
        if not name:
            return None if name is None else b""
        return working_file(self.file("copies"), name) if self.has("copies", name) else None

    def begin_call(self, before: Json) -> None:
        write_atomically(self.file("calls", self.event.call), json.dumps(before).encode(), PRIVATE)

    def end_call(self) -> Json:
        before = read_state(self.file("calls", self.event.call))
        remove(self.file("calls", self.event.call))
        return before

    def before_edit(self, paths: list[str]) -> None:
        copies = {path: self.keep_copy(path) for path in not_ignored(self.repo, paths)}
        self.begin_call({"copies": copies})

    def after_edit(self, paths: list[str]) -> None:
        before = self.end_call()
        if self.event.amended_by_user:
            return
        copies = before.get("copies", {})
        told = self.event.original if len(paths) == 1 else None
        head, branch = self.repo.head()
        for path in copies if before else not_ignored(self.repo, paths):
            # The client's word comes first: a person may have saved while it awaited approval.
            old = self.copy(copies.get(path)) if told is None else told
            new = working_file(self.root, path)
            if old is not None and new is not None and old != new:
                self.log(path, old, new, head, branch)
        if sum(e.state == WAITING for e in edit_log.entries(self.workspace)) > _MOST_WAITING:
            settle_waiting(self.workspace)

    def log(self, path: str, old: bytes, new: bytes, head: str | None, branch: str | None) -> None:
        names = ("author", "agent", "runtime", "session", "model")
        writer = {name: getattr(self.workspace.writer, name) for name in names}
        facts = {"path": path, "head": head, "branch": branch, "writer": writer}
        edit_log.add(self.workspace, self.key, facts, old, new)
        self.mark("edited")

    def forget_old_sessions(self) -> None:
        import shutil

        for other in os.scandir(os.path.dirname(self.folder)):
            if other.is_dir() and time.time() - other.stat().st_mtime > _FORGOTTEN_AFTER_S:
                shutil.rmtree(other.path, ignore_errors=True)


def not_ignored(repo: Repo, paths: list[str]) -> list[str]:
    """If git cannot tell, none: an ignored file is where secrets are kept, and is never copied."""
    asked = os.fsencode("".join(f"./{path}\0" for path in paths))
    query = ("--no-literal-pathspecs", "check-ignore", "-z", "--stdin")
    done = repo.git(*query, stdin=asked, check=False)
    ignored = set(os.fsdecode(done.out).split("\0"))
    return [path for path in paths if done.code in (0, 1) and f"./{path}" not in ignored]


def settle_waiting(workspace: Workspace) -> None:
    """Record the authorship of any edits that wait. It costs nothing when none do."""
    if any(entry.state == WAITING for entry in edit_log.entries(workspace)):
        from agentgit.authorship.settle_edits import settle

        settle(workspace)


def settle_quietly(workspace: Workspace) -> None:
    """For a query or a push, since an agent that was interrupted never reaches its stop hook."""
    try:
        settle_waiting(workspace)
    except (AgentGitError, OSError) as error:
        workspace.warn(f"agents' latest edits are not credited yet: {error}")
