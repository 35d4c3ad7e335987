"""A repository as agentgit sees it. Nearly every function takes one."""

import os
from functools import cached_property
from glob import glob
from typing import Literal

from agentgit.errors import AgentGitError
from agentgit.git.links import follow_links
from agentgit.git.remote_urls import chosen_push_remote
from agentgit.git.repo import Discovery, Repo
from agentgit.model.ids import RepoPath
from agentgit.model.redact import Redactor
from agentgit.system import background, cache
from agentgit.system.background import Job
from agentgit.system.cache import Cache
from agentgit.system.files import remove_tree
from agentgit.system.locks import Lock
from agentgit.workspace.config import CONFIG_NAME, SECTIONS, Section, load_config
from agentgit.workspace.redact_settings import configured_redactor
from agentgit.workspace.writer import Writer, current_writer

PublishMode = Literal["true", "push", "false"]

FINGERPRINTS_FOLDER = "fingerprints"  # no cache: their code may be gone. A purge erases them

_OFF = ("", "0", "false", "no", "off")
_ON = ("1", "true", "yes", "on")
_INDEX_PATIENCE_S = 600
# Private files that may quote a record. A purge deletes them, so list any new one here.
# A job's status file comes before what the job writes, since deleting it is what stops the job.
_DERIVED = (background.FOLDER, cache.FOLDER, "*.sqlite*", "clients/*/attempts")
_DERIVED_BY_RELEASE_0_1 = ("blame.ahead", "blame", "recall.json*")


class Workspace:
    """Settings and private files. Set `writer` to write on behalf of someone else.

    It reads each setting once, so make a new one for each piece of work.
    """

    def __init__(self, folder: str | Discovery | None = None) -> None:
        self.repo = Repo(folder)
        self.writer: Writer = current_writer(self.repo)
        # Things that the user should hear, though the work went on. The caller shows them.
        self.warnings: list[str] = []
        # An editor's buffers. Statuses and new anchors take them for the working files.
        self.unsaved: dict[RepoPath, bytes] = {}
        # Guards `refs/agent/*` and session state. It is never held across the network.
        self.store_lock = Lock(self.shared_file("store.lock"))

    def shared_file(self, *parts: str) -> str:
        """The path of a private file that all worktrees share."""
        return os.path.join(self.repo.common_dir, "agentgit", *parts)

    def worktree_file(self, *parts: str) -> str:
        """The path of a private file that belongs to this worktree alone."""
        return os.path.join(self.repo.git_dir, "agentgit", *parts)

    @property
    def cache(self) -> Cache:
        """Shared by all worktrees, so an entry that is about one must have it in its name."""
        return Cache(self.shared_file(cache.FOLDER), writable=not self.read_only)

    def job(self, name: str) -> Job:
        """A background job. Start it only if `allows_background_jobs`."""
        return Job(self.shared_file(background.FOLDER, name))

    def drop_derived(self) -> None:
        """Delete the index, and every cache that is built from the records, in all worktrees."""
        common_dir = self.repo.common_dir
        with Lock(self.shared_file("index.lock"), _INDEX_PATIENCE_S):
            for folder in ("agentgit", "worktrees/*/agentgit"):
                for pattern in (*_DERIVED, *_DERIVED_BY_RELEASE_0_1):
                    for name in glob(f"{folder}/{pattern}", root_dir=common_dir):
                        remove_tree(os.path.join(common_dir, name))

    def warn(self, message: str) -> None:
        """Add a warning, unless it is there already."""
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
    def allows_background_jobs(self) -> bool:
        """Whether a job may be left running in the background."""
        return not self.read_only and self.repo.flag("maintenance.auto", True)

    def require_writable(self) -> None:
        if self.read_only:
            raise AgentGitError(f"read-only: {self.read_only}")

    @cached_property
    def config(self) -> Section:
        """The team's `.agentgit.yaml`."""
        file = follow_links(self.repo, os.path.join(self.repo.root or "", CONFIG_NAME))
        return load_config(self.repo.root, self.cache, self.warn, file).only(SECTIONS)

    @cached_property
    def redactor(self) -> Redactor:
        return configured_redactor(self.repo, self.config)

    @property
    def team_settings(self) -> Section:
        """The `records` section of the config."""
        keys = ("remote", "branches", "project", "outbox", "trust")
        return self.config.section("records").only(keys)

    @property
    def remote(self) -> str | None:
        """The one remote that records go to by themselves: the one chosen at `init`.

        `git remote rename` leaves agent.remote behind, but our refspec goes with the remote.
        """
        chosen = self.repo.setting("agent.remote") or None
        refspec_end = f":refs/agent-remotes/{chosen}/*"
        with_our_refspec = []
        for name in self.repo.remotes():
            refspecs = self.repo.config.get(f"remote.{name}.fetch", ())
            if any(refspec.endswith(refspec_end) for refspec in refspecs):
                with_our_refspec.append(name)
        if with_our_refspec and chosen not in with_our_refspec:
            return with_our_refspec[0]
        return chosen

    def choose_remote(self, named: str | None = None) -> str | None:
        """The remote to use: as named, as chosen before, the team's, or the obvious one."""
        if named:
            return self._existing_remote(named, "")
        if chosen := self.remote:
            return self._existing_remote(chosen, " (agent.remote)")
        if teams := self.team_settings.text("remote"):
            return self._existing_remote(teams, f" ({CONFIG_NAME})")
        remotes = self.repo.remotes()
        if "origin" in remotes:
            return "origin"
        if len(remotes) > 1 and (pushed_to := chosen_push_remote(self.repo)) in remotes:
            return pushed_to
        return remotes[0] if len(remotes) == 1 else None

    def _existing_remote(self, name: str, named_by: str) -> str:
        if name not in self.repo.remotes():
            raise AgentGitError(
                f"there is no remote {name!r}{named_by}; add it with `git remote add {name} URL`, "
                "or choose another with `git agent init --remote NAME`"
            )
        return name

    @property
    def publish_mode(self) -> PublishMode:
        """`true`: with each push and each close. `push`: only with a push. `false`: never."""
        setting = self.repo.setting("agent.publish")
        value = "true" if setting is None else setting.lower()
        if value in _ON:
            return "true"
        if value in _OFF:
            return "false"
        if value == "push":
            return "push"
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
