"""A repository as agentgit sees it. Nearly every function takes one."""

from __future__ import annotations

import os
from functools import cached_property

from agentgit.errors import AgentGitError
from agentgit.git.repo import Discovery, Repo
from agentgit.system import background, cache
from agentgit.system.background import Job
from agentgit.system.cache import Cache
from agentgit.system.files import Lock, remove
from agentgit.workspace.config import CONFIG_NAME, Section, load_config
from agentgit.workspace.writer import Writer, current_writer

TYPE_CHECKING = False
if TYPE_CHECKING:
    from agentgit.model.redact import Redactor

_OFF = ("", "0", "false", "no", "off")
# Private files that may quote a record. A purge deletes them, so list any new one here.
# The mark of a job comes before what the job writes, since deleting it is what stops the job.
_DERIVED = (background.FOLDER, cache.FOLDER, "*.sqlite*", "recall.json*", "blame.ahead", "blame")


class Workspace:
    """Settings and private files. Set `writer` to write on behalf of someone else."""

    def __init__(self, folder: str | Discovery | None = None) -> None:
        self.repo = Repo(folder)
        self.writer: Writer = current_writer(self.repo)
        # Things that the user should hear, though the work went on. The caller shows them.
        self.warnings: list[str] = []
        # Guards `refs/agent/*` and session state. It is never held across the network.
        self.store_lock = Lock(self.shared_file("store.lock"))

    def shared_file(self, *parts: str) -> str:
        """The path of a private file that all worktrees share."""
        return os.path.join(self.repo.common_dir, "agentgit", *parts)

    def worktree_file(self, *parts: str) -> str:
        return os.path.join(self.repo.git_dir, "agentgit", *parts)

    @property
    def cache(self) -> Cache:
        """Shared by all worktrees, so an entry that is about one must have it in its name."""
        return Cache(self.shared_file(cache.FOLDER), writable=not self.read_only)

    def job(self, name: str) -> Job:
        """A background job. Start it only if `may_work_unasked`."""
        return Job(self.shared_file(background.FOLDER, name))

    def drop_derived(self) -> None:
        """Delete the index, and every cache that is built from the records, in all worktrees."""
        from glob import glob
        from shutil import rmtree

        common = self.repo.common_dir
        places = [
            place + name for place in ("agentgit/", "worktrees/*/agentgit/") for name in _DERIVED
        ]
        with Lock(self.shared_file("index.lock"), 600):
            for name in (name for pattern in places for name in glob(pattern, root_dir=common)):
                path = os.path.join(common, name)
                (rmtree if os.path.isdir(path) else remove)(path)

    def warn(self, message: str) -> None:
        if message not in self.warnings:
            self.warnings.append(message)

    @cached_property
    def read_only(self) -> str | None:
        """Why nothing may be written, with the remedy; None when writing is allowed."""
        if self.repo.env.get("AGENTGIT_READ_ONLY", "").strip().lower() not in _OFF:
            return "AGENTGIT_READ_ONLY is set; unset it to write"
        folder = self.repo.common_dir
        # The mode is checked as well, since access() never refuses root.
        if not os.access(folder, os.W_OK) or not os.stat(folder).st_mode & 0o222:
            return f"{folder} is not writable; run this where it is"
        return None

    @property
    def may_work_unasked(self) -> bool:
        """Whether a job may be left running in the background."""
        return not self.read_only and self.repo.flag("maintenance.auto", True)

    def require_writable(self) -> None:
        if self.read_only:
            raise AgentGitError(f"read-only: {self.read_only}")

    @cached_property
    def config(self) -> Section:
        return load_config(self.repo.root, self.cache)

    @cached_property
    def redactor(self) -> Redactor:
        from agentgit.workspace.redaction import configured_redactor

        return configured_redactor(self.repo, self.config)

    @property
    def team_settings(self) -> Section:
        return self.config.section("records").only(("remote", "branches", "project"))

    @property
    def remote(self) -> str | None:
        """The one remote that records go to by themselves: the one chosen at `init`.

        `git remote rename` leaves agent.remote behind, but our refspec goes with the remote.
        """
        chosen = self.repo.setting("agent.remote") or None
        ours = f":refs/agent-remotes/{chosen}/*"
        heirs = [
            name
            for name in self.repo.remotes()
            if any(spec.endswith(ours) for spec in self.repo.config.get(f"remote.{name}.fetch", ()))
        ]
        return heirs[0] if heirs and chosen not in heirs else chosen

    def choose_remote(self, named: str | None = None) -> str | None:
        """The remote to use: as named, as chosen before, the team's, or the obvious one."""
        remotes = self.repo.remotes()
        name = named or self.remote or self.team_settings.text("remote")
        if not name:
            return "origin" if "origin" in remotes else remotes[0] if len(remotes) == 1 else None
        if name not in remotes:
            source = "" if named else " (agent.remote)" if self.remote else f" ({CONFIG_NAME})"
            raise AgentGitError(
                f"there is no remote {name!r}{source}; add it with `git remote add {name} URL`, "
                "or choose another with `git agent init --remote NAME`"
            )
        return name

    @property
    def publish_mode(self) -> str:
        """`true`: with each push and each close. `push`: only with a push. `false`: never."""
        value = (self.repo.setting("agent.publish") or "true").lower()
        if value in _OFF or self.repo.setting("agent.publish") == "":
            return "false"
        if value in ("true", "yes", "on", "1", "push"):
            return "push" if value == "push" else "true"
        raise AgentGitError(f"agent.publish is {value!r}; set it to true, push or false")

    @property
    def time_limit(self) -> float:
        """Seconds that a publish or fetch may take when nobody asked for it by name."""
        value = self.repo.setting("agent.timeout") or "10"
        if not value.replace(".", "", 1).isdecimal():
            raise AgentGitError(f"agent.timeout is {value!r}; set it to a number of seconds")
        return float(value)

    @property
    def long_time_limit(self) -> float:
        """Seconds allowed when the work was asked for, but nobody is there to answer a prompt."""
        return 6 * self.time_limit

    @property
    def uses_branches(self) -> bool:
        """Whether the remote keeps records as branches, because it refuses custom refs."""
        if "agent.branches" in self.repo.config:
            return self.repo.flag("agent.branches")
        return self.team_settings.flag("branches")
