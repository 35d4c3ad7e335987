"""Talking to a remote through git, out of the way of the user's own fetches and pushes."""

from __future__ import annotations

import sys
import time

from agentgit.git.repo import Repo
from agentgit.git.write_commits import DURABLE
from agentgit.system.process import Done, GitError

# A stand-in with the real remote's settings but not its refspecs. Through the real name, git
# would move the user's tracking refs, and their own fetch would fail at random.
_STAND_IN = "agentgit-transport"
_CARRIED_SETTINGS = ("proxy", "proxyauthmethod", "receivepack", "uploadpack", "vcs")
_NO_PROMPTS = {
    "GIT_TERMINAL_PROMPT": "0",
    "GCM_INTERACTIVE": "never",
    "SSH_ASKPASS_REQUIRE": "never",
}
_QUIET_FETCH = (
    "fetch",
    "--quiet",
    "--no-write-fetch-head",
    "--no-tags",
    "--no-recurse-submodules",
    "--no-auto-maintenance",
    "--no-write-commit-graph",
)


class Transport:
    """One conversation with a remote. With a time limit, or no terminal, it never prompts."""

    def __init__(
        self, repo: Repo, remote: str, time_limit: float | None = None, pushing: bool = False
    ) -> None:
        self._repo = repo
        self._deadline = None if time_limit is None else time.monotonic() + time_limit
        self._unattended = time_limit is not None or not sys.stderr.isatty()
        urls = repo.config.get(f"remote.{remote}.url", [remote])
        if pushing:  # what is published must be read back from the place that it went to
            urls = repo.config.get(f"remote.{remote}.pushurl", urls)
        settings = {f"remote.{_STAND_IN}.url": urls[0], "fetch.pruneTags": "false"}
        for name in _CARRIED_SETTINGS:
            if value := repo.setting(f"remote.{remote}.{name}"):
                settings[f"remote.{_STAND_IN}.{name}"] = value
        # Through the environment: a URL may hold a password, and arguments are public.
        first = int(repo.env.get("GIT_CONFIG_COUNT") or 0)
        self._env = {"GIT_CONFIG_COUNT": str(first + len(settings))}
        for n, (key, value) in enumerate(settings.items(), first):
            self._env |= {f"GIT_CONFIG_KEY_{n}": key, f"GIT_CONFIG_VALUE_{n}": value}
        if self._unattended:
            self._env |= _NO_PROMPTS

    def time_left(self) -> float | None:
        return None if self._deadline is None else max(0.0, self._deadline - time.monotonic())

    def list_refs(self, *names: str) -> dict[str, str]:
        rows = self._run("ls-remote", _STAND_IN, *names).text.splitlines()
        return {ref: oid for oid, _, ref in (row.partition("\t") for row in rows)}

    def fetch(self, refspec: str, *options: str) -> None:
        self._run(*DURABLE, *_QUIET_FETCH, "--prune", *options, _STAND_IN, refspec)

    def fetch_objects(self, ids: list[str]) -> None:
        """Fetch, in one request, objects that a partial clone's filter left behind."""
        unasked = ("-c", "fetch.negotiationAlgorithm=noop")
        wanted = "".join(f"{oid}\n" for oid in ids).encode()
        self._run(*DURABLE, *unasked, *_QUIET_FETCH, "--stdin", _STAND_IN, stdin=wanted)

    def push(self, updates: dict[str, str], *options: str) -> dict[str, str]:
        """Set each ref to its commit. Returns the reason for each ref that was turned down."""
        alone = ("--no-verify", "--no-follow-tags", "--recurse-submodules=no", "--porcelain")
        refspecs = [f"{commit}:{ref}" for ref, commit in updates.items()]
        done = self._run("push", *alone, *options, _STAND_IN, *refspecs, check=False)
        rows = [row.split("\t") for row in done.text.splitlines() if row.startswith("!\t")]
        if done.code and not rows:
            raise GitError(done.complaint)
        return {refspec.partition(":")[2]: reason for _, refspec, reason in rows}

    def _run(self, *args: str, stdin: bytes = b"", check: bool = True) -> Done:
        process = self._repo.start(*args, env=self._env, detach=self._unattended)
        done = process.finish(stdin, self.time_left())
        if check and done.code:
            raise GitError(done.complaint)
        return done
